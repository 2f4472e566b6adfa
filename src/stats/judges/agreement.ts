/** How far two raters agree on pass or fail. */
import { drawLogGamma, type Random, seeded } from "../math/random.js";

/** Counts by the first rater's verdict, then the second's. */
export type Crosstab = [passPass: number, passFail: number, failPass: number, failFail: number];

/** With a 95% interval. */
export interface Estimate {
  estimate: number;
  low: number;
  high: number;
}

export interface Agreement {
  n: number;
  /** The share of equal verdicts. */
  agreement: Estimate;
  /** `null` when a rater gave one verdict only. */
  kappa: Estimate | null;
}

export const DRAWS = 4000;
export const TAIL = 0.025;
/** The prior is worth one case, spread evenly over the cells. */
const PRIOR_CASES = 1;

export function total(counts: readonly number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

export function sumOf<Counts extends number[]>(tables: readonly Counts[]): Counts {
  return (tables[0] ?? []).map((_, cell) => total(tables.map((table) => table[cell] as number))) as Counts;
}

/**
 * Draws the cells' shares by the Bayesian bootstrap (Rubin 1981) over cases, since attempts of one case are alike. The
 * prior keeps an empty cell from looking impossible. Cases with equal counts are drawn as one, by a gamma weight.
 */
export function sharesSampler<Counts extends number[]>(cases: readonly Counts[]): (random: Random) => Counts {
  const groups = new Map<string, { counts: number[]; weight: number }>();
  for (const counts of cases) groups.set(`${counts}`, { counts, weight: (groups.get(`${counts}`)?.weight ?? 0) + 1 });
  const sum = sumOf(cases);
  const priors = sum.map((_, cell) => ({
    counts: sum.map((_, other) => (other === cell ? total(sum) / cases.length : 0)),
    weight: PRIOR_CASES / sum.length,
  }));
  // Sorted, so that the order of the labels does not move the interval.
  const parts = [...[...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group), ...priors];
  return (random) => {
    const drawn = sum.map(() => 0);
    for (const { counts, weight } of parts) {
      const factor = Math.exp(drawLogGamma(random, weight));
      for (let cell = 0; cell < drawn.length; cell++) (drawn[cell] as number) += factor * (counts[cell] as number);
    }
    const all = total(drawn);
    return drawn.map((count) => count / all) as Counts;
  };
}

export function withInterval(estimate: number, draws: readonly number[]): Estimate {
  const sorted = Float64Array.from(draws).sort();
  const outside = Math.floor(sorted.length * TAIL);
  return {
    estimate,
    low: Math.min(estimate, sorted[outside] as number),
    high: Math.max(estimate, sorted.at(-1 - outside) as number),
  };
}

/** Cohen (1960), "A coefficient of agreement for nominal scales", for two categories. */
function kappaOf([a, b, c, d]: Crosstab): number {
  return (2 * (a * d - b * c)) / ((a + b) * (b + d) + (a + c) * (c + d));
}

function equalShare([a, b, c, d]: Crosstab): number {
  return (a + d) / (a + b + c + d);
}

export function eachGaveBoth([a, b, c, d]: Crosstab): boolean {
  return Math.min(a + b, c + d, a + c, b + d) > 0;
}

/** Takes a table for each case, and at least one. */
export function agreementOf(cases: readonly Crosstab[]): Agreement {
  const table = sumOf(cases);
  const [sample, random] = [sharesSampler(cases), seeded("agreement")];
  const draws = Array.from({ length: DRAWS }, () => sample(random));
  return {
    n: total(table),
    agreement: withInterval(equalShare(table), draws.map(equalShare)),
    kappa: eachGaveBoth(table) ? withInterval(kappaOf(table), draws.map(kappaOf)) : null,
  };
}
