/** What a project masks in its jobs. */
import { StillpassError } from "../base/errors.js";
import type { MaskRules } from "../base/mask.js";
import { messageOf } from "../base/text.js";
import { maskerFor, maskSecrets, ownVariables } from "../loader/index.js";
import { readConfig } from "../store/project.js";
import type { ConfigSpec } from "../suite/manifest.js";
import { resolveUpstreams } from "../suite/models/providers.js";

export function maskRulesOf(root: string, config: ConfigSpec): MaskRules {
  const masker = maskerFor(config);
  const keyEnvs = Object.values(config.providers).flatMap(({ keyEnv }) => keyEnv ?? []);
  maskSecrets(masker, root, ownVariables(root), config, [...resolveUpstreams({}, {}), { keyEnvs }]);
  return masker.rules;
}

/** The rules, or why the config cannot be read. */
export async function projectMasks(root: string): Promise<MaskRules | string> {
  try {
    return maskRulesOf(root, await readConfig(root));
  } catch (thrown) {
    return (StillpassError.is(thrown) && thrown.faults[0]?.message) || messageOf(thrown);
  }
}
