import { exceeds } from "./cases.js";
import { drawBinomial, seeded } from "./random.js";
import type { GateSettings } from "./types.js";

const RESAMPLES = 2000;

/**
 * The share of resamples of the values whose mean exceeds the limit (Efron 1979). A resample draws how often each
 * distinct value occurs, which is the same in distribution as drawing every value and far quicker on a large suite.
 */
export function shareAbove(values: readonly number[], limit: number, seed: number | string): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const groups = [...counts].sort(([a], [b]) => a - b);
  const random = seeded(seed);
  let above = 0;
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let sum = 0;
    let toDraw = values.length;
    let pool = values.length;
    for (const [value, count] of groups) {
      const drawn = drawBinomial(random, toDraw, count / pool);
      sum += value * drawn;
      toDraw -= drawn;
      pool -= count;
    }
    if (exceeds(sum / values.length, limit)) above++;
  }
  return above / RESAMPLES;
}

/** Whether the mean exceeds the limit at the gate's confidence. */
export function confidentlyAbove(values: readonly number[], limit: number, settings: GateSettings): boolean {
  return !exceeds(1 - shareAbove(values, limit, settings.seed), (1 - settings.confidence) * settings.share);
}
