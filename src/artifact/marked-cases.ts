/** What a run's summary says of its must-pass cases and its known failures. */
import { tallyOf } from "../stats/cases.js";
import { type MustPassStatus, mustPassStatus, passesAgain } from "../stats/gate/marked.js";
import { reliability } from "../stats/reliability.js";
import type { Outcome } from "../stats/types.js";
import type { CaseSpec } from "../suite/manifest.js";
import type { Summary } from "./format.js";

type Marks = Pick<CaseSpec, "mustPass" | "knownFailing">;

/** Accepting a failure overrides the demand to pass. */
export const mustPassNow = ({ mustPass, knownFailing }: Marks): boolean => mustPass === true && !knownFailing;

export function summariseMarks(
  cases: readonly (Marks & { name: string })[],
  attempts: readonly (readonly Outcome[])[],
): Pick<Summary, "mustPass" | "knownFailing"> {
  const marked = (has: (one: Marks) => unknown): { name: string; outcomes: readonly Outcome[] }[] =>
    cases.flatMap((one, index) => (has(one) ? { name: one.name, outcomes: attempts[index] ?? [] } : []));
  const [demanded, known] = [marked(mustPassNow), marked(({ knownFailing }) => knownFailing)];
  const withStatus = (status: MustPassStatus): string[] =>
    demanded.filter(({ outcomes }) => mustPassStatus(outcomes, true) === status).map(({ name }) => name);
  const summary: Pick<Summary, "mustPass" | "knownFailing"> = {};
  if (demanded.length > 0) {
    summary.mustPass = {
      cases: demanded.length,
      failed: withStatus("failed"),
      unsettled: withStatus("unsettled"),
      unscored: withStatus("unscored"),
    };
  }
  if (known.length > 0) {
    const others = marked(({ knownFailing }) => !knownFailing).map(({ outcomes }) => tallyOf(outcomes));
    summary.knownFailing = {
      cases: known.length,
      passing: known.filter(({ outcomes }) => passesAgain(outcomes)).map(({ name }) => name),
      othersPassRate: reliability(others, 0).passRate,
    };
  }
  return summary;
}
