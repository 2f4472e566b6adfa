/** How long to wait for a provider, and when to give up: the same for agents, judges, simulated users and canaries. */
import type { ModelReply } from "../wire/index.js";

/** A longer wait is treated as a spent quota. */
export const MAX_WAIT_MS = 5 * 60_000;

const RETRIES = 2;
/** The retries' delays add up to just over a minute, the window of most rate limits. */
const RETRIES_WHEN_RATE_LIMITED = 8;
const FIRST_DELAY_MS = 250;
const MAX_STREAK_MS = 60_000;
const MIN_WAITS_IN_STREAK = 2;

/** The least wait before the next try, after `retries` earlier ones. `undefined` when there is to be none. */
export function retryDelayMs(retries: number, rateLimited: boolean): number | undefined {
  return retries < (rateLimited ? RETRIES_WHEN_RATE_LIMITED : RETRIES) ? FIRST_DELAY_MS * 2 ** retries : undefined;
}

/** Repeats one of Stillpass's own model calls as the run repeats an agent's attempt. Returns the last reply. */
export async function withRetries<Reply extends Pick<ModelReply, "error">>(
  call: () => Promise<Reply>,
  sleep: (ms: number) => Promise<unknown>,
): Promise<Reply> {
  for (let retries = 0; ; retries++) {
    const reply = await call();
    const { kind, retryAfterMs = 0 } = reply.error ?? {};
    const mayPass = (kind === "rate-limit" || kind === "outage") && retryAfterMs <= MAX_WAIT_MS;
    const delayMs = mayPass ? retryDelayMs(retries, kind === "rate-limit") : undefined;
    if (delayMs === undefined) return reply;
    await sleep(Math.max(delayMs, retryAfterMs));
  }
}

/** Rate-limit refusals with no answer between them. */
export class RefusalStreak {
  #since: number | undefined;
  #waitEndsAt = 0;
  #waits = 0;

  /** Returns true once waiting has proved useless. Refusals that come during one wait count as one. */
  add(now: number, waitMs = 0): boolean {
    if (this.#since !== undefined && now >= this.#waitEndsAt) this.#waits++;
    this.#since ??= now;
    this.#waitEndsAt = Math.max(this.#waitEndsAt, now + waitMs);
    return this.#waits >= MIN_WAITS_IN_STREAK && now - this.#since >= MAX_STREAK_MS;
  }
}
