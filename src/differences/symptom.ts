/** What a gate found worse, as a figure of each attempt. */
import { type Attempt, type BaselineReport, type CaseResult, outcomeOf } from "../artifact/index.js";
import { mean } from "../stats/reliability.js";
import type { Outcome } from "../stats/types.js";

export interface Symptom {
  /** Such as "the score tone". Missing when attempts fail. */
  measure?: string;
  /** Higher is better. `undefined` when it is unknown. */
  valueOf(outcome: Outcome): number | undefined;
  /** Whether the case is one of those that made the gate red. */
  concerns(result: CaseResult): boolean;
}

const FAILURES: Symptom = {
  concerns: () => true,
  valueOf: ({ status }) => (status === "unscored" ? undefined : Number(status === "passed")),
};

export function symptomOf(report: BaselineReport | undefined): Symptom {
  if (!report || report.verdict === "regressed") return FAILURES;
  const lower =
    (key: "usd" | "seconds"): Symptom["valueOf"] =>
    (outcome) =>
      outcome.status === "unscored" || outcome[key] === null ? undefined : -outcome[key];
  if (report.cost.status === "broken") return { ...FAILURES, measure: "the cost", valueOf: lower("usd") };
  return report.latency.status === "broken"
    ? { ...FAILURES, measure: "the time", valueOf: lower("seconds") }
    : FAILURES;
}

/** How one case did on both sides. */
export interface CaseChange {
  /** The change of its mean, where less is worse. */
  change: number;
  /** Halfway between the two means. An attempt above it is good. */
  middle: number;
}

export function changeIn(
  symptom: Symptom,
  before: readonly Attempt[],
  now: readonly Attempt[],
): CaseChange | undefined {
  const [then, current] = [before, now].map((attempts) =>
    mean(attempts.flatMap((one) => symptom.valueOf(outcomeOf(one)) ?? [])),
  );
  if (typeof then !== "number" || typeof current !== "number") return undefined;
  return { change: current - then, middle: symptom.measure === undefined ? 0.5 : (then + current) / 2 };
}

/** `undefined` when the attempt does not show it. */
export function isGood(
  symptom: Symptom,
  outcome: Outcome,
  { middle }: Pick<CaseChange, "middle">,
): boolean | undefined {
  const value = symptom.valueOf(outcome);
  return value === undefined ? undefined : value > middle;
}
