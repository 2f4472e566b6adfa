/** Runs both arms of a comparison as one experiment. */

import { existsSync } from "node:fs";
import { relative } from "node:path";
import { lockRun, makeOwnFolder, newRunId, readHeader, readSpend, runFolder } from "../artifact/index.js";
import { ownVersion } from "../base/package.js";
import { systemUser } from "../base/user.js";
import type { Arm as EngineArm } from "../engine/index.js";
import { runExperiment } from "../engine/index.js";
import { Budget } from "../gateway/index.js";
import { provenanceOf } from "../loader/index.js";
import type { TreeSpec } from "../revision/index.js";
import { type ArmName, byArm, DEFAULT_DESIGN } from "../stats/compare/types.js";
import {
  COMPARISON_KIND,
  COMPARISON_VERSION,
  type Comparison,
  type ComparisonGroup,
  type ComparisonHead,
} from "./comparison.js";
import type { CompareContext } from "./context.js";
import { armSelection, type ComparisonRequest } from "./options.js";
import type { ArmPair } from "./pairing.js";
import { mismatch } from "./resume.js";
import { ComparisonRule } from "./rule.js";
import { SharedCalls } from "./sharing.js";
import { readSetup, withExplanation, writeSetup } from "./store.js";
import { Supervisor } from "./supervisor.js";

export interface ComparisonRun {
  comparison: Comparison;
  /** What it took of the budget, with estimates for calls whose usage never came. */
  usedUsd: number;
}

/** A group has no id before its first comparison. */
type NewGroup = Pick<ComparisonGroup, "suites"> & Partial<ComparisonGroup>;
type BudgetedRequest = ComparisonRequest & { budgetUsd: number };

/** `earlier` is the comparison to resume. A refusal that only the attempts bring out is stored, and then thrown. */
export async function runArms(
  context: CompareContext,
  pairing: ArmPair,
  request: BudgetedRequest,
  group: NewGroup | undefined,
  { earlier, importsUsd = 0 }: { earlier?: ComparisonHead; importsUsd?: number },
): Promise<ComparisonRun> {
  const { root, workspace, fleet, commandEnv } = context;
  const { own, named, fingerprint, firstCases } = pairing;
  const head = { ...(earlier ?? newHead(context, pairing, request, group)), budgetUsd: request.budgetUsd };
  const budget = new Budget(request.budgetUsd);
  budget.spentUsd = importsUsd;
  const unlock = lockRun(makeOwnFolder(root, "comparisons", head.id));
  try {
    const setup = { file: relative(root, own.spec.file), request, arms: named, fingerprint, firstCases };
    const awaitsOffer = !earlier || readSetup(root, head.id).awaitsOffer;
    writeSetup(root, head.id, { ...setup, awaitsOffer });
    const supervisor = new Supervisor(
      pairing,
      workspace,
      awaitsOffer ? () => writeSetup(root, head.id, setup) : undefined,
    );
    const shared = new SharedCalls();
    const armOf = async (name: ArmName): Promise<EngineArm> => {
      const { runId } = head.arms[name];
      const { suite, tree } = pairing.arms[name];
      const folder = runFolder(root, runId);
      if (earlier && !existsSync(folder)) throw mismatch(head.id, `its run ${runId} is gone`);
      const resume = earlier && (await readHeader(folder));
      if (resume) budget.spentUsd += await readSpend(folder);
      return {
        suite,
        selection: armSelection(request),
        header: { id: runId, group: head.arms.base.runId, comparison: { id: head.id, arm: name } },
        resume,
        derived: { own, arm: named[name], tree, prepare: request.prepare },
        provenance: provenanceIn(
          named[name].tree,
          named[name].tree.kind === "working" ? own.folder : tree.mapPath(suite.folder),
        ),
        intercept: (executor, offered) => supervisor.intercept(name, shared.intercept(name, executor), offered),
      };
    };
    const rule = new ComparisonRule(context, pairing, head, supervisor);
    await runExperiment({
      ...{ root, workspace, fleet, rule, budget, signal: commandEnv.signal },
      arms: [await armOf("base"), await armOf("variant")],
      listener: { onProgress: commandEnv.onProgress },
    });
    const comparison = rule.finish();
    if (supervisor.refusal) throw supervisor.refusal;
    return { comparison: await withExplanation(root, comparison), usedUsd: budget.spentUsd };
  } finally {
    unlock();
  }
}

/** A copy of a tree has no `.git`, so its commit comes from how it was named. */
export async function provenanceIn(tree: TreeSpec, folder: string): Promise<Awaited<EngineArm["provenance"]> & object> {
  const found = await provenanceOf(folder);
  if (tree.kind === "working") return found;
  return { ...found, git: tree.kind === "commit" ? { commit: tree.commit, dirty: false } : undefined };
}

function newHead(
  { commandEnv }: CompareContext,
  { own, named, notes }: ArmPair,
  request: BudgetedRequest,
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
    design: { repeats, marginPoints, confidence, seed: id, ruleVersion, metrics: own.spec.settings.regression.metrics },
    group: group && { id, ...group },
    status: "running",
    startedAt: now.toISOString(),
    startedBy: commandEnv.actor ?? systemUser(),
    stillpassVersion: ownVersion(),
    budgetUsd: request.budgetUsd,
    spentUsd: null,
    notes: notes.length > 0 ? notes : undefined,
  };
}
