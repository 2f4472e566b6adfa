import { isFlaky, missingRepeats, requestsFor, tallyOf } from "../cases.js";
import type { CaseDecision, GateMethod, PairedCase } from "../types.js";

function statusOf({ baseline, attempts }: PairedCase): CaseDecision["status"] {
  const now = tallyOf(attempts);
  if (baseline.scored === 0 || now.scored === 0) return "unscored";
  if (isFlaky(baseline)) return "flaky";
  if (baseline.passed === 0) return now.passed > 0 ? "improved" : "unchanged";
  return now.passed < now.scored ? "regressed" : "unchanged";
}

/** A case that passed every attempt before, and does not now, is a regression. */
export const strict: GateMethod = {
  looksFactor: 1,
  fewestCases: 1,
  next: (cases, { repeats }) => requestsFor(cases, ({ attempts }) => missingRepeats(attempts, repeats)),
  find(paired) {
    const cases = paired.map(statusOf);
    if (cases.includes("regressed")) return { verdict: "regressed", why: "case-broke", cases };
    if (cases.includes("improved")) return { verdict: "improved", why: "case-fixed", cases };
    return { verdict: "unchanged", why: "no-drop-found", cases };
  },
};
