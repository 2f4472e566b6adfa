const QUICK_MS = 3;
/** The first attempt on a host runs cold code. */
const COLD_MS = 15;
const STALL_MS = 100;
const BRISK_STREAK = 100;

/** How fast attempts are ending. While they are quick, one host with a line of them beats starting more. */
export class BatchPolicy {
  #meanMs: number | undefined;
  #lastEndedAt = 0;
  #streak = 0;

  get quick(): boolean {
    return this.#streak > 0;
  }

  /** So many have been quick that the messages about them cost more than they do, and are sent in batches. */
  get batched(): boolean {
    return this.#streak >= BRISK_STREAK;
  }

  /** `calm`: it called no model, and left its host fit. A mean, so that a hiccup of the machine starts no hosts. */
  noteEnd(tookMs: number, calm: boolean, now: number): void {
    this.#meanMs =
      this.#meanMs === undefined ? Math.max(0, tookMs - COLD_MS) : this.#meanMs + (tookMs - this.#meanMs) / 16;
    this.#streak = calm && this.#meanMs <= QUICK_MS ? this.#streak + 1 : 0;
    this.#lastEndedAt = now;
  }

  noteTime(now: number): void {
    if (now - this.#lastEndedAt > STALL_MS) this.#streak = 0;
  }
}
