/** Judges and simulated users: the models that Stillpass itself asks. */
import * as z from "zod/mini";
import { between, count, flag, object, optional, record, required, sdkModel, text } from "./values.js";

const FORM = 'must be "provider/model", such as "openai/gpt-6-luna" or "ollama/llama3.2"';
const MODEL = 'As "provider/model", with a built-in provider or one of the config\'s.';
export const modelByName = z.string(FORM).check(z.regex(/^[^/\s]+\/\S/, FORM));
const model = z.union([modelByName, sdkModel], FORM);

export const sampling = {
  temperature: optional(between(0, 2, "from 0 to 2"), "Default: the provider's."),
  maxOutputTokens: optional(count(1_000_000), "Default: the provider's, or 4096 where it demands one."),
};

const LEVELS = "must be a list of 2 to 10 levels, the worst first";
const scale = object({
  description: required(text, "What is graded."),
  scale: required(
    z.array(text, LEVELS).check(z.minLength(2, LEVELS), z.maxLength(10, LEVELS)),
    "The levels, the worst first. They score from 0 to 1 in even steps.",
  ),
  passAt: optional(between(0, 1, "a score from 0 to 1"), "The lowest score that passes. Default: none fails."),
});
const criterion = z.union([text, scale], "must be text, or { description, scale, passAt }");

export const judge = object({
  name: required(text, "The judge's name in results and labels."),
  model: required(model, MODEL),
  criteria: required(
    record(criterion).check(
      z.refine((criteria) => Object.keys(criteria).length > 0, "must hold at least one criterion"),
    ),
    "By name: what must be true of the answer, or a scale to grade it on. It passes when all are met.",
  ),
  instructions: optional(text, "Background that helps to apply the criteria."),
  trace: optional(flag, "Also shows the judge tool calls with their results, and retrieved passages. Default: false."),
  files: optional(flag, "false shows the judge only the names of images and documents. Default: true."),
  ...sampling,
});

const userShape = {
  model: optional(model, `${MODEL} Default: that of the suite's user, or of its first judge.`),
  persona: optional(text, "How the user talks and behaves."),
  maxTurns: optional(count(200), "The most answers that the agent may give. Default: 10."),
  ...sampling,
};

export const userDefaults = object(userShape);
export const user = object({ goal: required(text, "What the user wants, and all that they know."), ...userShape });

export type UserDefaults = z.output<typeof userDefaults>;
