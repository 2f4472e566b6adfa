import { decide } from "../../src/stats/gate/decide.js";
import type { Outcome, RuleName, Verdict } from "../../src/stats/types.js";
import { DEFAULTS } from "./measure.js";
import { rowsBySystem } from "./suites.js";

const RUNS = [0, 1, 2, 3, 4];

/**
 * Real runs with no change between them. Of each bc-bench system's five, every choice of three is the baseline, and the
 * other two are the run under test: the first alone, the second alone, and both, which are all the looks they allow.
 */
export function splitVerdicts(rule: RuleName): Verdict[][] {
  const held = RUNS.flatMap((first) => RUNS.slice(first + 1).map((second) => [first, second]));
  return [...rowsBySystem("bc-bench", "bug-fix.trials.csv").values()].flatMap((rows) =>
    held.map((two) =>
      [[two[0]], [two[1]], two].map((runs) => {
        const cases = rows.map(({ outcomes }) => ({
          baseline: {
            passed: RUNS.filter((run) => !two.includes(run) && outcomes[run] === "P").length,
            scored: 3,
            usd: null,
            seconds: null,
          },
          attempts: runs.map((run, index): Outcome => {
            const status = outcomes[run] === "P" ? "passed" : "failed";
            return { repeat: index + 1, status, followUp: false, usd: null, seconds: null };
          }),
        }));
        return decide(cases, { ...DEFAULTS, rule, repeats: runs.length }).verdict;
      }),
    ),
  );
}
