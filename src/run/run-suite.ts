/** Runs one loaded suite, from its journal to its artifact. */
import { join } from "node:path";
import { EXIT, StillpassError } from "../base/errors.js";
import type { Budget } from "../gateway/budget.js";
import { sameFamilyWarnings } from "../suite/model-family.js";
import type { StoredRun } from "./artifact.js";
import { writeArtifact } from "./artifact-write.js";
import { type Baseline, comparableWith } from "./baseline.js";
import { caseParts } from "./case-parts.js";
import { variablesInUse } from "./environment.js";
import type { Gate } from "./gate.js";
import { headOf, scoredHead } from "./head.js";
import { JOURNAL_KIND, JOURNAL_VERSION, Journal, type JournalHeader } from "./journal.js";
import type { LoadedSuite } from "./load.js";
import { kindOf, type RunOptions, type RunSelection } from "./options.js";
import { provenanceOf } from "./provenance.js";
import { Results } from "./results.js";
import { fixedRepeats } from "./rule.js";
import { runAttempts } from "./run-attempts.js";
import type { Scoring } from "./scoring.js";
import { ARTIFACT_FILE, makeRunFolder, newRunId } from "./store.js";
import type { Workspace } from "./workspace.js";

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
}

export async function runSuite(run: SuiteRun): Promise<StoredRun> {
  const { suite, earlier, baseline, scoring } = run;
  const { spec, masker } = suite;
  const header = earlier ? checkedAgainst(earlier, run) : newHeader(run);
  const folder = makeRunFolder(run.root, header.id);
  const journal = new Journal(folder);
  try {
    const results = new Results(spec.cases, journal, masker);
    if (earlier) await results.resume(({ repeat }) => baseline !== undefined || repeat <= spec.settings.repeats);
    else journal.begin(header);
    const gate = baseline && (await gateOf(baseline, run, header.id));
    const provenance = provenanceOf(suite.folder);

    const resumed = results.counts.passed + results.counts.failed;
    run.options.onStart?.({ id: header.id, suite: spec.name, cases: spec.cases.length, resumed });
    const rule = scoring?.rule ?? gate?.rule ?? fixedRepeats(spec.settings.repeats);
    suite.shelf?.expect(spec.cases, spec.settings.repeats, variablesInUse(suite.upstreams, suite.env));
    const stoppedBy = await runAttempts(run, rule, results, journal);
    journal.flush();
    if (!stoppedBy) suite.shelf?.tidy(!run.selection.cases && !run.selection.tags);

    const repeats = scoring?.source.repeats ?? gate?.repeatsOf(results.attempts) ?? spec.settings.repeats;
    const own = { ...headOf(run, header, results, repeats, stoppedBy), ...(await provenance) };
    const head = scoring ? scoredHead(own, scoring.source, results.charges > 0) : own;
    head.baseline = gate?.decide(results.attempts, stoppedBy !== undefined);
    for (const warning of sameFamilyWarnings(spec, head.models)) run.workspace.warn(warning);
    return writeArtifact(join(folder, ARTIFACT_FILE), head, caseParts(results, journal, masker));
  } finally {
    journal.close();
  }
}

function newHeader({ suite, group, selection, baseline, scoring }: SuiteRun): JournalHeader {
  const now = new Date();
  const id = newRunId(now);
  return {
    kind: JOURNAL_KIND,
    version: JOURNAL_VERSION,
    id,
    group: group ?? id,
    suite: suite.spec.name,
    startedAt: now.toISOString(),
    configHash: suite.configHash,
    planned: baseline || scoring ? undefined : suite.spec.cases.length * suite.spec.settings.repeats,
    options: selection,
    baselineId: baseline?.head.id,
    scoredFrom: scoring?.source.id,
  };
}

function checkedAgainst(header: JournalHeader, { suite, baseline, workspace }: SuiteRun): JournalHeader {
  if (header.baselineId !== baseline?.head.id) {
    const message = `The run ${header.id} began ${header.baselineId ? `against the baseline ${header.baselineId}` : "without a baseline"}.`;
    const hint =
      baseline && !header.baselineId ? "Finish it as it began, then compare with stillpass diff." : "Start a new run.";
    throw new StillpassError(EXIT.conflict, { code: "run.resume-mismatch", message, hint });
  }
  if (header.configHash !== suite.configHash) {
    const message = "The suite's code has changed since this run began. Finished attempts of unchanged cases are kept.";
    workspace.warn({
      code: "run.code-changed",
      file: suite.spec.file,
      message,
      hint: "If the agent changed, start a new run.",
    });
  }
  return header;
}

async function gateOf(
  baseline: Baseline,
  { suite: { spec }, selection, share }: SuiteRun,
  seed: string,
): Promise<Gate> {
  const { Gate } = await import("./gate.js");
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
