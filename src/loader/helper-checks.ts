/** What can be said of a suite's judges and simulated users before any of them is asked. */

import { readFileSync } from "node:fs";
import { lastRunOf } from "../artifact/index.js";
import { type Fault, projectError } from "../base/errors.js";
import type { Bundle } from "../host/index.js";
import { isFile, SCRIPT } from "../suite/files/paths.js";
import type { HelperModelSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { allJudges, embeddingModels, modelName, splitModelName } from "../suite/models/helper-models.js";
import { modelsNamedIn, sameFamilyWarnings } from "../suite/models/model-family.js";
import { providerFault, type Upstream } from "../suite/models/providers.js";
import { DIALECTS } from "../wire/index.js";

/** Found only in the first attempt, these would cost what the agent had spent by then. */
export function checkHelperProviders(spec: SuiteSpec, upstreams: readonly Upstream[], needsKeys: boolean): void {
  const helpers: HelperModelSpec[] = [...allJudges(spec), ...spec.cases.flatMap(({ user }) => user ?? [])];
  const names = new Set(helpers.filter(({ model }) => typeof model === "string").map(modelName));
  const faults = [
    ...[...names].flatMap((name) => providerFault(name, upstreams, needsKeys) ?? []),
    ...embeddingModels(spec).flatMap(
      (name) => embedderFault(name, upstreams) ?? providerFault(name, upstreams, needsKeys) ?? [],
    ),
  ];
  if (faults.length > 0) throw projectError(faults.map((fault) => ({ ...fault, file: spec.file })));
}

function embedderFault(model: string, upstreams: readonly Upstream[]): Fault | undefined {
  const upstream = upstreams.find(({ name }) => name === splitModelName(model)[0]);
  if (!upstream || DIALECTS[upstream.dialect].embedder) return undefined;
  const hint = "Name a provider that speaks OpenAI's API or Gemini's.";
  return { code: "suite.invalid", message: `The provider of "${model}" cannot be asked for embeddings.`, hint };
}

/** The agent's models are those of its last run and, since there may be none, those that its source names. */
export async function familyWarnings(
  { spec, bundle, profile }: { spec: SuiteSpec; bundle: Bundle | undefined; profile: ProfileSpec },
  root: string,
): Promise<Fault[]> {
  if (allJudges(spec).length === 0) return [];
  const scripts =
    spec.agent.kind === "command"
      ? spec.agent.command.filter((argument) => SCRIPT.test(argument) && isFile(argument))
      : [];
  const sources = [...(bundle?.inputs.keys() ?? []), ...scripts].map((file) => readFileSync(file, "utf8"));
  const last = await lastRunOf(root, spec.name, ({ models }) => models.length > 0).catch(() => undefined);
  const named = modelsNamedIn(sources, spec).map((model) => profile.models[model] ?? profile.models["*"] ?? model);
  return sameFamilyWarnings(spec, [...named, ...(last?.head.models ?? [])]);
}
