/** The variables, the providers and the process that a suite's hosts start with. */

import { canonicalJson } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import { overlay, type Variables } from "../base/variables.js";
import type { Bundle, Host, Launcher } from "../host/index.js";
import type { ConfigSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { resolveUpstreams, type Upstream } from "../suite/models/providers.js";
import { maskSecrets, variablesFor, withDummyKeys, withRecordedVariables } from "./environment.js";
import type { HostRequirements } from "./host-requirements.js";
import type { Workspace } from "./workspace.js";

export interface HostEnv {
  needs: HostRequirements["hostEnv"];
  env: Variables;
  upstreams: Upstream[];
  launcher: Launcher;
}

export interface LoadContext {
  workspace: Workspace;
  /** The root of the suite's package. */
  folder: string;
  config: ConfigSpec;
  profile: ProfileSpec;
  /** Learns the secrets among the hosts' variables. */
  masker: Masker;
  agentOverride: AgentOverride | undefined;
  /** With a fleet only the workers need keys, and a mere check of the suite needs none. */
  keyless: boolean;
}

/**
 * Keeps the present environment if it meets the requirements, and else replaces it.
 * @param recorded The variables that were set when the cassettes to replay were made.
 */
export async function hostEnvFor(
  { workspace, folder, config, profile, masker, agentOverride, keyless }: LoadContext,
  needs: HostRequirements["hostEnv"],
  present: HostEnv | undefined,
  recorded: string[] | undefined,
): Promise<HostEnv> {
  if (present && canonicalJson(present.needs) === canonicalJson(needs)) return present;
  present?.launcher.close();
  const providers = { ...config.providers, ...profile.providers };
  const chosen = variablesFor(folder, config, providers, needs.environment);
  const given = overlay(overlay(chosen, profile.env), needs.agentEnv);
  const env = keyless ? withDummyKeys(given, providers) : withRecordedVariables(given, recorded);
  const upstreams = resolveUpstreams(providers, env, await workspace.scriptUrls(providers, folder, env));
  maskSecrets(masker, folder, env, config, upstreams);
  const launcher = workspace.launcher(
    {
      cwd: agentOverride?.cwd ?? folder,
      env: agentOverride?.relocate(env) ?? env,
      upstreams: needs.observed ? upstreams : undefined,
    },
    masker,
  );
  return { needs, env, upstreams, launcher };
}

/** Gives a suite that is loaded already another agent, which may live in another copy of the project. */
export interface AgentOverride {
  /** Where hosts run. */
  cwd: string;
  relocate(env: Variables): Variables;
  /** In place of the profile's. */
  models?: Record<string, string>;
  /** Returns the suite, and the host that is to run it. */
  load(
    start: (needs: HostRequirements, shadowedAs: SuiteSpec) => Promise<ImportedSuite>,
  ): Promise<[SuiteSpec, ImportedSuite]>;
}

/** A host that is importing the user's code. */
export interface ImportedSuite {
  hostEnv: HostEnv;
  bundle: Bundle | undefined;
  host: Host;
  /** Tools that a model asks for during the import are stubbed. */
  shadow: boolean;
}
