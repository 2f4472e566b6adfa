/** Why attempts did not pass. A comparison holds outcomes only, so this is read from its arms' runs. */

import type { CaseFinder, StoredRun } from "../../artifact/index.js";
import { caseFinder } from "../../artifact/index.js";
import { firstProblem, problemText } from "../../report/text/figures.js";
import { type ArmName, type ByArm, byArm } from "../../stats/compare/types.js";
import type { Comparison, FlippedCase } from "../comparison.js";
import type { Race, RacedCase } from "../race/race.js";

export interface FailureReasons {
  /** The first failure on the arm that lost the case. */
  ofFlip(flip: FlippedCase): string | undefined;
  /** The commonest reason among the first attempts that were not scored. */
  unscored?: string;
}

const MAX_CASES_READ = 20;

/** The commonest reason among the first attempts that were not scored. `finders` are by arm, as the cases' attempts are. */
export function unscoredReason(cases: readonly RacedCase[], finders: (CaseFinder | undefined)[]): string | undefined {
  const reasons = new Map<string, number>();
  for (const [arm, find] of finders.entries()) {
    const troubled = cases.filter(({ arms }) => arms[arm]?.some(({ status }) => status === "unscored"));
    for (const { name } of troubled.slice(0, MAX_CASES_READ))
      for (const { status, reason } of find?.(name)?.attempts ?? [])
        if (status === "error" && reason) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  }
  return [...reasons].sort(([, a], [, b]) => b - a)[0]?.[0];
}

export function findersOf({ cases }: Race, runs: (StoredRun | undefined)[]): (CaseFinder | undefined)[] {
  const names = cases.map(({ name }) => name);
  return runs.map((run) => run && caseFinder(run, names));
}

export function failureReasonsOf({ cases }: Comparison, runs: Partial<ByArm<StoredRun>>): FailureReasons {
  const names = cases.map(({ name }) => name);
  const finders = byArm((arm) => runs[arm] && caseFinder(runs[arm], names));
  return {
    unscored: unscoredReason(
      cases.map(({ name, base, variant }) => ({ name, arms: [base, variant] })),
      [finders.base, finders.variant],
    ),
    ofFlip({ name, direction }) {
      const arm: ArmName = direction === "lost" ? "variant" : "base";
      const result = finders[arm]?.(name);
      const attempt = result && firstProblem(result);
      return attempt && `${arm} ${problemText(attempt)}`;
    },
  };
}
