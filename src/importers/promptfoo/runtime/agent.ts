/** One of a promptfoo config's prompts, sent to one of its providers, as an agent. */
import { fileURLToPath } from "node:url";
import { asText, isObject, type Json, type JsonObject } from "../../../base/json.js";
import type { Untyped } from "../../../suite/agent-call.js";
import { listKnown } from "../../../suite/spelling.js";
import type { AgentFunction } from "../../../suite/types.js";
import { CHOICE_VARIABLES } from "../choices.js";
import { runJavaScript } from "./code.js";
import { complete, type PromptProvider } from "./models.js";
import { promptsIn } from "./prompt-file.js";
import { renderPrompt, resolveVars } from "./templates.js";

/** A template, a file of them (`part` counts from 1), or a function that returns one. */
export type PromptSource = string | { file: URL; part?: number } | ((context: Untyped) => unknown);

/** A case's `context`, which holds the `options` of its test. */
export interface TestOptions {
  prefix?: string;
  suffix?: string;
  transform?: string;
}

/** Assertions in code are given the prompt and the provider. A host loads one suite, so there is one of each. */
let chosen: { prompt: PromptSource; provider: PromptProvider } | undefined;

/** The first prompt and provider answer, unless `STILLPASS_PROMPT` and `STILLPASS_PROVIDER` name others. */
export function promptAgent(all: {
  prompts: Record<string, PromptSource>;
  providers: Record<string, PromptProvider>;
}): AgentFunction<JsonObject> {
  const provider = choose(all.providers, CHOICE_VARIABLES.provider);
  chosen = { prompt: choose(all.prompts, CHOICE_VARIABLES.prompt), provider };
  return async (input, { context, signal }) => {
    const vars = resolveVars(input);
    const prompt = await promptFor(vars, context);
    let output: unknown = await complete(provider, prompt, vars, signal);
    for (const transform of [provider.transform, (context as TestOptions).transform])
      if (transform) output = await runJavaScript(transform, output, { vars, prompt: { raw: prompt } });
    return output as Json;
  };
}

function choose<T>(choices: Record<string, T>, variable: string): T {
  const names = Object.keys(choices);
  const name = process.env[variable] ?? names[0] ?? "";
  if (!names.includes(name)) throw new Error(`${variable} is "${name}", which this suite lacks. ${listKnown(names)}`);
  return choices[name] as T;
}

export function chosenProvider(): PromptProvider | undefined {
  return chosen?.provider;
}

/** Empty in a suite that has another agent. */
export async function promptFor(vars: JsonObject, { prefix = "", suffix = "" }: TestOptions): Promise<string> {
  if (!chosen) return "";
  const { prompt, provider } = chosen;
  if (typeof prompt === "string") return renderPrompt(prefix + prompt + suffix, vars);
  if (typeof prompt === "function") {
    const result = await prompt({ vars, provider: { id: provider.model } });
    if (isObject(result) && result.config) throw new Error("A prompt's function may not return a `config`.");
    return renderPrompt(asText(isObject(result) && "prompt" in result ? result.prompt : result), vars);
  }
  const [file, part] = [fileURLToPath(prompt.file), prompt.part ?? 1];
  const template = (await promptsIn(file))[part - 1];
  if (template === undefined) throw new Error(`${file} has no prompt number ${part}.`);
  return renderPrompt(prefix + template + suffix, vars);
}
