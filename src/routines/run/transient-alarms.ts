/**
 * A second run that follows at once shares its night with the first: a slow provider, a bad hour. So once a suite has
 * shown that trouble comes and goes by itself, such trouble must last into the routine's next run to be a finding.
 */
import { DAY_MS } from "../../base/clock.js";
import type { Checked } from "../findings/detector-readings.js";
import { setupOf } from "../history/pooled-baseline.js";
import type { Symptom } from "../history/series.js";
import type { SuiteState } from "../history/suite-state.js";
import type { RoutineSuite } from "./environment.js";

const REMEMBERED_MS = 180 * DAY_MS;
/** A drop of this many times `maxDropPoints` is too grave to wait. */
const GRAVE = 4;

export function circumstancesOf(suite: RoutineSuite, ...models: string[][]): string {
  return [setupOf(suite, ...models), suite.version.git?.commit].join() + (suite.version.edits ?? "");
}

/** Whether what a second run has confirmed may be no more than the night. */
export function mayBeTransient(
  { alarm, passedAt }: SuiteState,
  { run, assessment: { report, settings } }: Checked,
  confirmed: Symptom[],
): boolean {
  const points = -100 * (report.change?.estimate ?? 0);
  const isGrave = report.why === "case-broke" || points > GRAVE * settings.maxDropPoints;
  // A person or a canary that asked for the run wants its answer now.
  if (run.trigger !== "schedule" || !alarm?.unexplained || alarm.held || isGrave) return false;
  return confirmed.every((symptom) => run.startedAt - (passedAt?.[symptom] ?? -Infinity) < REMEMBERED_MS);
}

/** @param ended The symptoms that two runs had agreed on, and that are gone unexplained. */
export function withTransient({ passedAt }: SuiteState, ended: Symptom[], at: number): SuiteState["passedAt"] {
  return { ...passedAt, ...Object.fromEntries(ended.map((symptom) => [symptom, at])) };
}
