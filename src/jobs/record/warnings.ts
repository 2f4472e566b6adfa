/** Recording must never break the code that it records, and must not fail in silence either. */
import type { ErrorCode } from "../../base/codes.js";
import { messageOf } from "../../base/text.js";

const QUIET_MS = 60_000;
const warnedAt = new Map<string, number>();

/** At most one a minute for each code. */
export function warn(code: ErrorCode, message: string): void {
  const now = performance.now();
  if (now - (warnedAt.get(code) ?? -Infinity) < QUIET_MS) return;
  warnedAt.set(code, now);
  // Not `process.emitWarning`, which says nothing once the process is exiting.
  console.warn(`stillpass: ${message} [${code}]`);
}

export function safely<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    warn("record.failed", `A job was not recorded in full: ${messageOf(thrown)}.`);
    return undefined;
  }
}
