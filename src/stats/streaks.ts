import { isReliable, isScored, missingRepeats, requestsFor, tallyOf } from "./cases.js";
import { logChoose } from "./distributions.js";
import type { Tally } from "./reliability.js";
import { allowanceOf } from "./rounds.js";
import type { AttemptRequest, CaseDecision, GateSettings, Outcome, PairedCase } from "./types.js";

// The half of the sequential rule that catches one broken case, which barely moves a pass rate.

/** The chance of convicting any case when nothing changed, at the default confidence. */
const ALPHA = 0.002;
/** Where a follow-up ends when the baseline is too small to convict. */
const BRIEF_STREAK = 4;
const MIN_STREAK = 3;
const MAX_UNSCORED = 3;

/**
 * The most that an unchanged case, whatever its pass probability, could show this baseline and then fail so many times
 * running: the likelihood at its maximum, which is the unconditional approach of Barnard (1945).
 */
export function streakChance({ passed, scored }: Tally, failures: number): number {
  const p = passed / (scored + failures);
  return Math.exp(logChoose(scored, passed) + passed * Math.log(p) + (scored - passed + failures) * Math.log1p(-p));
}

/** Returns how many failures running convict a case with a given baseline, or null when too many would be needed. */
export function convictingStreaks(
  cases: readonly PairedCase[],
  settings: GateSettings,
): (baseline: Tally) => number | null {
  // Only an unreliable case can be convicted wrongly, and nearly all of those show a failure on the baseline.
  const atRisk = 1 + cases.filter(({ baseline }) => baseline.passed < baseline.scored).length;
  const alpha = (ALPHA * allowanceOf(settings)) / atRisk;
  const longest = Math.max(100, cases.length / 10);
  return (baseline) => {
    // A case could have had any of several reliable baselines, which must share its alpha.
    const own = alpha / (1 + baseline.scored - baseline.passed) ** 2;
    if (streakChance(baseline, longest) > own) return null;
    let streak = MIN_STREAK;
    while (streakChance(baseline, streak) > own) streak++;
    return streak <= longest ? streak : null;
  };
}

/** The failures before the first pass. */
export function streakOf(attempts: readonly Outcome[]): number {
  const firstPass = attempts.reduce(
    (first, { status, repeat }) => (status === "passed" ? Math.min(first, repeat) : first),
    Number.POSITIVE_INFINITY,
  );
  return attempts.filter(({ status, repeat }) => status === "failed" && repeat < firstPass).length;
}

const isOpen = ({ baseline, attempts }: PairedCase): boolean =>
  isReliable(baseline) && !attempts.some(({ status }) => status === "passed");

/** A reliable case that has not passed, and whose attempts mostly cannot be scored. */
export function isAbandoned(paired: PairedCase): boolean {
  if (!isOpen(paired)) return false;
  const { scored } = tallyOf(paired.attempts, isScored);
  return paired.attempts.length - scored >= Math.max(MAX_UNSCORED, scored);
}

/** Batches grow with the streak: a long one seldom ends, and one attempt at a time would take long. */
export function followUps(cases: readonly PairedCase[], settings: GateSettings): AttemptRequest[] {
  const convicting = convictingStreaks(cases, settings);
  const repeatsOf = (paired: PairedCase): number[] => {
    if (!isOpen(paired) || isAbandoned(paired)) return [];
    const streak = streakOf(paired.attempts);
    const left = (convicting(paired.baseline) ?? BRIEF_STREAK) - streak;
    const batch = Math.min(left, Math.max(1, Math.floor(streak / 2)));
    return batch > 0 ? missingRepeats(paired.attempts, paired.attempts.length + batch).slice(0, batch) : [];
  };
  return requestsFor(cases, repeatsOf, () => true);
}

/** Returns what would convict a suspect: its own baseline if that is enough, else the smallest faultless one. */
export function settlements(
  cases: readonly PairedCase[],
  settings: GateSettings,
): (baseline: Tally) => CaseDecision["settledBy"] {
  const convicting = convictingStreaks(cases, settings);
  return (baseline) => {
    let failures = convicting(baseline);
    let baselineAttempts = baseline.scored;
    while (failures === null) {
      baselineAttempts++;
      failures = convicting({ passed: baselineAttempts, scored: baselineAttempts });
    }
    return { baselineAttempts, failures };
  };
}
