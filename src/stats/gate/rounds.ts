import { exceeds, firstFreeRepeat, isCounted, isScored, pairsOf, requestsFor, tallyOf } from "../cases.js";
import { normalCritical } from "../math/distributions.js";
import { mean } from "../reliability.js";
import type { AttemptRequest, GateSettings, PairedCase } from "../types.js";
import { changeOf } from "./change.js";
import { hypergeometric, isSignificant, type Stratum, zOf } from "./stratified.js";

// The suite-wide half of the sequential rule. Its constants were set by simulation: bench/gate measures any change.

/** The p-value that decides, by round. The last serves for all later rounds. */
const ALPHA = [0.0008, 0.0016, 0.0024];
/** The z that earns another round, by round. There is none after the tenth. */
const PROMISING_Z = [0.8, 1.3, 1.6, 1.8, 1.9, 2, 2.1, 2.2, 2.3];
/** Confirming a rise is worth less than catching a drop. */
const PROMISING_RISE_Z = 2;
/** A drop that a single test would find at 5% is worth a warning. */
const BORDERLINE_Z = 1.645;

/** How many times the default's false alarms the settings allow. */
export const allowanceOf = ({ confidence, share }: GateSettings): number => ((1 - confidence) / 0.05) * share;

/** A failure tells most in a case that mostly passes. Weights depend on both runs alike, so the test stays exact. */
const weightOf = (pooledRate: number): number => (pooledRate > 0.7 ? 4 : pooledRate > 0.4 ? 3 : 2);

const firstStatus = ({ attempts }: PairedCase) => attempts.find((attempt) => attempt.repeat === 1)?.status;
const neverPassed = ({ baseline }: PairedCase): boolean => baseline.passed === 0;

/** A case that has yet to pass on either side can show no drop, and is left out after the first round. */
const isResting = (paired: PairedCase): boolean =>
  paired.baseline.scored === 0 || (neverPassed(paired) && firstStatus(paired) !== "passed");

/** The later rounds of a case that never passed on the baseline depend on its first, so they are follow-ups. */
function roundsRun(paired: PairedCase): number {
  return paired.attempts.reduce((rounds, { followUp }) => rounds + Number(!followUp || neverPassed(paired)), 0);
}

export function roundOf(cases: readonly PairedCase[]): number {
  return cases.reduce((round, paired) => Math.max(round, roundsRun(paired)), 1);
}

/** The attempts that the round still lacks. */
export function requestsOfRound(cases: readonly PairedCase[], round: number): AttemptRequest[] {
  const repeatsOf = (paired: PairedCase): number[] =>
    roundsRun(paired) < (isResting(paired) ? 1 : round) ? [firstFreeRepeat(paired.attempts)] : [];
  return requestsFor(cases, repeatsOf, (paired, repeat) => repeat > 1 && neverPassed(paired));
}

/** A high score is evidence of a drop, or with `rise` of a rise. */
function strataOf(cases: readonly PairedCase[], rise: boolean): Stratum[] {
  // A plain run rests no case.
  const rests = !cases.some((one) => neverPassed(one) && tallyOf(one.attempts).scored > 1);
  const strata: Stratum[] = [];
  for (const paired of cases) {
    if (rests && isResting(paired)) continue;
    const before = paired.baseline;
    const now = tallyOf(paired.attempts, rests && neverPassed(paired) ? isScored : isCounted);
    const passes = before.passed + now.passed;
    const pooledRate = passes / (before.scored + now.scored);
    if (before.scored === 0 || now.scored === 0 || pooledRate === 0 || pooledRate === 1) continue;
    let chances = hypergeometric(before.scored, now.scored, passes);
    if (rests && passes <= now.scored) {
      chances = givenNotResting(chances, firstStatus(paired) === "unscored" ? 0 : passes / now.scored);
    }
    const observed = before.passed - Math.max(0, passes - now.scored);
    strata.push(
      rise
        ? { chances: chances.toReversed(), weight: weightOf(1 - pooledRate), observed: chances.length - 1 - observed }
        : { chances, weight: weightOf(pooledRate), observed },
    );
  }
  return strata;
}

/** With no pass on the baseline, a case went on only if its first attempt passed. The test conditions on that. */
function givenNotResting([none = 0, ...some]: number[], firstPassed: number): number[] {
  const total = 1 - none * (1 - firstPassed);
  return [none * firstPassed, ...some].map((chance) => chance / total);
}

/**
 * Looks share the baseline's noise, so against a larger baseline they are more independent and each gets less. The error
 * of repeated tests grows with the logarithm of the last look's information over the first's (Siegmund 1985, chapter 4).
 */
function baselineFactor(attempts: number): number {
  const rounds = PROMISING_Z.length + 1;
  const growth = (b: number): number => 1 + Math.log((rounds * (1 + b)) / (rounds + b));
  return Math.min(1, growth(3) / growth(attempts));
}

export interface InterimAnalysis {
  verdict: "regressed" | "improved" | "borderline" | "unchanged";
  /** Another round could change the verdict. */
  goOn: boolean;
}

/** A group sequential test (Jennison and Turnbull 2000) with bounds on both sides, at the latest round. */
export function look(cases: readonly PairedCase[], settings: GateSettings): InterimAnalysis {
  const round = roundOf(cases);
  const pairs = pairsOf(cases);
  const change = changeOf(pairs);
  const limit = settings.maxDropPoints / 100;
  // The later the round, the less the estimate can still move towards the limit.
  if (!exceeds(Math.abs(change), (limit * round) / (round + 1))) return { verdict: "unchanged", goOn: false };

  const rise = change > 0;
  const large = exceeds(Math.abs(change), limit);
  const strata = strataOf(cases, rise);
  const z = zOf(strata);
  const byRound = (table: number[]): number => table[Math.min(round, table.length) - 1] as number;
  const alpha = byRound(ALPHA) * allowanceOf(settings);
  const scaled = (bound: number): number => (bound * normalCritical(alpha)) / normalCritical(byRound(ALPHA));
  const promising = z >= scaled(Math.max(byRound(PROMISING_Z), rise ? PROMISING_RISE_Z : 0));
  if (large && promising) {
    const factor = baselineFactor(mean(pairs.map(({ before }) => before.scored)) ?? 0);
    if (isSignificant(strata, alpha * factor)) return { verdict: rise ? "improved" : "regressed", goOn: false };
  }
  return {
    verdict: large && !rise && z >= scaled(BORDERLINE_Z) ? "borderline" : "unchanged",
    goOn: promising && round <= PROMISING_Z.length && (large || !rise),
  };
}
