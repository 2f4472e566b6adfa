/** `compare start --dry-run`: what would be compared, with both arms loaded and no model called. */
import { relative } from "node:path";
import { lastPlainRun } from "../gate/index.js";
import { type ClassedTool, classedTools } from "../loader/index.js";
import { type ByArm, byArm, type ComparisonDesign, DEFAULT_DESIGN, MAX_ROUNDS } from "../stats/compare/types.js";
import { MAX_RACE_ROUNDS, type Preference } from "../stats/race/types.js";
import { declaredTools } from "../suite/declaration.js";
import type { ArmHead } from "./comparison.js";
import { type CompareContext, withCompareContext } from "./context.js";
import { asksForRace, type ComparisonOptions, type ComparisonRequest } from "./options.js";
import type { ArmPair } from "./pairing.js";
import type { ArmPairs } from "./race/load-arms.js";
import { pairAll, raceArms, whatIsAsked } from "./start.js";
import { challengersOf } from "./variant.js";

export interface ComparisonPlan {
  suite: string;
  agent?: string;
  arms: ByArm<Pick<ArmHead, "label" | "commit">>;
  /** Only for a race, whose first challenger is `arms.variant`. */
  race?: { challengers: string[]; prefer: Preference };
  /** The files that differ and may matter to the agent, the surest first. */
  changed: string[];
  cases: number;
  design: Omit<ComparisonDesign, "seed">;
  /** Of all arms together. */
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
  return withCompareContext(request, options, false, async (context) => {
    if (asksForRace(request)) return [await racePlanOf(context, await raceArms(context, request, resumption), request)];
    return Promise.all((await pairAll(context, request, resumption)).map((one) => planOf(context, one, request)));
  });
}

async function racePlanOf(
  context: CompareContext,
  pairs: ArmPairs,
  request: ComparisonRequest,
): Promise<ComparisonPlan> {
  const notes = [...new Set(pairs.flatMap((pair) => pair.notes))];
  const differences = [...new Map(pairs.flatMap((pair) => pair.differences).map((one) => [one.file, one])).values()];
  // What one arm withholds, the others are offered.
  const arms = { ...pairs[0].arms, variant: pairs[0].arms.base };
  const plan = await planOf(context, { ...pairs[0], arms, notes, differences }, request);
  const round = (pairs.length + 1) * plan.cases;
  const { repeats, prefer = "cost" } = request;
  return {
    ...plan,
    race: { challengers: challengersOf(request).map((parts) => parts.join(" ")), prefer },
    attempts: { fewest: round * (repeats ?? 1), most: round * (repeats ?? MAX_RACE_ROUNDS) },
  };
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
