/** Runs one loaded suite, from its journal to its artifact. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { caseParts } from "../artifact/case-parts.js";
import { GRADING_VERSION, type RunHead, type StoredRun } from "../artifact/format.js";
import { JOURNAL_KIND, JOURNAL_VERSION, Journal, type JournalHeader } from "../artifact/journal.js";
import { withWayOn } from "../artifact/problems.js";
import { Results } from "../artifact/results.js";
import { ARTIFACT_FILE, makeRunFolder, newRunId, runFolder } from "../artifact/run-folders.js";
import { writeArtifact } from "../artifact/write.js";
import { type Clock, SYSTEM_CLOCK } from "../base/clock.js";
import { EXIT, type Fault, StillpassError } from "../base/errors.js";
import { type Baseline, comparableWith } from "../gate/baseline.js";
import type { Gate } from "../gate/gate.js";
import type { Budget } from "../gateway/budget.js";
import { variablesInUse } from "../loader/environment.js";
import type { LoadedSuite } from "../loader/load-suite.js";
import { provenanceOf } from "../loader/provenance.js";
import { agentChange, saveAgentVersion } from "../loader/sources/agent-version.js";
import { checkCodeHashOf } from "../loader/sources/check-code.js";
import type { Workspace } from "../loader/workspace.js";
import { kindOf, type RunOptions, type RunSelection } from "../run/options.js";
import type { Scoring } from "../run/scoring.js";
import { runAttempts } from "./experiment.js";
import type { Derivation } from "./fleet.js";
import { headOf, scoredHead } from "./head.js";
import { fixedRepeats } from "./rule.js";

export interface SuiteRun {
  suite: LoadedSuite;
  root: string;
  options: RunOptions;
  selection: RunSelection;
  workspace: Workspace;
  budget: Budget;
  baseline: Baseline | undefined;
  /** This suite's part of the gate's allowance for false alarms. */
  share: number;
  /** Missing for the first suite of a command. */
  group: string | undefined;
  /** The journal to go on with. */
  earlier: JournalHeader | undefined;
  /** Stored attempts take the place of the agent. */
  scoring?: Scoring;
  /** The new run's id, where it must be known before the run begins. */
  id?: string;
  /** Chooses the attempts and decides on them, in place of a gate made from `baseline`. */
  gate?: Pick<Gate, "rule" | "repeatsOf" | "decide">;
  routine?: string;
  comparison?: RunHead["comparison"];
  clock?: Clock;
  /** How the suite came from the project's own, for a worker to load it likewise. */
  derived?: Derivation;
}

export interface OpenRun {
  run: SuiteRun;
  header: JournalHeader;
  journal: Journal;
  results: Results;
  provenance: ReturnType<typeof provenanceOf>;
  endAgentVersion: Awaited<ReturnType<typeof saveAgentVersion>> | undefined;
}

export async function runSuite(run: SuiteRun): Promise<StoredRun> {
  const { suite, baseline, scoring, selection } = run;
  const { spec } = suite;
  const open = await openRun(run);
  try {
    const { header, results } = open;
    const gate = run.gate ?? (baseline && (await gateOf(baseline, run, header.id)));
    const resumed = results.counts.passed + results.counts.failed;
    run.options.onStart?.({ id: header.id, suite: spec.name, cases: spec.cases.length, resumed });
    const rule = scoring?.rule ?? gate?.rule ?? fixedRepeats(spec.settings.repeats);
    suite.shelf?.expect(spec.cases, spec.settings.repeats, variablesInUse(suite.upstreams, suite.env));
    const stoppedBy = await runAttempts([open], () => rule(results));
    if (!stoppedBy) suite.shelf?.tidy(!selection.cases && !selection.tags);

    const repeats = scoring?.source.repeats ?? gate?.repeatsOf(results.attempts) ?? spec.settings.repeats;
    return await finishRun(open, repeats, stoppedBy, {
      baseline: gate?.decide(results.attempts, stoppedBy !== undefined),
    });
  } catch (thrown) {
    const [fault] = StillpassError.is(thrown) && !scoring ? thrown.faults : [];
    if (fault?.code !== "file.unwritable") throw thrown;
    throw new StillpassError(EXIT.usage, { ...fault, hint: withWayOn(fault.hint, open.header.id) });
  } finally {
    open.journal.close();
  }
}

/** Begins its journal, or takes the earlier one up. The caller closes it. */
export async function openRun(run: SuiteRun): Promise<OpenRun> {
  const { spec, masker, folder } = run.suite;
  const checkCodeHash = await checkCodeHashOf(run.suite, run.workspace);
  const header = run.earlier ? await checkedAgainst(run.earlier, run, checkCodeHash) : newHeader(run, checkCodeHash);
  const own = makeRunFolder(run.root, header.id);
  let journal: Journal | undefined;
  try {
    journal = new Journal(own);
    const results = new Results(spec.cases, journal, masker);
    if (run.earlier) await results.resume(({ repeat }) => isOpenEnded(run) || repeat <= spec.settings.repeats);
    else journal.begin(header);
    const isResumable = !run.earlier && !run.scoring && !run.derived;
    const provenance = provenanceOf(folder);
    const endAgentVersion = isResumable ? await saveAgentVersion(own, run.suite) : undefined;
    return { run, header, journal, results, provenance, endAgentVersion };
  } catch (thrown) {
    journal?.close();
    // Without its header, it would stand in for the last run, and could not be resumed.
    if (journal && !run.earlier) rmSync(own, { recursive: true, force: true });
    throw thrown;
  }
}

/** Writes the artifact. `more` is laid over its head. */
export async function finishRun(
  { run, header, journal, results, provenance, endAgentVersion }: OpenRun,
  repeats: number,
  stoppedBy: Fault | undefined,
  more: Partial<RunHead>,
): Promise<StoredRun> {
  const { suite, scoring } = run;
  journal.flush();
  await endAgentVersion?.(stoppedBy !== undefined || results.counts.unscored > 0 || run.budget.limitUsd !== undefined);
  const own = { ...headOf(run, { header, journal, results }, repeats, stoppedBy), ...(await provenance) };
  const head = { ...(scoring ? scoredHead(own, scoring.source, results.charges > 0) : own), ...more };
  const path = join(runFolder(run.root, header.id), ARTIFACT_FILE);
  const stored = writeArtifact(path, head, caseParts(results, journal, suite.masker));
  journal.dropAttempts(results.attempts.flat().map(({ range }) => range));
  return stored;
}

/** Its rule decides how many attempts it makes. */
function isOpenEnded({ baseline, gate, comparison }: SuiteRun): boolean {
  return (baseline ?? gate ?? comparison) !== undefined;
}

function newHeader(run: SuiteRun, checkCodeHash: string | undefined): JournalHeader {
  const { suite, group, selection, baseline, scoring, comparison, clock = SYSTEM_CLOCK } = run;
  const now = new Date(clock.now());
  const id = run.id ?? newRunId(now);
  return {
    kind: JOURNAL_KIND,
    version: JOURNAL_VERSION,
    id,
    group: group ?? id,
    suite: suite.spec.name,
    startedAt: now.toISOString(),
    configHash: suite.configHash,
    gradingVersion: GRADING_VERSION,
    checkCodeHash,
    planned: isOpenEnded(run) || scoring ? undefined : suite.spec.cases.length * suite.spec.settings.repeats,
    options: selection,
    baselineId: baseline?.head.id,
    scoredFrom: scoring?.source.id,
    routine: run.routine,
    comparison,
  };
}

async function checkedAgainst(
  header: JournalHeader,
  { suite, baseline, workspace, root, comparison }: SuiteRun,
  checkCodeHash: string | undefined,
): Promise<JournalHeader> {
  if (header.baselineId !== baseline?.head.id) {
    const message = `The run ${header.id} began ${header.baselineId ? `against the baseline ${header.baselineId}` : "without a baseline"}.`;
    const hint =
      baseline && !header.baselineId ? "Finish it as it began, then compare with stillpass diff." : "Start a new run.";
    throw new StillpassError(EXIT.conflict, { code: "run.resume-mismatch", message, hint });
  }
  // A comparison has checked its own fingerprint.
  let change = comparison ? undefined : await agentChange(runFolder(root, header.id), header, suite, workspace);
  if (baseline && header.checkCodeHash && header.checkCodeHash !== checkCodeHash) change ??= "the checks' code";
  if (change !== undefined) {
    throw new StillpassError(EXIT.conflict, {
      code: "run.resume-mismatch",
      message: `The run ${header.id} cannot go on: ${change} has changed since its first attempts.`,
      hint: "Undo the change, or start a new run.",
    });
  }
  // Attempts graded by two versions of the checks match neither, so a gate scores such a baseline again.
  return header.checkCodeHash === checkCodeHash ? header : { ...header, checkCodeHash: undefined };
}

async function gateOf(
  baseline: Baseline,
  { suite: { spec }, selection, share }: SuiteRun,
  seed: string,
): Promise<Gate> {
  const { Gate } = await import("../gate/gate.js");
  const { regression, repeats, threshold } = spec.settings;
  return new Gate(comparableWith(baseline, kindOf(selection)), spec.cases, selection, {
    ...regression,
    rule: selection.rule ?? (selection.replay ? "strict" : "sequential"),
    repeats,
    threshold,
    seed,
    share,
  });
}
