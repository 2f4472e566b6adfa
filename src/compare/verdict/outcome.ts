/** What a comparison means for the exit code. */

import type { Problem } from "../../artifact/index.js";
import type { ErrorCode } from "../../base/codes.js";
import { EXIT, type Fault } from "../../base/errors.js";
import type { UndecidedReason } from "../../stats/compare/types.js";
import type { ComparisonSummary } from "../comparison.js";

const NO_ANSWER: Partial<Record<UndecidedReason, [code: ErrorCode, cause: string]>> = {
  "too-many-unscored": ["compare.unscored", "over 10% of the attempts could not be scored"],
  "uneven-stubs": ["compare.uneven-stubs", "a stub that held one arm back could have decided it"],
  "missing-files": ["compare.missing-files", "files that a revision lacks could have decided it"],
};

export function stopProblems({ suite, stoppedBy }: Pick<ComparisonSummary, "suite" | "stoppedBy">): Problem[] {
  const exit = stoppedBy?.code === "run.interrupted" ? EXIT.interrupted : EXIT.noAnswer;
  return stoppedBy ? [{ ...stoppedBy, suite, exit }] : [];
}

export function comparisonProblems({ suite, verdict, why, stoppedBy }: ComparisonSummary): Problem[] {
  const problems = stopProblems({ suite, stoppedBy });
  if (stoppedBy?.code === "run.interrupted") return problems;
  if (verdict === "worse") {
    const message = `${suite}: the variant is worse than the base.`;
    problems.unshift({ code: "compare.worse", message, suite, exit: EXIT.worse });
  }
  const [code, cause] = (why && NO_ANSWER[why]) ?? [];
  if (code && !stoppedBy)
    problems.push({ code, message: `${suite}: ${cause}, so there is no answer.`, suite, exit: EXIT.noAnswer });
  return problems;
}

export function comparisonWarnings(comparison: ComparisonSummary): Fault[] {
  if (comparison.verdict !== "undecided" || comparisonProblems(comparison).length > 0) return [];
  return [{ code: "compare.undecided", message: `${comparison.suite}: the comparison is undecided.` }];
}
