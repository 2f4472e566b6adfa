import type { Problem } from "../artifact/index.js";
import { EXIT, type Fault, StillpassError } from "../base/errors.js";
import { messageOf } from "../base/text.js";

/** What was thrown, as something to store or warn of: a scheduler must outlive it. */
export function faultOf(thrown: unknown): Problem {
  if (!StillpassError.is(thrown)) return { code: "internal", message: messageOf(thrown), exit: EXIT.bug };
  return { ...(thrown.faults[0] as Fault), exit: thrown.exit };
}
