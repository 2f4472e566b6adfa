/** The scores and metrics of attempts, by the names under which they are shown and gated. */
import type { CheckResult } from "../checks/types.js";
import { byMeasure, countedSamples, MEASURE_KINDS, type MeanSummary, meanInterval } from "../stats/means.js";
import type { Measured, Outcome } from "../stats/types.js";
import type { Summary } from "./format.js";

type CaseChecks = { name: string; checks?: readonly { name: string }[] };

/** A check may name its metrics after its data. The summary keeps those that most attempts report. */
const MAX_SUMMARY_METRICS = 100;

/** A score has its check's name. One of a judge's several scales, and a metric, add their own after a dot. */
export function measuresOf(checks: readonly CheckResult[]): Measured {
  const scores: [string, number | null][] = [];
  const metrics: [string, number][] = [];
  for (const check of checks) {
    if (check.score !== undefined) scores.push([check.name, check.score]);
    for (const [key, score] of Object.entries(check.scores ?? {})) scores.push([`${check.name}.${key}`, score]);
    // The metrics of these two are Stillpass's own notes, and not something that the user measures.
    if (check.judge || check.name === "metamorphic") continue;
    for (const [key, value] of Object.entries(check.metrics ?? {}))
      if (typeof value !== "string") metrics.push([`${check.name}.${key}`, Number(value)]);
  }
  const measured: Measured = {};
  if (scores.length > 0) measured.scores = Object.fromEntries(scores);
  if (metrics.length > 0) measured.metrics = Object.fromEntries(metrics);
  return measured;
}

export function summariseMeasures(
  cases: readonly CaseChecks[],
  attempts: readonly (readonly Outcome[])[],
  mask = (text: string): string => text,
): Pick<Summary, "scores" | "metrics"> {
  const samples = attempts.map(countedSamples);
  const due = attemptsByCheck(cases, attempts);
  const summary: Pick<Summary, "scores" | "metrics"> = {};
  for (const kind of MEASURE_KINDS) {
    let means = Array.from(byMeasure(samples, kind), ([name, rows]): [string, MeanSummary] => {
      const known = rows.reduce((sum, { length }) => sum + length, 0);
      return [mask(name), { mean: meanInterval(rows, kind), known, unknown: Math.max(0, due(name) - known) }];
    });
    if (kind === "metrics") means = means.sort(([, a], [, b]) => b.known - a.known).slice(0, MAX_SUMMARY_METRICS);
    if (means.length > 0) summary[kind] = Object.fromEntries(means);
  }
  return summary;
}

/** Returns how many attempts should have given a measure: those of the cases that have its check, or else all. */
function attemptsByCheck(
  cases: readonly CaseChecks[],
  attempts: readonly (readonly Outcome[])[],
): (measure: string) => number {
  const ofOwnCheck = new Map<string, number>();
  let all = 0;
  for (const [index, { checks = [] }] of cases.entries()) {
    const count = attempts[index]?.filter(({ followUp }) => !followUp).length ?? 0;
    all += count;
    for (const { name } of checks) ofOwnCheck.set(name, (ofOwnCheck.get(name) ?? 0) + count);
  }
  const due = (name: string): number =>
    ofOwnCheck.get(name) ?? (name.includes(".") ? due(name.slice(0, name.lastIndexOf("."))) : all);
  return due;
}
