/** What a run's judges decided, which is all that labelling needs of it. */

import { measuresOf, type StoredRun } from "../artifact/index.js";
import { usageError } from "../base/errors.js";
import type { CheckResult } from "../checks/types.js";
import type { Measured } from "../stats/types.js";
import { suggest } from "../suite/spelling.js";
import type { Metrics } from "../suite/types.js";
import { BadLabel, type Label, parseLabel } from "./label.js";
import type { FailureTag } from "./taxonomy.js";

export interface JudgeVerdict extends Pick<NonNullable<CheckResult["judge"]>, "model" | "hash" | "missed"> {
  judge: string;
  passed: boolean;
  reason?: string;
  metrics?: Metrics;
  /** By the names that they are gated under. */
  scores?: Measured["scores"];
  /** It has no pass mark, so `passed` says nothing. */
  scoreOnly?: true;
}

export interface JudgedAttempt {
  id: string;
  case: string;
  repeat: number;
  followUp: boolean;
  /** Without judges that were skipped or could not decide. */
  verdicts: JudgeVerdict[];
}

export interface RunVerdicts {
  run: string;
  suite: string;
  /** By id. */
  attempts: Map<string, JudgedAttempt>;
}

/** Reads the run once. The result holds no output or trace, so it is small enough to keep. */
export function verdictsOf(run: Pick<StoredRun, "head" | "cases">): RunVerdicts {
  const attempts = new Map<string, JudgedAttempt>();
  for (const result of run.cases()) {
    for (const { id, repeat, followUp = false, checks } of result.attempts) {
      attempts.set(id, { id, case: result.name, repeat, followUp, verdicts: checks.flatMap(verdictIn) });
    }
  }
  return { run: run.head.id, suite: run.head.suite, attempts };
}

export function verdictIn(check: CheckResult): JudgeVerdict[] {
  const { name, status, judge, reason, metrics, scoreOnly } = check;
  if (!judge || (status !== "passed" && status !== "failed")) return [];
  const { model, hash, missed } = judge;
  return [
    {
      judge: name,
      model,
      hash,
      missed,
      passed: status === "passed",
      reason,
      metrics,
      scores: measuresOf([check]).scores,
      scoreOnly,
    },
  ];
}

/** Why a label cannot be of the attempt whose id it has, if it cannot. */
export function labelMismatch(label: Label, attempt: JudgedAttempt): string | undefined {
  const { case: name = attempt.case, repeat = attempt.repeat } = label;
  if (name === attempt.case && repeat === attempt.repeat) return undefined;
  return `The label says "${name}" #${repeat}, but its id is that of "${attempt.case}" #${attempt.repeat}.`;
}

/** The label to save from a form's fields, with its run, case and repeat filled in. Throws `label.invalid`. */
export function validateLabel(fields: Record<string, unknown>, run: RunVerdicts, taxonomy: FailureTag[]): Label {
  try {
    const label = parseLabel(Object.entries(fields));
    const attempt = run.attempts.get(label.id);
    if (!attempt) throw new BadLabel(`The run has no attempt "${label.id}".`);
    const misplaced = labelMismatch(label, attempt);
    if (misplaced) throw new BadLabel(misplaced);
    if (!attempt.verdicts.some(({ judge }) => judge === label.judge)) {
      throw new BadLabel(`No judge named "${label.judge}" gave a verdict on this attempt.`);
    }
    const known = taxonomy.map(({ tag }) => tag);
    const strange = label.tags.find((tag) => !known.includes(tag));
    if (strange) throw new BadLabel(`The taxonomy has no tag "${strange}". ${suggest(strange, known)}`);
    return { ...label, run: run.run, case: attempt.case, repeat: attempt.repeat };
  } catch (thrown) {
    throw thrown instanceof BadLabel ? usageError("label.invalid", thrown.message) : thrown;
  }
}
