import { isFlaky, isReliable, isScored, tallyOf, withUnscoredFailed } from "../cases.js";
import type { CaseDecision, GateMethod, GateSettings, PairedCase, VerdictReason } from "../types.js";
import { guardrail, isInDoubt } from "./guardrails.js";
import { type InterimAnalysis, look, requestsOfRound, roundOf } from "./rounds.js";
import { brokenCases, followUps, isAbandoned } from "./streaks.js";

/** Further rounds add little against the baseline's own noise. */
const GUARDRAIL_ROUNDS = 3;

const WHY: Record<InterimAnalysis["verdict"], VerdictReason> = {
  regressed: "pass-rate-fell",
  improved: "pass-rate-rose",
  borderline: "drop-uncertain",
  unchanged: "no-drop-found",
};

/**
 * Names a case that no streak proved broken. This decides nothing: it says where to look.
 * @param steady No case varied on the baseline, so that a single attempt tells.
 */
function statusOf(
  { baseline, attempts }: PairedCase,
  suite: InterimAnalysis["verdict"],
  steady: boolean,
): CaseDecision["status"] {
  const { passed, scored } = tallyOf(attempts, isScored);
  if (baseline.scored === 0 || scored === 0) return "unscored";
  const failed = scored - passed;
  const telling = steady || scored > 1;
  if (baseline.passed === 0) return failed === 0 && (telling || suite === "improved") ? "improved" : "unchanged";
  if (isReliable(baseline)) {
    if (suite === "regressed" && passed === 0 && telling) return "regressed";
    const suiteFell = suite === "regressed" || suite === "borderline";
    if (failed >= (suiteFell ? 1 : 5) * passed) return "suspect";
  }
  return isFlaky(baseline) ? "flaky" : "unchanged";
}

/** A first round bears all of a run's warming up, which the baseline spread over its repeats. Slowness must outlast it. */
function guardrailsNeedMore(cases: readonly PairedCase[], settings: GateSettings): boolean {
  return (
    isInDoubt(cases, "usd", settings) ||
    isInDoubt(cases, "seconds", settings) ||
    guardrail(cases, "seconds", settings).status === "broken"
  );
}

/** Rounds of every case decide the pass rate. Follow-ups decide the reliable cases that have not passed. */
export const sequential: GateMethod = {
  looksFactor: 3,
  fewestCases: 3,
  next(cases, settings) {
    const round = roundOf(cases);
    const missing = requestsOfRound(cases, round);
    if (missing.length > 0) return missing;
    const { verdict, goOn } = look(cases, settings);
    if (verdict === "regressed") return [];
    // An unscored attempt must not end the rounds sooner than a failure would.
    const worst = withUnscoredFailed(cases);
    const another =
      goOn ||
      (worst !== null && look(worst, settings).goOn) ||
      (round < GUARDRAIL_ROUNDS && guardrailsNeedMore(cases, settings));
    // A second round settles most doubts. After it, a broken case is cheaper to prove by follow-ups than by more
    // rounds.
    if (another && round === 1) return requestsOfRound(cases, 2);
    const alone = followUps(cases, settings);
    if (alone.length > 0 || !another || brokenCases(cases, settings).includes(true)) return alone;
    return requestsOfRound(cases, round + 1);
  },
  find(paired, settings) {
    const { verdict } = look(paired, settings);
    const provedBroken = brokenCases(paired, settings);
    const steady = paired.every(({ baseline }) => baseline.scored !== 1 && !isFlaky(baseline));
    const cases = paired.map((one, index) => (provedBroken[index] ? "regressed" : statusOf(one, verdict, steady)));
    if (verdict !== "regressed") {
      if (cases.includes("regressed")) return { verdict: "regressed", why: "case-broke", cases };
      if (paired.some(isAbandoned)) return { verdict: "inconclusive", why: "reliable-case-unscored", cases };
    }
    return { verdict, why: WHY[verdict], cases };
  },
};
