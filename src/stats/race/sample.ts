/** What the rule knows of one arm. */
import { rateOf } from "../cases.js";
import { byMeasure, limitOf, samplesOf, valuesOf } from "../means.js";
import { mean, type Tally } from "../reliability.js";
import { MIN_CASES } from "../types.js";
import type { RaceCase, RaceDesign, RaceOutcome } from "./types.js";

/** With a larger share of its attempts unknown, an arm's figure is unknown. */
export const MAX_UNKNOWN = 0.1;
const MAX_SCORES = 100;

export interface CaseTally extends Tally {
  unscored: number;
  /** Of its failures. */
  heldBack: number;
}

export interface ArmSample {
  /** The rounds in which every case ran. */
  rounds: number;
  /** By case. */
  tallies: CaseTally[];
  /** By name, each case's known values. */
  scores: Map<string, number[][]>;
  /** The mean cost of an attempt, and the median time. */
  usd: number | null;
  seconds: number | null;
}

/** By case, an arm's attempts in its whole rounds. A round that was cut short counts only if it is all there is. */
export function countedAttempts<Attempt extends RaceOutcome>(
  cases: readonly RaceCase<Attempt>[],
  arm: number,
): { rounds: number; attempts: Attempt[][] } {
  const all = cases.map(({ arms }) => arms[arm] ?? []);
  let rounds = 0;
  while (all.length > 0 && all.every((attempts) => attempts.some(({ repeat }) => repeat === rounds + 1))) rounds++;
  return { rounds, attempts: all.map((attempts) => attempts.filter(({ repeat }) => repeat <= Math.max(1, rounds))) };
}

const scoredOf = (attempts: readonly RaceOutcome[]): RaceOutcome[] =>
  attempts.filter(({ status }) => status !== "unscored");

/** Of one case. */
export function tallyOfArm(attempts: readonly RaceOutcome[]): CaseTally {
  const scored = scoredOf(attempts);
  return {
    passed: scored.filter(({ status }) => status === "passed").length,
    scored: scored.length,
    unscored: attempts.length - scored.length,
    heldBack: scored.filter(({ heldBack }) => heldBack).length,
  };
}

/** By case, the cost or time of the scored attempts. None at all when too many are unknown. */
export function knownValues(attempts: readonly RaceOutcome[][], measure: "usd" | "seconds"): number[][] {
  const all = attempts.map((ofCase) => scoredOf(ofCase).map((attempt) => attempt[measure]));
  const known = all.map((values) => values.filter((value) => value !== null));
  return known.flat().length < (1 - MAX_UNKNOWN) * all.flat().length ? [] : known;
}

/** Each case weighs the same. */
export const meanOfCases = (byCase: readonly number[][]): number | null =>
  mean(byCase.flatMap((values) => mean(values) ?? []));

/** The nearest rank, of values in ascending order. */
export const quantileOf = (sorted: readonly number[], share: number): number | null =>
  sorted[Math.min(sorted.length, Math.max(1, Math.ceil(share * sorted.length))) - 1] ?? null;

export const ascending = (byCase: readonly number[][]): number[] => byCase.flat().sort((a, b) => a - b);

export function samplesOfArms(cases: readonly RaceCase[], arms: number): ArmSample[] {
  const counted = Array.from({ length: arms }, (_, arm) => countedAttempts(cases, arm));
  const names = scoreNames(counted[0]?.attempts ?? []);
  return counted.map(({ rounds, attempts }) => ({
    rounds,
    tallies: attempts.map(tallyOfArm),
    scores: new Map(names.map((name) => [name, attempts.map((ofCase) => valuesOf(scoredOf(ofCase), "scores", name))])),
    usd: meanOfCases(knownValues(attempts, "usd")),
    seconds: quantileOf(ascending(knownValues(attempts, "seconds")), 0.5),
  }));
}

/** The scores that the base has for enough cases to decide anything. */
function scoreNames(base: readonly RaceOutcome[][]): string[] {
  return [
    ...byMeasure(
      base.map((ofCase) => samplesOf(scoredOf(ofCase))),
      "scores",
    ),
  ]
    .filter(([, rows]) => rows.filter((values) => values.length > 0).length >= MIN_CASES)
    .map(([name]) => name)
    .slice(0, MAX_SCORES);
}

export const scoredTallies = ({ tallies }: ArmSample): Tally[] => tallies.filter(({ scored }) => scored > 0);

/** The mean of the pass rate and of each score, turned round where lower is better. One that the arm never got counts as 0. */
export function qualityOf(sample: ArmSample, { metrics }: RaceDesign): number | null {
  const rate = mean(scoredTallies(sample).map(rateOf));
  const gains = Array.from(sample.scores, ([name, rows]) => {
    const score = meanOfCases(rows);
    return score === null ? 0 : limitOf(metrics, name)?.better === "lower" ? 1 - score : score;
  });
  return rate === null ? null : mean([rate, ...gains]);
}

export function unscoredShare({ tallies }: ArmSample): number {
  const unscored = tallies.reduce((sum, tally) => sum + tally.unscored, 0);
  return unscored && unscored / tallies.reduce((sum, { scored }) => sum + scored, unscored);
}
