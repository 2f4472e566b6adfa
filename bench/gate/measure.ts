import { decide } from "../../src/stats/gate/decide.js";
import { dropped, mostReliable, simulateGate } from "../../src/stats/gate/simulate.js";
import { drawBinomial, drawNormal, type Random, seeded } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import type { GateSettings } from "../../src/stats/types.js";
import { DEFAULTS as SUITE_DEFAULTS } from "../../src/suite/resolve/settings.js";
import { percent } from "../tables.js";
import type { Scorer, ScoreSource } from "./scores.js";
import type { Suite } from "./suites.js";

export const SOME = Number(process.env.SIMULATIONS ?? 1000);
export const MANY = 10 * SOME;

export const DEFAULTS: GateSettings = {
  rule: "sequential",
  ...SUITE_DEFAULTS.regression,
  repeats: SUITE_DEFAULTS.repeats,
  seed: process.env.SEED ?? "bench",
  share: 1,
};

/** The cases' pass probabilities on the baseline and now. */
export type Change = (chances: number[], random: Random) => [before: number[], now: number[]];

export const shifted = (chances: number[], logit: number): number[] =>
  chances.map((p) => (p * Math.exp(logit)) / (1 - p + p * Math.exp(logit)));

export const none: Change = (chances) => [chances, chances];

export const drop =
  (points: number): Change =>
  (chances) => [chances, dropped(chances, points)];

export const rise =
  (points: number): Change =>
  (chances) => [dropped(chances, points), chances];

/** The same drop, spread as one shift of every case's log-odds, which falls mostly on the flaky cases. */
export const oddsDrop =
  (points: number): Change =>
  (chances) => {
    const target = (mean(chances) ?? 0) - points / 100;
    let logit = -4;
    for (let step = 2; step > 0.01; step /= 2) logit += (mean(shifted(chances, logit)) ?? 0) > target ? -step : step;
    return [chances, shifted(chances, logit)];
  };

/** The most reliable case passed 99% of the time. */
export const oneCaseFalls =
  (to: number): Change =>
  (chances) => [chances.with(mostReliable(chances), 0.99), chances.with(mostReliable(chances), to)];

/** Each of the two runs has its own shift of log-odds, shared by all its attempts. */
export const sharedShift =
  (sd: number): Change =>
  (chances, random) => [shifted(chances, sd * drawNormal(random)), shifted(chances, sd * drawNormal(random))];

/** The first so many cases fall from one pass probability to another. */
export const someFall =
  (count: number, from: number, to: number): Change =>
  (chances) => [chances.map((p, at) => (at < count ? from : p)), chances.map((p, at) => (at < count ? to : p))];

/**
 * The first so many cases, which make the first tag, pass half as often as they did.
 * @param usual Draws what such a case passed before.
 * @param offset The other cases rise by as much in sum, so that the pass rate holds.
 */
export const tagHalves =
  (size: number, usual: (random: Random) => number, offset: boolean): Change =>
  (chances, random) => {
    const tagged = Array.from({ length: size }, () => usual(random));
    const rest = chances.slice(size);
    const lost = offset ? (100 * (mean(tagged) ?? 0) * size) / 2 / rest.length : 0;
    const risen = dropped(
      rest.map((p) => 1 - p),
      lost,
    ).map((p) => 1 - p);
    return [
      [...tagged, ...rest],
      [...tagged.map((p) => p / 2), ...risen],
    ];
  };

export interface Setup extends Partial<GateSettings> {
  /** Each of these sizes divides the cases, in order, into tags of that many. */
  tagSizes?: number[];
  /** Scores that vary apart from each other and from passing, which gives chance the most room. */
  scores?: ScoreSource[];
  /** Attempts a case on the baseline. A list is cycled through the cases. */
  baseline?: number[];
  /** Gives attempts a cost, log-normal with SD 0.5 within a case and 1 between cases, times this factor now. */
  costFactor?: number;
  /** The chance that an attempt is unscored. */
  outage?: number;
}

/** Shares of the simulated gates, except `attempts`, which is a mean per case. */
export type Figures = Record<"regressed" | "improved" | "borderline" | "inconclusive" | "costly", number> &
  Record<"covered" | "attempts", number>;

export const cell = ({ regressed, attempts }: Pick<Figures, "regressed" | "attempts">): string =>
  `${percent(regressed)} at ${attempts.toFixed(2)}`;

export function measure(suite: Suite, change: Change, simulations: number, setup: Setup = {}): Figures {
  const { baseline: sizes = [3], costFactor, outage = 0, tagSizes = [], scores = [], ...overrides } = setup;
  const settings = { ...DEFAULTS, ...overrides };
  const random = seeded(`${settings.seed} ${suite.name}`);
  const scoreNames = scores.map((_, at) => `s${at}`);
  const noisy = (sd: number): number => Math.exp(sd * drawNormal(random));
  const figures = { regressed: 0, improved: 0, borderline: 0, inconclusive: 0, costly: 0, covered: 0, attempts: 0 };
  for (let done = 0; done < simulations; done++) {
    const [before, now] = change(suite.draw(random), random);
    const prices = costFactor ? before.map(() => noisy(1)) : [];
    const scorers = scores.map((source) => source.draw(before.length, random));
    const byScore = <Value>(index: number, value: (scorers: Scorer[]) => Value): Record<string, Value> | undefined => {
      if (scores.length === 0) return undefined;
      const values: Record<string, Value> = {};
      for (const [at, cases] of scorers.entries()) values[scoreNames[at]] = value(cases[index]);
      return values;
    };
    const baseline = before.map((chance, index) => {
      const scored = sizes[index % sizes.length];
      const usd = costFactor ? mean(Array.from({ length: scored }, () => prices[index] * noisy(0.5))) : null;
      return {
        passed: drawBinomial(random, scored, chance),
        scored,
        usd,
        seconds: null,
        tags: tagSizes.map((size) => `${size}:${Math.floor(index / size)}`),
        scores: byScore(index, ([scorer]) => Array.from({ length: scored }, () => scorer(random))),
      };
    });
    const cases = simulateGate(baseline, settings, (request) => ({
      status: outage && random() < outage ? "unscored" : random() < now[request.case] ? "passed" : "failed",
      usd: costFactor ? costFactor * prices[request.case] * noisy(0.5) : null,
      seconds: null,
      scores: byScore(request.case, ([, scorer]) => scorer(random)),
    }));
    const { verdict, change: interval, attempts, cost } = decide(cases, settings);
    const truth = (mean(now) ?? 0) - (mean(before) ?? 0);
    if (verdict !== "unchanged" && verdict !== "too-few") figures[verdict] += 1 / simulations;
    if (cost.status === "broken") figures.costly += 1 / simulations;
    // An interval that ends at zero claims a change, so it does not cover none.
    if (interval && interval.low < truth && truth < interval.high) figures.covered += 1 / simulations;
    figures.attempts += attempts.spent / before.length / simulations;
  }
  return figures;
}
