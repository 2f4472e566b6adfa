/** `compare start --dry-run`: what would be compared, with both arms loaded and no model called. */
import { relative } from "node:path";
import { lastPlainRun } from "../gate/index.js";
import { type ClassedTool, classedTools } from "../loader/index.js";
import { type ByArm, byArm, type ComparisonDesign, DEFAULT_DESIGN, MAX_ROUNDS } from "../stats/compare/types.js";
import { declaredTools } from "../suite/declaration.js";
import type { ArmHead } from "./comparison.js";
import { type CompareContext, withCompareContext } from "./context.js";
import type { ComparisonOptions, ComparisonRequest } from "./options.js";
import type { ArmPair } from "./pairing.js";
import { pairAll, whatIsAsked } from "./start.js";

export interface ComparisonPlan {
  suite: string;
  agent?: string;
  arms: ByArm<Pick<ArmHead, "label" | "commit">>;
  /** The files that differ and may matter to the agent, the surest first. */
  changed: string[];
  cases: number;
  design: Omit<ComparisonDesign, "seed">;
  /** Of both arms together. */
  attempts: { fewest: number; most: number };
  /** With its judges, in the suite's last plain run. `null` when unknown. */
  usdAnAttempt: number | null;
  budgetUsd: number | null;
  /** The tools that the suite names, that the agent declares, or that it called in the last plain run. */
  tools: ClassedTool[];
  notes: string[];
}

export function planComparison(options: ComparisonOptions): Promise<ComparisonPlan[]> {
  const { request, resumption } = whatIsAsked(options);
  return withCompareContext(request, options, false, async (context) =>
    Promise.all((await pairAll(context, request, resumption)).map((pairing) => planOf(context, pairing, request))),
  );
}

export async function planOf(
  { root }: CompareContext,
  pairing: ArmPair,
  request: ComparisonRequest,
): Promise<ComparisonPlan> {
  const { own, named, arms, differences, notes } = pairing;
  const { repeats, marginPoints, confidence } = { ...DEFAULT_DESIGN, ...request };
  const last = await lastPlainRun(root, own.spec.name);
  const { spentUsd = null, attempts = 0 } = last?.head.summary ?? {};
  const called = new Set<string>();
  for (const { attempts } of last?.cases() ?? [])
    for (const { trace } of attempts)
      for (const step of trace?.steps ?? []) if (step.kind === "tool") called.add(step.name);
  const declared = [arms.base, arms.variant].flatMap(({ suite }) => declaredTools(suite.spec.agent.declared ?? []));
  const round = 2 * own.spec.cases.length;
  return {
    suite: own.spec.name,
    agent: own.spec.agent.name,
    arms: byArm((arm) => {
      const { label, tree } = named[arm];
      return { label, commit: tree.kind === "commit" ? tree.commit : undefined };
    }),
    changed: ["sure", "near", "far"].flatMap((wanted) =>
      differences.flatMap(({ file, relevance }) => (relevance === wanted ? relative(root, file) : [])),
    ),
    cases: own.spec.cases.length,
    design: { repeats, marginPoints, confidence },
    attempts: { fewest: round * (repeats ?? 1), most: round * (repeats ?? MAX_ROUNDS) },
    usdAnAttempt: spentUsd === null || attempts === 0 ? null : spentUsd / attempts,
    budgetUsd: request.budgetUsd ?? null,
    tools: classedTools(arms.variant.suite.spec, [...declared, ...called]),
    notes,
  };
}
