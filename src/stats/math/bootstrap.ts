import { exceeds } from "../cases.js";
import type { GateSettings, Interval } from "../types.js";
import { drawBinomial, seeded } from "./random.js";

const RESAMPLES = 2000;

/**
 * The means of resamples of the values (Efron 1979). A resample draws how often each distinct value occurs, which is
 * the same in distribution as drawing every value and far quicker on a large suite.
 */
function resampledMeans(values: readonly number[], seed: number | string): Float64Array {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const groups = [...counts].sort(([a], [b]) => a - b);
  const random = seeded(seed);
  return Float64Array.from({ length: RESAMPLES }, () => {
    let sum = 0;
    let toDraw = values.length;
    let pool = values.length;
    for (const [value, count] of groups) {
      const drawn = drawBinomial(random, toDraw, count / pool);
      sum += value * drawn;
      toDraw -= drawn;
      pool -= count;
    }
    return sum / values.length;
  });
}

/** The share of resamples whose mean exceeds the limit. */
export function shareAbove(values: readonly number[], limit: number, seed: number | string): number {
  return resampledMeans(values, seed).filter((mean) => exceeds(mean, limit)).length / RESAMPLES;
}

/** The ends of the resampled means, with the share `tail` of them left out on each side. */
export function percentileEnds(values: readonly number[], tail: number, seed: string): Omit<Interval, "estimate"> {
  const means = resampledMeans(values, seed).sort();
  const beyond = Math.max(0, Math.round(tail * RESAMPLES) - 1);
  return { low: means[beyond] as number, high: means[RESAMPLES - 1 - beyond] as number };
}

/** Whether the mean exceeds the limit at the gate's confidence. */
export function confidentlyAbove(values: readonly number[], limit: number, settings: GateSettings): boolean {
  return !exceeds(1 - shareAbove(values, limit, settings.seed), (1 - settings.confidence) * settings.share);
}
