import * as z from "zod/mini";
import type { CanaryOptions } from "../options/canaries.js";
import { modelByName, sampling } from "./helpers.js";
import { namedApart, schedule, usd } from "./routines.js";
import { between, convert, list, object, optional, required, text } from "./values.js";

const PROMPTS = "must hold from 3 to 100 prompts";
const SAMPLES = "must be a whole number from 2 to 20";

const options = object({
  model: required(modelByName, 'As "provider/model".'),
  name: optional(text, "What commands call it. Default: the model."),
  schedule: optional(schedule, "When it is checked. Default: every day."),
  budget: optional(usd, "What one check may spend, in USD. Default: 3."),
  dailyBudget: optional(usd, "What all its checks may spend in a UTC day, in USD. Default: three times budget."),
  prompts: optional(
    list(text).check(
      z.minLength(3, PROMPTS),
      z.maxLength(100, PROMPTS),
      z.refine((prompts) => new Set(prompts).size === prompts.length, "holds a prompt twice\nRaise samples instead."),
    ),
    "What it asks. Default: 16 built-in prompts.",
  ),
  samples: optional(z.int(SAMPLES).check(z.gte(2, SAMPLES), z.lte(20, SAMPLES)), "Answers to each prompt. Default: 8."),
  temperature: optional(sampling.temperature.def.innerType, "Left out for a model that refuses it. Default: 1."),
  maxOutputTokens: sampling.maxOutputTokens,
  falseAlarmRate: optional(
    between(1e-6, 0.05, "from 0.000001 to 0.05"),
    "The most that a check of an unchanged model may find a change. Default: 0.0001.",
  ),
  env: optional(text, "One of the config's environments."),
});

const canary = z.union(
  [convert(modelByName, (model): CanaryOptions => ({ model })), options],
  'must be "provider/model", or an object with such a model',
);

export const canaries = list(canary).check(namedApart("canaries", ({ name, model }: CanaryOptions) => name ?? model));
