/** What a project masks in its jobs. */
import { StillpassError } from "../base/errors.js";
import type { MaskRules } from "../base/mask.js";
import { messageOf } from "../base/text.js";
import { maskRulesOf, readConfig } from "../loader/index.js";

/** The rules, or why the config cannot be read. */
export async function projectMasks(root: string): Promise<MaskRules | string> {
  try {
    return maskRulesOf(root, await readConfig(root));
  } catch (thrown) {
    return (StillpassError.is(thrown) && thrown.faults[0]?.message) || messageOf(thrown);
  }
}
