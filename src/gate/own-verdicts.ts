/** The cases that a gate decides by their own attempts: must-pass cases, known failures, and edited cases. */
import { type CaseComparison, mustPassNow } from "../artifact/index.js";
import { isReliable } from "../stats/cases.js";
import {
  alwaysFails,
  CLEAR_PASSES,
  editedRepeats,
  knownFailureRepeats,
  mustPassRepeats,
  mustPassStatus,
  passesAgain,
} from "../stats/gate/marked.js";
import type { Tally } from "../stats/reliability.js";
import type { Outcome } from "../stats/types.js";
import { type Baseline, type CaseIdentity, isSameCase } from "./baseline.js";

type Counterpart = Baseline["cases"][number] | undefined;

/** The baseline's passes of a case that was reliable there, and whose edit leaves no rule to hold it to that. */
function beforeEdit(now: CaseIdentity, before: Counterpart): Tally | undefined {
  if (!before) return undefined;
  const tally = before.beforeEdit ?? before;
  const isUnguarded = !isSameCase(before, now) || !isReliable(before);
  return isUnguarded && isReliable(tally) ? { passed: tally.passed, scored: tally.scored } : undefined;
}

export function hasOwnVerdict(now: CaseIdentity, before: Counterpart): boolean {
  return mustPassNow(now) || beforeEdit(now, before) !== undefined;
}

/** The repeats that a case still needs for its own verdict. */
export function ownRepeats(now: CaseIdentity, before: Counterpart, attempts: readonly Outcome[]): number[] {
  if (now.knownFailing) return knownFailureRepeats(attempts);
  if (now.mustPass) return mustPassRepeats(attempts, CLEAR_PASSES);
  return beforeEdit(now, before) ? editedRepeats(attempts) : [];
}

/**
 * What overrides a case's comparison with the baseline.
 * @param repeats What a run without follow-ups gives each case, or `Infinity` when it was cut short.
 */
export function ownVerdict(
  now: CaseIdentity,
  before: Counterpart,
  attempts: readonly Outcome[],
  repeats: number,
): Partial<CaseComparison> {
  if (now.knownFailing) return { status: passesAgain(attempts) ? "passes-again" : "known-failing" };
  if (now.mustPass && mustPassStatus(attempts, Number.isFinite(repeats)) === "failed")
    return { status: "regressed", failedAs: "must-pass", settledBy: undefined };
  const earlier = beforeEdit(now, before);
  return earlier && alwaysFails(attempts, repeats) ? { status: "regressed", failedAs: "edited", before: earlier } : {};
}
