/** Runs all arms of a race as one experiment. They share no calls, since the rule takes their attempts to be independent. */
import { relative } from "node:path";
import { lockRun, makeOwnFolder } from "../../artifact/index.js";
import { type Arm, runExperiment } from "../../engine/index.js";
import { Budget } from "../../gateway/index.js";
import { DEFAULT_DESIGN } from "../../stats/compare/types.js";
import type { CompareContext } from "../context.js";
import { armHead, type BudgetedRequest, engineArm, headOf, spentOnImports } from "../run-arms.js";
import { readSetup, writeSetup } from "../store.js";
import { Supervisor } from "../supervisor.js";
import { challengersOf } from "../variant.js";
import { type ArmPairs, fingerprintOf } from "./load-arms.js";
import { RACE_KIND, type Race, type RaceHead } from "./race.js";
import { RaceRule } from "./rule.js";

/** `earlier` is the race to resume. A refusal that only the attempts bring out is stored, and then thrown. */
export async function runRace(
  context: CompareContext,
  pairs: ArmPairs,
  request: BudgetedRequest,
  earlier: RaceHead | undefined,
): Promise<Race> {
  const { root, workspace, fleet, commandEnv } = context;
  const [first] = pairs;
  const challengers = pairs.map(({ named }) => named.variant);
  await fleet?.admit([first.named.base, ...challengers], request.prepare);
  const head = { ...(earlier ?? newHead(context, pairs, request)), budgetUsd: request.budgetUsd };
  const budget = new Budget(request.budgetUsd);
  budget.spentUsd = spentOnImports(pairs);
  const unlock = lockRun(makeOwnFolder(root, "comparisons", head.id));
  try {
    const file = relative(root, first.own.spec.file);
    const setup = { file, request, arms: first.named, challengers, fingerprint: fingerprintOf(pairs) };
    const awaiting = new Set(earlier ? readSetup(root, head.id).awaitingOffer : pairs.keys());
    const store = (): void => writeSetup(root, head.id, { ...setup, awaitingOffer: [...awaiting] });
    store();
    const supervisors = pairs.map(
      (pair, at) =>
        new Supervisor(pair, workspace, awaiting.has(at) ? () => awaiting.delete(at) && store() : undefined),
    );
    const arms: Arm[] = [];
    for (const [index, { runId }] of head.arms.entries()) {
      const [at, side] = [Math.max(0, index - 1), index === 0 ? "base" : "variant"] as const;
      const place = { id: head.id, runId, group: head.arms[0]?.runId, isResumed: earlier !== undefined };
      arms.push({
        ...(await engineArm(context, pairs[at] ?? first, side, request, budget, place)),
        intercept: (executor, offered) => (supervisors[at] as Supervisor).intercept(side, executor, offered),
      });
    }
    const rule = new RaceRule(context, pairs, head, supervisors);
    await runExperiment({
      ...{ root, workspace, fleet, rule, budget, signal: commandEnv.signal },
      arms: arms as [Arm, ...Arm[]],
      listener: { onProgress: commandEnv.onProgress },
    });
    const race = rule.finish();
    if (rule.refusal) throw rule.refusal;
    return race;
  } finally {
    unlock();
  }
}

function newHead(context: CompareContext, pairs: ArmPairs, request: BudgetedRequest): RaceHead {
  const notes = [...new Set(pairs.flatMap((pair) => pair.notes))];
  const head = headOf(context, { ...pairs[0], notes }, request);
  const { repeats, marginPoints, confidence, prefer = "cost" } = { ...DEFAULT_DESIGN, ...request };
  const { metrics } = pairs[0].own.spec.settings.regression;
  const names = challengersOf(request).map((parts) => parts.join(" "));
  return {
    kind: RACE_KIND,
    ...head,
    arms: [
      { name: "base", ...armHead(pairs[0].named.base, `${head.id}-base`) },
      ...pairs.map(({ named }, at) => ({
        name: names[at] as string,
        ...armHead(named.variant, `${head.id}-variant-${at + 1}`),
      })),
    ],
    design: { repeats, marginPoints, confidence, prefer, seed: head.id, ruleVersion: 1, metrics },
  };
}
