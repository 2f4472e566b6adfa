/** Models tend to favour answers of their own family, so a judge should come from another. */
import type { Fault } from "../../base/errors.js";
import type { SuiteSpec } from "../manifest.js";
import { allJudges, modelName, splitModelName } from "./helper-models.js";

const FAMILIES: Record<string, RegExp> = {
  GPT: /^(chat)?gpt-|^o\d(-|$)/,
  Claude: /^claude-|^(opus|sonnet|haiku)(-\d|$)/,
  Gemini: /^gemini-|^gemma-?\d/,
  Llama: /^(meta-)?llama-?\d/,
  Mistral: /^(mistral|mixtral|ministral|magistral|codestral|devstral)[-:]/,
  DeepSeek: /^deepseek-/,
  Grok: /^grok-/,
  Qwen: /^qw(en|q)[-\d]/,
  Kimi: /^kimi-/,
  GLM: /^glm-/,
  Phi: /^phi-?\d/,
  SmolLM: /^smollm/,
};

/** Vendors put their own prefixes before a name, as in `openai:gpt-5`, `meta-llama/Llama-3` or `us.anthropic.claude-…`. */
export function familyOf(model: string): string | undefined {
  const names = model.toLowerCase().split(/[/:]|(?<=[a-z])\.(?=[a-z])/);
  return Object.keys(FAMILIES).find((family) => names.some((name) => FAMILIES[family]?.test(name)));
}

/** What stands in quotes and could be a model's name. The keys of objects are left out. */
export function quotedNames(source: string): string[] {
  return [...source.matchAll(/["'`]([\w.:/-]{2,100})["'`](?!\s*:)/g)].map(([, name = ""]) => name);
}

/** Quoted model names in the agent's source. Those that the judges and simulated users account for are left out. */
export function modelsNamedIn(sources: string[], suite: SuiteSpec): string[] {
  const quoted = sources.flatMap(quotedNames);
  const helpers = [...allJudges(suite), ...suite.cases.flatMap(({ user }) => user ?? [])];
  const counts = new Map<string, number>();
  for (const name of quoted.filter((text) => /\d/.test(text) && familyOf(text)))
    counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const helper of helpers) {
    const written = typeof helper.model === "string" ? helper.model : splitModelName(helper.model.id)[1];
    counts.set(written, (counts.get(written) ?? 0) - 1);
  }
  return [...counts].filter(([, count]) => count > 0).map(([name]) => name);
}

export function sameFamilyWarnings(suite: SuiteSpec, agentModels: string[]): Fault[] {
  const judges = new Map(allJudges(suite).map((judge) => [judge.name, modelName(judge)]));
  return [...judges].flatMap(([name, model]) => {
    const family = familyOf(splitModelName(model)[1]);
    const related = family && agentModels.find((agentModel) => familyOf(agentModel) === family);
    if (!related) return [];
    const message = `The judge "${name}" (${model}) and the agent (${related}) are both ${family} models, and a model tends to favour its own family.`;
    return {
      code: "judge.same-model-family",
      file: suite.file,
      message,
      hint: "Choose another family, or check the judge with stillpass calibrate.",
    };
  });
}
