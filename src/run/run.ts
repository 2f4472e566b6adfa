import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Problem, RunSelection, StoredRun } from "../artifact/index.js";
import { exitOf, newRunId, problemsOf, warningsOf, withResumeCommand } from "../artifact/index.js";
import { EXIT, INTERRUPTED, StillpassError, usageError } from "../base/errors.js";
import type { ConnectFleet, Fleet } from "../engine/index.js";
import { gradedWithVariants, runExperiment } from "../engine/index.js";
import { Budget } from "../gateway/index.js";
import { bypassesGateway } from "../host/index.js";
import type { LoadedSuite } from "../loader/index.js";
import {
  caseFilter,
  checkFilter,
  loadWithPrivateCases,
  refuseUnobserved,
  releaseHosts,
  Workspace,
} from "../loader/index.js";
import { findConfig, findRoot } from "../suite/files/project.js";
import type { ConfigSpec } from "../suite/manifest.js";
import type { RunOutcome } from "./options.js";
import { checkSelection, type RunOptions, selectionOf } from "./options.js";
import { outputPaths, writeReport } from "./report-paths.js";
import { checkResumable, findResumption, type Resumption } from "./resume.js";
import { ruleFor } from "./rule-for.js";

/** Runs suites one after another. Everything is loaded and validated before anything is spent. */
export async function run(
  given: RunOptions = {},
  joinFleet?: ConnectFleet,
  onConfig?: (config: ConfigSpec) => void,
): Promise<RunOutcome> {
  const cwd = resolve(given.cwd ?? ".");
  const asked = selectionOf(given, cwd);
  const resumption = given.resume === undefined ? undefined : await findResumption(findRoot(cwd), given.resume, asked);
  const selection = resumption?.selection ?? asked;
  checkSelection(selection);

  const workspace = await Workspace.open(given, selection.replay !== undefined);
  try {
    const fleet =
      (selection.record ?? selection.replay) ? undefined : await joinFleet?.(workspace, findRoot(cwd), selection);
    const partial = (resumption ?? selection.cases ?? selection.tags) !== undefined;
    const budget = new Budget(selection.budget);
    const loading = loadWithPrivateCases(workspace, cwd, selection.suites ?? [], {
      ...selection,
      partial,
      mayCall: true,
      importBudget: budget,
    });
    const suites = narrow(await unlessAborted(loading, given.signal), selection);
    checkRecordFolder(selection.record, suites);
    onConfig?.(await workspace.config(findConfig(findRoot(cwd))));
    return await runAll(suites, { ...given, ...selection, cwd }, selection, { workspace, fleet, resumption, budget });
  } finally {
    workspace.close();
  }
}

export async function runAll(
  suites: LoadedSuite[],
  options: RunOptions & { cwd: string },
  selection: RunSelection,
  {
    workspace,
    fleet,
    resumption,
    budget = new Budget(selection.budget),
  }: { workspace: Workspace; fleet?: Fleet; resumption?: Resumption; budget?: Budget },
): Promise<RunOutcome> {
  const root = findRoot(options.cwd);
  const names = suites.map(({ spec }) => spec.name);
  const { baseline: reference, report } = selection;
  const { baselines = [], missing = [] } =
    reference === undefined
      ? {}
      : await (await import("../gate/index.js")).baselinesForRun(reference, suites, options, workspace);
  const reused = selection.reuse
    ? await (await import("../gate/index.js")).runsToReuse(selection.reuse, names, options.cwd, workspace)
    : [];
  const reportOf = report === undefined ? undefined : outputPaths("--report", report, names, ".json");
  if (baselines.some((baseline) => baseline && baseline.path === reportOf?.(baseline.head.suite))) {
    throw usageError(
      "usage.option-value",
      "--report would overwrite the baseline with a gate's run, which cannot be one.",
      { hint: "Report elsewhere." },
    );
  }
  options.onLoaded?.(names);

  const context = { root, workspace, fleet, budget, signal: options.signal, listener: options };
  const share = 1 / baselines.filter(Boolean).length;
  budget.spentUsd += resumption?.spentUsd ?? 0;
  const runs: StoredRun[] = [];
  const created: string[] = [];
  const stops: Problem[] = [];
  let group = resumption?.group;
  const newHeader = (id = newRunId(new Date())): { id: string; group: string } => {
    group ??= id;
    return { id, group };
  };
  const warnOfSuitesLeft = (from: number): void => {
    if (from < names.length)
      workspace.warn({
        code: "run.suites-left",
        message: `These suites did not run: ${names.slice(from).join(", ")}.`,
      });
  };
  for (const [index, suite] of suites.entries()) {
    const { name } = suite.spec;
    const earlier = resumption?.headers.get(name);
    const found = baselines[index];
    const { baseline, stoppedBy } = found
      ? await (await import("./score.js")).rescoredBaseline(found, suite, context, earlier?.baselineId, newHeader)
      : {};
    if (stoppedBy) {
      const exit = stoppedBy.code === INTERRUPTED.code ? EXIT.interrupted : EXIT.noAnswer;
      if (runs.length === 0) throw new StillpassError(exit, stoppedBy);
      stops.push({ ...stoppedBy, exit, suite: name });
      warnOfSuitesLeft(index);
      break;
    }
    if (earlier) await checkResumable(earlier, suite, baseline?.head.id, context);
    const next = suites[index + 1];
    if (next && !fleet && next.spec.settings.isolation !== "process") next.launcher.warmUp();
    const header = { ...newHeader(earlier?.id), baselineId: baseline?.head.id };
    const { id } = header;
    const { rule, intercept } = await ruleFor(
      suite,
      selection,
      { baseline, reused: reused[index], seed: id, share },
      workspace,
    );
    const [ran] = await runExperiment({
      ...context,
      arms: [{ suite, selection, header, resume: earlier, intercept }],
      rule,
    }).catch((thrown) => Promise.reject(withResumeHint(thrown, id)));
    const stored = baseline
      ? (await import("../differences/index.js")).storeExplanation(baseline.stored, ran, suite.masker)
      : ran;
    runs.push(stored);
    options.onEnd?.(stored);
    if (reportOf) created.push(...(await writeReport(stored, reportOf(name), workspace)));
    for (const warning of warningsOf(stored.head)) workspace.warn(warning);
    if (!stored.head.stoppedBy) continue;
    warnOfSuitesLeft(index + 1);
    break;
  }
  const problems = [...runs.flatMap(({ head }) => problemsOf(head)), ...stops, ...missing];
  const whyBudgetUsd = selection.why ? (budget.limitUsd ?? 0) - budget.spentUsd : undefined;
  return { runs, problems, exitCode: exitOf(problems), created, whyBudgetUsd, warnings: workspace.warnings };
}

/** A run that a full disk stopped can be resumed. */
function withResumeHint(thrown: unknown, id: string): unknown {
  const [fault] = StillpassError.is(thrown) ? thrown.faults : [];
  return fault?.code === "file.unwritable"
    ? new StillpassError(EXIT.usage, { ...fault, hint: withResumeCommand(fault.hint, id) })
    : thrown;
}

/** Keeps the chosen cases, and lays the command's settings over each suite's. */
export function narrow(suites: LoadedSuite[], selection: RunSelection): LoadedSuite[] {
  checkFilter(
    selection,
    suites.flatMap(({ spec }) => spec.cases),
  );
  return suites.flatMap((suite) => {
    const { settings } = suite.spec;
    const chosen = suite.spec.cases.filter(caseFilter(selection));
    const { repeats = suite.cassettes?.repeatsOf(chosen) ?? settings.repeats, concurrency = settings.concurrency } =
      selection;
    const cases = selection.metamorphic ? chosen.map(gradedWithVariants) : chosen;
    if (cases.length === 0) {
      releaseHosts(suite);
      return [];
    }
    checkObservable(suite, selection);
    refuseUnobserved({ ...suite.spec, cases }, selection);
    return {
      ...suite,
      plainCases: chosen,
      spec: { ...suite.spec, cases, settings: { ...settings, repeats, concurrency } },
    };
  });
}

/** In `run --record refunds`, the suite's name is taken for the folder, and every suite would be run and paid for. */
function checkRecordFolder(folder: RunSelection["record"], suites: LoadedSuite[]): void {
  if (typeof folder !== "string") return;
  const name = basename(folder);
  const isSuite = existsSync(folder)
    ? statSync(folder).isFile()
    : suites.length > 1 && suites.some(({ spec }) => spec.name === name);
  if (!isSuite) return;
  const hint = "Name suites before --record, which may be followed by a folder for the cassettes.";
  throw usageError("usage.option-value", `--record was given "${name}", which is no folder.`, { hint });
}

function checkObservable({ spec: { agent, name } }: LoadedSuite, selection: RunSelection): void {
  const option = (["budget", "record", "replay", "chaos"] as const).find((key) => selection[key] !== undefined);
  if (!option || !bypassesGateway(agent)) return;
  const message = `--${option} cannot work for "${name}": its agent's model calls do not pass the gateway.`;
  throw usageError(`${option}.unobserved`, message, {
    hint: option === "budget" ? "Limit the run with --repeats, --case or --tag." : undefined,
  });
}

export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new StillpassError(EXIT.interrupted, INTERRUPTED));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
