import { isResumable } from "../artifact/index.js";
import { EXIT, StillpassError } from "../base/errors.js";
import { canonicalJson } from "../base/json.js";
import { MAX_ROUNDS } from "../stats/compare/types.js";
import type { Comparison, ComparisonGroup } from "./comparison.js";
import { type GroupOutcome, readGroupOutcome, suitesAfter } from "./group.js";
import type { ComparisonRequest } from "./options.js";
import { readComparison, readSetup, type Setup } from "./store.js";

export interface ComparisonResumption extends Setup {
  earlier: Comparison;
  /** The suites that its command never reached. */
  left: ComparisonGroup["suites"];
}

/** What may be asked for anew. To change any other after seeing the outcomes would bend the verdict. */
const FREE = new Set(["budgetUsd", "concurrency", "allowUnobserved"]);

export function findResumption(root: string, reference: string | true, given: ComparisonRequest): ComparisonResumption {
  const earlier = readComparison(root, reference === true ? "last" : reference);
  const setup = readSetup(root, earlier.id);
  for (const [key, value] of Object.entries(given)) {
    const before = setup.request[key as keyof ComparisonRequest];
    if (FREE.has(key) || canonicalJson(value) === canonicalJson(before ?? null)) continue;
    throw mismatch(earlier.id, `it began with ${key} ${before === undefined ? "unset" : JSON.stringify(before)}`);
  }
  return { ...setup, earlier, left: readGroupOutcome(root, earlier).left, request: { ...setup.request, ...given } };
}

/** What going on with it would take: nothing, or a higher budget. `undefined` when it has nothing left to run, or cannot. */
export function resumeNeeds(
  comparison: Comparison,
  { comparisons, left }: GroupOutcome,
): "nothing" | "budget" | undefined {
  const { id, status, stoppedBy, why } = comparison;
  if (comparisons.some((one) => one.status === "running")) return undefined;
  if (stoppedBy) return isResumable(stoppedBy) ? (status === "budget" ? "budget" : "nothing") : undefined;
  if (left.length > 0 && comparisons.at(-1)?.id === id) return "budget";
  return why === "too-many-unscored" ? "nothing" : undefined;
}

/**
 * A budget for the most attempts that it and the suites after it could ask for, once its own is used up.
 * That budget counts what is already spent, so with the same one a resumed comparison would stop at once.
 */
export function budgetToFinish(comparison: Comparison): number {
  const { cases, design, budgetUsd, spentUsd } = comparison;
  const ran = cases.reduce((sum, { base, variant }) => sum + base.length + variant.length, 0);
  const allCases = suitesAfter(comparison).reduce((sum, suite) => sum + suite.cases, cases.length);
  const usedUsd = Math.max(budgetUsd, spentUsd ?? 0);
  const mostUsd = (usedUsd / Math.max(ran, 1)) * 2 * allCases * (design.repeats ?? MAX_ROUNDS);
  // The quarter is for attempts that cost more than those so far, and for rounding.
  return Number(Math.max(1.25 * mostUsd, 2 * usedUsd).toPrecision(2));
}

export function mismatch(id: string, cause: string): StillpassError {
  const message = `The comparison ${id} cannot go on: ${cause}.`;
  const hint = "Resume it as it began, or start a new one.";
  return new StillpassError(EXIT.conflict, { code: "compare.resume-mismatch", message, hint });
}
