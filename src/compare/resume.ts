import { isResumable } from "../artifact/index.js";
import { EXIT, StillpassError } from "../base/errors.js";
import { canonicalJson } from "../base/json.js";
import { MAX_ROUNDS } from "../stats/compare/types.js";
import type { Comparison, ComparisonGroup } from "./comparison.js";
import { type GroupOutcome, readGroupOutcome, suitesAfter } from "./group.js";
import type { ComparisonRequest } from "./options.js";
import { attemptsIn, isRace, type Race } from "./race/race.js";
import { readComparison, readSetup, type Setup } from "./store.js";

export interface ComparisonResumption extends Setup {
  earlier: Comparison | Race;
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
  const left = isRace(earlier) ? [] : readGroupOutcome(root, earlier).left;
  return { ...setup, earlier, left, request: { ...setup.request, ...given } };
}

/** What going on with it would take: nothing, or a higher budget. `undefined` when it has nothing left to run, or cannot. */
export function resumeNeeds(
  comparison: Comparison | Race,
  { comparisons, left }: Pick<GroupOutcome, "comparisons" | "left">,
): "nothing" | "budget" | undefined {
  const { id, status, stoppedBy } = comparison;
  const { why } = isRace(comparison) ? comparison.choice : comparison;
  if (status === "running" || comparisons.some((one) => one.status === "running")) return undefined;
  if (stoppedBy) return isResumable(stoppedBy) ? (status === "budget" ? "budget" : "nothing") : undefined;
  if (left.length > 0 && comparisons.at(-1)?.id === id) return "budget";
  return why === "too-many-unscored" ? "nothing" : undefined;
}

/**
 * A budget for the most attempts that it and the suites after it could ask for, once its own is used up.
 * That budget counts what is already spent, so with the same one a resumed comparison would stop at once.
 */
export function budgetToFinish(comparison: Comparison | Race): number {
  const { ran, wanted } = attemptsToFinish(comparison);
  const usedUsd = Math.max(comparison.budgetUsd, comparison.spentUsd ?? 0);
  const mostUsd = (usedUsd / Math.max(ran, 1)) * wanted;
  // The quarter is for attempts that cost more than those so far, and for rounding.
  return Number(Math.max(1.25 * mostUsd, 2 * usedUsd).toPrecision(2));
}

/** A race's most is far beyond its usual, so it gets a round of every arm and what a comparison of two may take. */
function attemptsToFinish(comparison: Comparison | Race): { ran: number; wanted: number } {
  const { repeats } = comparison.design;
  if (isRace(comparison)) {
    const { arms, cases } = comparison;
    const rounds = repeats === null ? arms.length + 2 * MAX_ROUNDS : arms.length * repeats;
    return { ran: attemptsIn(comparison), wanted: rounds * cases.length };
  }
  const { cases } = comparison;
  const ran = cases.reduce((sum, { base, variant }) => sum + base.length + variant.length, 0);
  const allCases = suitesAfter(comparison).reduce((sum, suite) => sum + suite.cases, cases.length);
  return { ran, wanted: 2 * allCases * (repeats ?? MAX_ROUNDS) };
}

export function mismatch(id: string, cause: string): StillpassError {
  const message = `The comparison ${id} cannot go on: ${cause}.`;
  const hint = "Resume it as it began, or start a new one.";
  return new StillpassError(EXIT.conflict, { code: "compare.resume-mismatch", message, hint });
}
