import type { HeaderMap } from "./call.js";

/** A longer wait is a quota by another name. */
export const LONGEST_WAIT_MS = 5 * 60_000;

export function retryAfterMs(headers: HeaderMap): number | undefined {
  const { "retry-after-ms": ms, "retry-after": after } = headers;
  const candidates = [Number(ms), Number(after) * 1000, Date.parse(after ?? "") - Date.now()];
  return candidates.find((wait) => wait >= 0);
}
