/** What can be said of a suite's judges and simulated users before any of them is asked. */
import { readFileSync } from "node:fs";
import { type Fault, projectError } from "../base/errors.js";
import type { Upstream } from "../gateway/providers.js";
import type { Bundle } from "../host/compile.js";
import { allJudges, modelName, splitModelName } from "../suite/helper-models.js";
import type { HelperModelSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { modelsNamedIn, sameFamilyWarnings } from "../suite/model-family.js";
import { isFile, SCRIPT } from "../suite/paths.js";
import { suggest } from "../suite/spelling.js";
import { lastRunOf } from "./last-run.js";

/** Found only in the first attempt, these would cost what the agent had spent by then. */
export function checkHelperProviders(spec: SuiteSpec, upstreams: readonly Upstream[], needsKeys: boolean): void {
  const helpers: HelperModelSpec[] = [...allJudges(spec), ...spec.cases.flatMap(({ user }) => user ?? [])];
  const names = new Set(helpers.filter(({ model }) => typeof model === "string").map(modelName));
  const faults = [...names].flatMap((name): Fault[] => {
    const [provider] = splitModelName(name);
    const upstream = upstreams.find((candidate) => candidate.name === provider);
    if (!upstream) {
      const hint = `${suggest(
        provider,
        upstreams.map((known) => known.name),
      )} Another server is added under the config's providers.`;
      return [
        {
          code: "suite.unknown-provider",
          file: spec.file,
          message: `The model "${name}" names no known provider.`,
          hint,
        },
      ];
    }
    // A base URL of the user's own may need no key, and then has a placeholder.
    const keyless = needsKeys && upstream.keyEnvs.length > 0 && upstream.hiddenEnvs.length === 0;
    const hint = `Set ${upstream.keyEnvs[0]}, or replay a recording.`;
    return keyless
      ? [{ code: "suite.missing-key", file: spec.file, message: `The model "${name}" needs a key.`, hint }]
      : [];
  });
  if (faults.length > 0) throw projectError(faults);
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
