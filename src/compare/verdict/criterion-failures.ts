/** Which part of the answer a change made better or worse: how often each arm missed each of the judges' criteria. */

import type { Pair } from "../../stats/cases.js";
import { pairedChange } from "../../stats/compare/intervals.js";
import { type PairedAttempts, tallied } from "../../stats/compare/pairing.js";
import type { ComparisonDesign } from "../../stats/compare/types.js";
import type { ComparedAttempt, Conclusion, CriterionFailures } from "../comparison.js";

export function criterionFailuresOf(
  { scored, wholeRounds }: PairedAttempts<ComparedAttempt>,
  design: ComparisonDesign,
): Pick<Conclusion, "criteria" | "unexplained" | "checks"> {
  const cases = scored.filter((pairs) => pairs.length > 0);
  const unmissed = cases.map((pairs) => tallied(pairs, () => false));
  // Where each case has criteria of its own, thousands have the same counts, and so share one interval.
  const known = new Map<string, CriterionFailures>();
  const summed = (byCase: Map<number, Pair>): CriterionFailures => {
    const counts = [...byCase.values()];
    const key = JSON.stringify(counts);
    const misses = known.get(key) ?? {
      base: counts.reduce((sum, { before }) => sum + before.passed, 0),
      variant: counts.reduce((sum, { now }) => sum + now.passed, 0),
      change: pairedChange(
        unmissed.map((none, index) => byCase.get(index) ?? none),
        wholeRounds,
        design,
      ),
    };
    known.set(key, misses);
    return misses;
  };

  /** By each way of failing that an attempt shows, those whose count rose most first. */
  const grouped = <Way extends object>(waysOf: (attempt: ComparedAttempt) => Way[]): (Way & CriterionFailures)[] => {
    const ways = new Map<string, { way: Way; byCase: Map<number, Pair> }>();
    cases.forEach((pairs, index) => {
      for (const way of pairs.flatMap(({ base, variant }) => [...waysOf(base), ...waysOf(variant)])) {
        const key = JSON.stringify(way);
        const entry = ways.get(key) ?? { way, byCase: new Map() };
        ways.set(key, entry);
        const shows = (attempt: ComparedAttempt): boolean => waysOf(attempt).some((one) => JSON.stringify(one) === key);
        if (!entry.byCase.has(index)) entry.byCase.set(index, tallied(pairs, shows));
      }
    });
    return Array.from(ways.values(), ({ way, byCase }) => ({ ...way, ...summed(byCase) })).sort(
      (a, b) => b.change.estimate - a.change.estimate,
    );
  };
  const checks = grouped(({ failedCheck: check }) => (check === undefined ? [] : [{ check }]));
  return {
    criteria: grouped(({ missed = [] }) => missed.map(({ judge, criterion }) => ({ judge, criterion }))),
    unexplained: grouped(({ status, missed }) => (status === "failed" && !missed?.length ? [{}] : []))[0] ?? null,
    ...(checks.length > 0 && { checks }),
  };
}
