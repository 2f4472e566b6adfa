/** Which agent an arm of a comparison runs. It is plain JSON, so that it can be stored, and sent to where attempts run. */
import type { Alteration } from "../suite/options/alteration.js";

export type TreeSpec =
  { kind: "working" } | { kind: "commit"; commit: string } | { kind: "folder" | "tarball"; path: string };

export interface ArmSpec {
  tree: TreeSpec;
  /** Answers all of the agent's calls, whichever model it asks for. */
  model?: string;
  /** One of the config's, applied over the command's own. */
  profile?: string;
  alteration?: Alteration;
}
