/** Runs both arms on the one loop, and stores the comparison as it goes. */
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { readHeader, readSpend } from "../artifact/journal.js";
import { lockRun } from "../artifact/lock.js";
import { makeOwnFolder, newRunId, runFolder } from "../artifact/run-folders.js";
import type { Fault } from "../base/errors.js";
import { ownVersion } from "../base/package.js";
import { systemUser } from "../base/user.js";
import { finishRun, type OpenRun, openRun } from "../engine/arm.js";
import { runAttempts, spentBy } from "../engine/experiment.js";
import { statusOf } from "../engine/head.js";
import { Budget } from "../gateway/budget.js";
import { provenanceOf } from "../loader/provenance.js";
import { nextRound } from "../stats/compare/decide.js";
import { ARMS, type Arm, byArm, DEFAULT_DESIGN } from "../stats/compare/types.js";
import { COMPARISON_KIND, COMPARISON_VERSION, type Comparison, type ComparisonHead, type Group } from "./comparison.js";
import type { Bench } from "./context.js";
import { armSelection, type ComparisonRequest } from "./options.js";
import { Outcomes } from "./outcomes.js";
import type { Pairing } from "./pairing.js";
import { budgetToFinish, mismatch } from "./resume.js";
import { withWayOn, writeComparison, writeSetup } from "./store.js";
import { Supervisor } from "./supervisor.js";
import { conclude } from "./verdict/conclude.js";

export interface Ran {
  comparison: Comparison;
  /** What it took of the budget, with estimates for calls whose usage never came. */
  usedUsd: number;
}

/** It has no id before its first comparison. */
type NewGroup = Pick<Group, "suites"> & Partial<Group>;
type Request = ComparisonRequest & { budgetUsd: number };

/** `earlier` is the comparison to go on with. A refusal that only the attempts bring out is stored, and then thrown. */
export async function runArms(
  bench: Bench,
  pairing: Pairing,
  request: Request,
  group: NewGroup | undefined,
  earlier?: ComparisonHead,
): Promise<Ran> {
  const { root, surroundings } = bench;
  const { own, named, fingerprint, firstCases } = pairing;
  const head = { ...(earlier ?? newHead(bench, pairing, request, group)), budgetUsd: request.budgetUsd };
  const budget = new Budget(request.budgetUsd);
  const toClose = [lockRun(makeOwnFolder(root, "comparisons", head.id))];
  try {
    writeSetup(root, head.id, { file: relative(root, own.spec.file), request, arms: named, fingerprint, firstCases });
    const open = async (arm: Arm): Promise<OpenRun> => {
      const run = await openArm(bench, pairing, request, head, arm, budget, earlier !== undefined);
      toClose.unshift(() => run.journal.close());
      return run;
    };
    const runs = { base: await open("base"), variant: await open("variant") };
    const outcomes = new Outcomes(runs, pairing.arms);
    const store = (ending: Pick<ComparisonHead, "status" | "stoppedBy" | "endedAt">): Comparison => {
      const arms = byArm((arm) => ({ ...head.arms[arm], models: [...runs[arm].results.models].sort() }));
      const spentUsd = spentBy([runs.base, runs.variant]);
      const comparison = conclude({ ...head, ...ending, arms, spentUsd, cases: outcomes.cases() });
      writeComparison(root, comparison);
      return comparison;
    };
    const running = { status: "running", stoppedBy: undefined, endedAt: undefined } as const;
    store(running);
    const resumed = ARMS.reduce((sum, arm) => sum + runs[arm].results.attempts.flat().length, 0);
    surroundings.onStart?.(head.id, { suite: head.suite, cases: own.spec.cases.length, resumed });

    const supervisor = new Supervisor(pairing, runs);
    const halt = await runAttempts(
      [runs.base, runs.variant],
      () => {
        const { cases } = store(running);
        return supervisor
          .allowed(nextRound(cases, head.design))
          .map((one) => ({ ...one, lane: ARMS.indexOf(one.arm) }));
      },
      supervisor.supervise,
    );
    const { refusal } = supervisor;
    const budgetUsd = statusOf(halt) === "budget" ? budgetToFinish(store(running)) : undefined;
    const stoppedBy = refusal?.faults[0] ?? (halt && withWayOn(halt, head.id, budgetUsd));
    // The attempts leave the journals when the artifacts are written.
    outcomes.cases();
    for (const arm of ARMS) await finishArm(runs[arm], pairing, arm, stoppedBy);
    const comparison = store({ status: statusOf(stoppedBy), stoppedBy, endedAt: new Date().toISOString() });
    if (refusal) throw refusal;
    return { comparison, usedUsd: budget.spentUsd };
  } finally {
    for (const close of toClose) close();
  }
}

function newHead(
  { surroundings }: Bench,
  { own, named, notes }: Pairing,
  request: Request,
  group?: NewGroup,
): ComparisonHead {
  const now = new Date();
  const id = newRunId(now);
  const { repeats, marginPoints, confidence, ruleVersion } = { ...DEFAULT_DESIGN, ...request };
  return {
    kind: COMPARISON_KIND,
    version: COMPARISON_VERSION,
    id,
    suite: own.spec.name,
    agent: own.spec.agent.name,
    variant: request.variant ?? "",
    arms: byArm((arm) => {
      const { label, tree } = named[arm];
      return { label, runId: `${id}-${arm}`, commit: tree.kind === "commit" ? tree.commit : undefined, models: [] };
    }),
    design: { repeats, marginPoints, confidence, seed: id, ruleVersion },
    group: group && { id, ...group },
    status: "running",
    startedAt: now.toISOString(),
    startedBy: surroundings.actor ?? systemUser(),
    stillpassVersion: ownVersion(),
    budgetUsd: request.budgetUsd,
    spentUsd: null,
    notes: notes.length > 0 ? notes : undefined,
  };
}

async function openArm(
  { root, workspace, surroundings }: Bench,
  { own, named, arms }: Pairing,
  request: Request,
  head: ComparisonHead,
  arm: Arm,
  budget: Budget,
  isResumed: boolean,
): Promise<OpenRun> {
  const { runId } = head.arms[arm];
  const folder = runFolder(root, runId);
  if (isResumed && !existsSync(folder)) throw mismatch(head.id, `its run ${runId} is gone`);
  const earlier = isResumed ? await readHeader(folder) : undefined;
  if (earlier) budget.spentUsd += await readSpend(folder);
  const { suite, tree } = arms[arm];
  return openRun({
    suite,
    root,
    workspace,
    budget,
    options: { signal: surroundings.signal, onProgress: surroundings.onProgress },
    selection: armSelection(request),
    id: runId,
    comparison: { id: head.id, arm },
    derived: { own, arm: named[arm], tree, prepare: request.prepare },
    group: head.arms.base.runId,
    earlier,
    baseline: undefined,
    share: 1,
  });
}

function finishArm(run: OpenRun, { named, arms }: Pairing, arm: Arm, stoppedBy: Fault | undefined): Promise<unknown> {
  const { tree } = named[arm];
  const repeats = run.results.attempts.reduce((most, { length }) => Math.max(most, length), 1);
  const git = tree.kind === "commit" ? { commit: tree.commit, dirty: false } : undefined;
  // The verdict gates a comparison, and a suite's threshold does not.
  const more = { threshold: undefined };
  if (tree.kind === "working") return finishRun(run, repeats, stoppedBy, more);
  const provenance = provenanceOf(arms[arm].tree.twin(run.run.suite.folder));
  return finishRun({ ...run, provenance }, repeats, stoppedBy, { ...more, git });
}
