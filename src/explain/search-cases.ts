import { isLost, type StoredRun } from "../artifact/index.js";
import { NO_ATTEMPTS } from "../stats/search/evidence.js";
import type { CaseSpec } from "../suite/manifest.js";
import type { SearchPlan } from "./search-plan.js";

/** What a red gate knows of these cases. Of one that has changed since, or that it could not compare, it knows nothing. */
export function knownCases(cases: readonly CaseSpec[], gate: StoredRun | undefined): SearchPlan<unknown>["cases"] {
  const identityOf = (one: Pick<CaseSpec, "name" | "inputHash" | "gradingHash">): string =>
    JSON.stringify([one.name, one.inputHash, one.gradingHash]);
  const gated = new Set(Array.from(gate?.cases() ?? [], identityOf));
  const compared = new Map(gate?.head.baseline?.cases.filter((one) => !isLost(one)).map((one) => [one.name, one]));
  return cases.map((one) => {
    const { before = NO_ATTEMPTS, now = NO_ATTEMPTS } = (gated.has(identityOf(one)) && compared.get(one.name)) || {};
    return { name: one.name, good: before, bad: now };
  });
}
