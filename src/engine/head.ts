/** All that an artifact says beside its cases. */
import { relative, sep } from "node:path";
import { identityOf } from "../artifact/case-parts.js";
import { ARTIFACT_KIND, ARTIFACT_VERSION, type RunHead } from "../artifact/format.js";
import type { Results } from "../artifact/results.js";
import { SYSTEM_CLOCK } from "../base/clock.js";
import type { Fault } from "../base/errors.js";
import { ownVersion } from "../base/package.js";
import type { Baseline } from "../gate/baseline.js";
import { shadowScope } from "../loader/shadow.js";
import { chaosOf } from "../run/options.js";
import type { OpenRun, SuiteRun } from "./arm.js";

export function headOf(
  { suite, root, selection, baseline, comparison, clock = SYSTEM_CLOCK }: SuiteRun,
  { header, journal, results }: Pick<OpenRun, "header" | "journal" | "results">,
  repeats: number,
  stoppedBy: Fault | undefined,
): RunHead {
  const { spec } = suite;
  const { settings } = spec;
  const chaos = chaosOf(selection);
  const shadowed = shadowScope(spec, selection);
  const summary = results.summary(repeats);
  const now = clock.now();
  const { resumedMs } = journal;
  return {
    kind: ARTIFACT_KIND,
    version: ARTIFACT_VERSION,
    id: header.id,
    suite: spec.name,
    description: spec.description,
    file: relative(root, spec.file).replaceAll(sep, "/"),
    repeats,
    status: statusOf(stoppedBy),
    stoppedBy,
    startedAt: header.startedAt,
    endedAt: new Date(now).toISOString(),
    pausedMs: resumedMs === undefined ? undefined : Math.max(0, now - Date.parse(header.startedAt) - resumedMs),
    stillpassVersion: ownVersion(),
    configHash: suite.configHash,
    gradingVersion: header.gradingVersion,
    checkCodeHash: header.checkCodeHash,
    environment: settings.environment,
    profile: selection.profile,
    filter: selection.cases || selection.tags ? { cases: selection.cases, tags: selection.tags } : undefined,
    models: [...results.models].sort(),
    scripted: suite.scripted.length > 0 ? suite.scripted : undefined,
    replayed: selection.replay ? true : undefined,
    chaos: chaos && {
      ...chaos,
      calls: summary.modelCalls,
      injected: results.injected,
      failOnlyUnderChaos: baseline && failOnlyUnderChaos(results, baseline),
    },
    shadow: shadowed && {
      cases: shadowed,
      stubbed: Object.fromEntries([...results.stubbed].sort()),
      allowUnobserved: selection.allowUnobserved || undefined,
    },
    metamorphic: selection.metamorphic || undefined,
    routine: header.routine,
    comparison,
    checks: spec.checks.map((check) => identityOf(check, suite.masker)),
    cascade: settings.cascade,
    concurrency: settings.concurrency,
    threshold: settings.threshold,
    regression: settings.regression,
    summary: selection.replay ? { ...summary, spentUsd: 0 } : summary,
  };
}

export function statusOf(stoppedBy: Fault | undefined): RunHead["status"] {
  return stoppedBy === undefined ? "complete" : stoppedBy.code.startsWith("budget.") ? "budget" : "interrupted";
}

/** A run that scores another again tells of that one's agent, and of today's checks and their cost. */
export function scoredHead(own: RunHead, source: RunHead, madeCalls: boolean): RunHead {
  const { id, startedAt, endedAt, stillpassVersion, checks, cascade, threshold, regression, summary } = own;
  const { baseline, pausedMs: _, ...rest } = source;
  return {
    ...rest,
    ...{ id, startedAt, endedAt, stillpassVersion, checks, cascade, threshold, regression },
    ...(own.stoppedBy && { status: own.status, stoppedBy: own.stoppedBy }),
    gradingVersion: own.gradingVersion,
    checkCodeHash: own.checkCodeHash,
    scoredFrom: source.id,
    gatedBy: baseline?.rule ?? source.gatedBy,
    summary: madeCalls ? summary : { ...summary, spentUsd: 0 },
  };
}

function failOnlyUnderChaos({ cases, attempts }: Results, baseline: Baseline): string[] {
  const reliable = new Set(
    baseline.cases
      .filter(({ passed, scored }) => scored > 0 && passed === scored)
      .map(({ name, inputHash }) => name + inputHash),
  );
  return cases
    .filter(({ name, inputHash }, index) => {
      const failures = attempts[index]?.filter(({ status }) => status === "failed") ?? [];
      return reliable.has(name + inputHash) && failures.length > 0 && failures.every(({ disturbed }) => disturbed);
    })
    .map(({ name }) => name);
}
