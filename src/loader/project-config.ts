/** A project's config and what it masks, for commands that load no suite. */
import type { MaskRules } from "../base/mask.js";
import { findConfig } from "../suite/files/project.js";
import { isYaml, readYamlSource } from "../suite/files/source.js";
import type { ConfigSpec } from "../suite/manifest.js";
import { resolveUpstreams } from "../suite/models/providers.js";
import { NO_CONFIG } from "../suite/resolve/profile.js";
import { maskerFor, maskSecrets, ownVariables } from "./environment.js";
import { Workspace } from "./workspace.js";

/** As it is on disk now. Only a config that is code needs a host. */
export async function readConfig(root: string): Promise<ConfigSpec> {
  const file = findConfig(root);
  if (file === undefined) return NO_CONFIG;
  if (isYaml(file)) return (await import("../suite/resolve/config.js")).resolveConfig(await readYamlSource(file));
  const workspace = await Workspace.open({});
  try {
    return await workspace.config(file);
  } finally {
    workspace.close();
  }
}

export function maskRulesOf(root: string, config: ConfigSpec): MaskRules {
  const masker = maskerFor(config);
  const keyEnvs = Object.values(config.providers).flatMap(({ keyEnv }) => keyEnv ?? []);
  maskSecrets(masker, root, ownVariables(root), config, [...resolveUpstreams({}, {}), { keyEnvs }]);
  return masker.rules;
}
