/** `run --why`: a search for each red gate, with what the gates have left of the budget. */
import { isRed, type Problem } from "../artifact/index.js";
import { type Fault, StillpassError } from "../base/errors.js";
import type { RunOptions, RunOutcome } from "../run/index.js";
import type { SearchResult } from "./search-result.js";
import { why } from "./why.js";

export interface ExplainedRunOutcome extends RunOutcome {
  /** With `why`: one for each red gate that could be searched. */
  searches?: SearchResult[];
}

/** The gates' verdicts stand whatever the searches find, so what goes wrong in one is a warning. */
export async function whyAfterGates(
  outcome: RunOutcome,
  options: RunOptions,
  onSearch?: (search: SearchResult) => void,
): Promise<ExplainedRunOutcome> {
  if (outcome.whyBudgetUsd === undefined) return outcome;
  const { cwd, signal, onStart, onProgress, onPrint, onWarning } = options;
  let budgetUsd = outcome.whyBudgetUsd;
  const searches: SearchResult[] = [];
  const warnings = [...outcome.warnings];
  const warn = ({ exit: _, ...warning }: Fault & Partial<Problem>): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  const red = outcome.runs.filter(({ head }) => isRed(head));
  for (const [at, { path, head }] of red.entries()) {
    if (signal?.aborted) break;
    if (budgetUsd <= 0 || head.stoppedBy) {
      const hint = `To search: stillpass why ${head.id} --budget <usd>`;
      warn({
        code: "why.not-searched",
        message: `${head.suite}: the gate ${head.stoppedBy ? "stopped early" : "used up the budget"}, so its cause was not searched for.`,
        hint,
      });
      continue;
    }
    try {
      // Each search leaves the later ones their share.
      const share = budgetUsd / (red.length - at);
      const found = await why({ run: path, budgetUsd: share, cwd, signal, onStart, onProgress, onPrint });
      budgetUsd -= found.search.spentUsd ?? share;
      searches.push(found.search);
      onSearch?.(found.search);
      for (const problem of found.problems) warn(problem);
    } catch (thrown) {
      if (!StillpassError.is(thrown)) throw thrown;
      for (const fault of thrown.faults) warn(fault);
    }
  }
  return { ...outcome, searches, warnings };
}
