import { isReliable, isScored, pairsOf, withUnscoredFailed } from "../cases.js";
import type {
  AttemptRequest,
  GateDecision,
  GateFinding,
  GateMethod,
  GateSettings,
  Guardrail,
  PairedCase,
  RuleName,
  Verdict,
} from "../types.js";
import { changeInterval } from "./change.js";
import { consistencyOf, type GuardrailMeasure, guardrail } from "./guardrails.js";
import { paired } from "./paired.js";
import { sequential } from "./sequential.js";
import { attemptsToSettle } from "./streaks.js";
import { strict } from "./strict.js";

const RULES: Record<RuleName, GateMethod> = { sequential, paired, strict };
const MAX_UNSCORED_SHARE = 0.1;
export const BEST_FIRST: Verdict[] = ["improved", "unchanged", "borderline", "too-few", "inconclusive", "regressed"];

/** The attempts to run side by side before asking again. None means that it is time to `decide`. */
export function nextAttempts(cases: readonly PairedCase[], settings: GateSettings): AttemptRequest[] {
  return RULES[settings.rule].next(cases, settings);
}

/** The rule's finding, made no greener than it would be had the unscored attempts failed. */
export function findingOf(cases: readonly PairedCase[], settings: GateSettings): GateFinding {
  const rule = RULES[settings.rule];
  const found = rule.find(cases, settings);
  if (found.verdict === "regressed") return found;
  const inconclusive = (why: GateFinding["why"]): GateFinding => ({ ...found, verdict: "inconclusive", why });

  const worstCase = withUnscoredFailed(cases);
  if (worstCase) {
    const attempts = cases.flatMap((one) => one.attempts);
    const unscored = attempts.filter((attempt) => !isScored(attempt)).length;
    if (unscored > MAX_UNSCORED_SHARE * attempts.length) return inconclusive("too-many-unscored");
  }
  if (cases.some(({ baseline, attempts }) => isReliable(baseline) && !attempts.some(isScored))) {
    return inconclusive("reliable-case-unscored");
  }
  if (found.cases.filter((status) => status !== "unscored").length < rule.fewestCases) {
    return { ...found, verdict: "too-few", why: "too-few-cases" };
  }
  const worst = worstCase ? rule.find(worstCase, settings) : found;
  if (worst.verdict === "regressed") return inconclusive("unscored-could-hide-drop");
  const greener = BEST_FIRST.indexOf(found.verdict) < BEST_FIRST.indexOf(worst.verdict);
  return greener ? { ...worst, cases: found.cases } : found;
}

/**
 * Decides on the attempts as they are: a gate's own, or those of any stored run.
 * @param cutShort The run ended early, by its budget or an interruption. It is then inconclusive unless already decided.
 */
export function decide(cases: readonly PairedCase[], settings: GateSettings, cutShort = false): GateDecision {
  const rule = RULES[settings.rule];
  const unfinished = cutShort && rule.next(cases, settings).length > 0;
  const found = findingOf(cases, settings);
  // No further attempt clears a broken case.
  const { verdict, why }: Omit<GateFinding, "cases"> =
    unfinished && found.why !== "case-broke" ? { verdict: "inconclusive", why: "cut-short" } : found;

  const pairs = pairsOf(cases);
  const change = pairs.length > 0 ? changeInterval(pairs, (1 - settings.confidence) / 2 / rule.looksFactor) : null;
  // The rule's test is sharper than the interval, which keeps to the side of zero that the test has shown.
  if (change && why === "pass-rate-fell" && change.estimate < 0) change.high = Math.min(change.high, 0);
  if (change && why === "pass-rate-rose" && change.estimate > 0) change.low = Math.max(change.low, 0);

  const guard = (measure: GuardrailMeasure): Guardrail => {
    const whole = guardrail(cases, measure, settings);
    if (unfinished) return { ...whole, status: "unknown" };
    if (!rule.runs || whole.status === "unknown") return whole;
    const confirmed = rule.runs(cases, settings).every((run) => guardrail(run, measure, settings).status === "broken");
    return { ...whole, status: confirmed ? "broken" : "held" };
  };
  const settle = attemptsToSettle(cases, settings);
  const attempts = { spent: 0, followUps: 0, fixed: cases.length * settings.repeats };
  for (const one of cases) {
    attempts.spent += one.attempts.length;
    for (const { followUp } of one.attempts) attempts.followUps += Number(followUp);
  }
  return {
    rule: settings.rule,
    verdict,
    why,
    change,
    unseenDrop: change && verdict === "unchanged" ? Math.max(0, -change.low) : null,
    cases: found.cases.map((status, index) =>
      status === "suspect" ? { status, settledBy: settle((cases[index] as PairedCase).baseline) } : { status },
    ),
    cost: guard("usd"),
    latency: guard("seconds"),
    consistency: consistencyOf(pairs, settings),
    attempts,
  };
}
