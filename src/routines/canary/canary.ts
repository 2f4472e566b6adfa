/** The config's canaries, with their defaults. */
import { usageError } from "../../base/errors.js";
import type { ConfigSpec } from "../../suite/manifest.js";
import type { CanaryOptions } from "../../suite/options/canaries.js";
import { suggest } from "../../suite/spelling.js";
import { BUILT_IN_PROMPTS } from "./prompts.js";

export type Canary = CanaryOptions & Required<Omit<CanaryOptions, "maxOutputTokens" | "env">>;

export function canaryOf(options: CanaryOptions): Canary {
  const { model, name = model, schedule = { every: "1d" }, budget = 3, prompts = BUILT_IN_PROMPTS } = options;
  // A change takes a check and a new reference, beside the check that was due.
  const { dailyBudget = 3 * budget, samples = 8, temperature = 1, falseAlarmRate = 0.0001 } = options;
  return { ...options, name, schedule, budget, dailyBudget, prompts, samples, temperature, falseAlarmRate };
}

export function canariesOf({ canaries = [] }: ConfigSpec): Canary[] {
  return canaries.map(canaryOf);
}

export function findCanary(config: ConfigSpec, name: string): Canary {
  const all = canariesOf(config);
  const found = all.find((canary) => canary.name === name);
  if (found) return found;
  const names = all.map((canary) => canary.name);
  throw usageError("canary.not-found", `The config has no canary "${name}".`, {
    hint: names.length > 0 ? suggest(name, names) : HOW_TO_ADD,
  });
}

export const HOW_TO_ADD = "Add one to the config, such as: canaries: [openai/gpt-6-luna]";
