/** The whole outcome of one command, which may have compared several suites and left some out. */

import type { Problem } from "../artifact/index.js";
import { EXIT } from "../base/errors.js";
import type { ComparisonGroup, ComparisonSummary } from "./comparison.js";
import { isRace, type RaceSummary } from "./race/race.js";
import { listComparisons } from "./store.js";
import { comparisonProblems } from "./verdict/outcome.js";

export interface GroupOutcome {
  /** In the order in which they ran. */
  comparisons: ComparisonSummary[];
  /** The suites whose turn has not come. */
  left: ComparisonGroup["suites"];
  /** All that decides the exit code. */
  problems: Problem[];
}

/** `all` are the project's comparisons, newest first. */
export function groupOutcome(one: ComparisonSummary, all: readonly (ComparisonSummary | RaceSummary)[]): GroupOutcome {
  const { group } = one;
  const stored = group
    ? all.flatMap((other) => (!isRace(other) && other.group?.id === group.id ? other : [])).reverse()
    : [];
  const comparisons = stored.length > 0 ? stored : [one];
  const last = comparisons.at(-1) as ComparisonSummary;
  const left = stored.length > 0 ? suitesAfter(last) : [];
  const problems = comparisons.flatMap(comparisonProblems);
  const exit = problems.some(({ exit }) => exit === EXIT.interrupted) ? EXIT.interrupted : EXIT.noAnswer;
  for (const { name } of last.status === "running" ? [] : left) {
    const message = `${name} was not compared, since ${causeOfEnd(last)}.`;
    problems.push({ code: "compare.suite-left", message, suite: name, exit });
  }
  return { comparisons, left, problems };
}

function causeOfEnd({ status, spentUsd, budgetUsd }: ComparisonSummary): string {
  if (status === "interrupted") return "the comparison before it stopped early";
  const isSpent = status === "budget" || (spentUsd ?? 0) >= budgetUsd;
  return isSpent ? "the comparison before it used the budget up" : "the command has not reached it";
}

export function readGroupOutcome(root: string, one: ComparisonSummary): GroupOutcome {
  return groupOutcome(one, one.group ? listComparisons(root) : []);
}

export function suitesAfter({ group, suite }: Pick<ComparisonSummary, "group" | "suite">): ComparisonGroup["suites"] {
  return group?.suites.slice(group.suites.findIndex(({ name }) => name === suite) + 1) ?? [];
}
