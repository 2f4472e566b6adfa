/** `compare start`: from what the user asked for to a stored comparison for each suite. */
import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { exitOf, type Problem } from "../artifact/index.js";
import { type ExitCode, type Fault, usageError } from "../base/errors.js";
import type { LoadedSuite } from "../loader/index.js";
import { releaseHosts } from "../loader/index.js";
import { narrow } from "../run/index.js";
import { ARMS } from "../stats/compare/types.js";
import { findRoot } from "../suite/files/project.js";
import { withBaseCases } from "./base-cases.js";
import type { Comparison } from "./comparison.js";
import { type CompareContext, suitesOf, withCompareContext } from "./context.js";
import { readGroupOutcome } from "./group.js";
import {
  armSelection,
  asksForRace,
  type ComparisonOptions,
  type ComparisonRequest,
  checkRequest,
  requestOf,
} from "./options.js";
import { type ArmPair, loadArmPair } from "./pairing.js";
import { type ArmPairs, loadRaceArms } from "./race/load-arms.js";
import { raceProblems, raceWarnings } from "./race/outcome.js";
import { isRace, type Race } from "./race/race.js";
import { runRace } from "./race/run.js";
import { type ComparisonResumption, findResumption, mismatch } from "./resume.js";
import { runArms, spentOnImports } from "./run-arms.js";
import { armsOf, challengersOf } from "./variant.js";
import { comparisonWarnings } from "./verdict/outcome.js";

export interface ComparisonOutcome {
  /** One for each suite. An agent may have several. None for a race. */
  comparisons: Comparison[];
  /** With several variants, a `grid` or `prefer`. */
  race?: Race;
  /** What says worse, or leaves no answer. */
  problems: Problem[];
  exitCode: ExitCode;
  warnings: Fault[];
}

/** All arms of every suite are loaded and checked before anything is spent. */
export async function startComparison(options: ComparisonOptions): Promise<ComparisonOutcome> {
  const { request, resumption } = whatIsAsked(options);
  const { budgetUsd } = request;
  if (budgetUsd === undefined) {
    throw usageError("usage.missing-option", "A comparison needs --budget, the most that it may spend.", {
      hint: "For example: --budget 2. To see the plan first, add --dry-run.",
    });
  }
  return withCompareContext(request, options, true, async (context) => {
    const { warnings } = context.workspace;
    if (asksForRace(request)) {
      const pairs = await raceArms(context, request, resumption);
      options.onLoaded?.([pairs[0].own.spec.name]);
      const earlier = resumption && isRace(resumption.earlier) ? resumption.earlier : undefined;
      const race = await runRace(context, pairs, { ...request, budgetUsd }, earlier);
      for (const warning of raceWarnings(race)) context.workspace.warn(warning);
      const problems = raceProblems(race);
      return { comparisons: [], race, problems, exitCode: exitOf(problems), warnings };
    }
    const pairings = await pairAll(context, request, resumption);
    options.onLoaded?.(pairings.map(({ own }) => own.spec.name));
    const { comparisons, problems } = await runAll(context, pairings, { ...request, budgetUsd }, resumption);
    return { comparisons, problems, exitCode: exitOf(problems), warnings };
  });
}

export function whatIsAsked(options: ComparisonOptions): {
  request: ComparisonRequest;
  resumption?: ComparisonResumption;
} {
  const [given, root] = [requestOf(options), findRoot(realpathSync(resolve(options.cwd ?? ".")))];
  const resumption = options.resume === undefined ? undefined : findResumption(root, options.resume, given);
  const request = resumption?.request ?? (given.grid ? given : { variant: "draft", ...given });
  checkRequest(request);
  if (asksForRace(request)) challengersOf(request);
  return { request, resumption };
}

export async function pairAll(
  context: CompareContext,
  request: ComparisonRequest,
  resumption?: ComparisonResumption,
): Promise<ArmPair[]> {
  const named = resumption?.arms ?? (await armsOf([request.variant as string], request.base ?? "HEAD", context));
  const pairings: ArmPair[] = [];
  for (const own of await suitesAsked(context, request, resumption)) {
    const later = resumption?.left.find(({ name }) => name === own.spec.name);
    const firstCases = resumption?.firstCases && (later?.cases ?? resumption.firstCases);
    const pairing = await loadArmPair(context, own, named, request, { firstCases });
    if (resumption && !later && resumption.fingerprint !== pairing.fingerprint)
      throw mismatch(resumption.earlier.id, "its agent has changed since it began");
    // Only the first keeps its hosts, so that many suites do not hold many processes.
    if (pairings.length > 0) for (const arm of ARMS) releaseHosts(pairing.arms[arm].suite);
    pairings.push(pairing);
  }
  return pairings;
}

export async function raceArms(
  context: CompareContext,
  request: ComparisonRequest,
  resumption?: ComparisonResumption,
): Promise<ArmPairs> {
  return loadRaceArms(context, await suitesAsked(context, request, resumption), request, resumption);
}

async function suitesAsked(
  context: CompareContext,
  request: ComparisonRequest,
  resumption: ComparisonResumption | undefined,
): Promise<LoadedSuite[]> {
  const suites = resumption ? await resumedSuites(context, resumption) : await suitesOf(context, request.target);
  return narrow(suites, armSelection(request));
}

/** The resumed comparison's suite, then those that its command never reached. A check keeps the cases of its base. */
async function resumedSuites(
  context: CompareContext,
  { file, left, arms, firstCases }: ComparisonResumption,
): Promise<LoadedSuite[]> {
  const suites: LoadedSuite[] = [];
  for (const one of [{ file }, ...left]) {
    const [suite] = (await suitesOf(context, join(context.root, one.file))) as [LoadedSuite];
    suites.push(firstCases === undefined ? suite : await withBaseCases(context, suite, arms.base));
  }
  return suites;
}

/** One after another, each with what the earlier ones left of the budget. */
export async function runAll(
  context: CompareContext,
  pairings: ArmPair[],
  request: ComparisonRequest & { budgetUsd: number },
  resumption?: ComparisonResumption,
): Promise<Pick<ComparisonOutcome, "comparisons" | "problems">> {
  const comparisons: Comparison[] = [];
  const suites = pairings.map(({ own: { spec } }) => ({
    name: spec.name,
    file: relative(context.root, spec.file),
    cases: spec.cases.length,
  }));
  let { budgetUsd } = request;
  for (const pairing of pairings) {
    const last = comparisons.at(-1);
    if (last && (budgetUsd <= 0 || last.stoppedBy)) break;
    await context.fleet?.admit(Object.values(pairing.named), request.prepare);
    const group = last?.group ?? (suites.length > 1 ? { suites } : undefined);
    const earlier = resumption && !isRace(resumption.earlier) ? resumption.earlier : undefined;
    const before = last ? {} : { earlier, importsUsd: spentOnImports(pairings) };
    const { comparison, usedUsd } = await runArms(context, pairing, { ...request, budgetUsd }, group, before);
    budgetUsd = Number((budgetUsd - usedUsd).toFixed(6));
    comparisons.push(comparison);
    for (const warning of comparisonWarnings(comparison)) context.workspace.warn(warning);
  }
  const [first] = comparisons;
  return { comparisons, problems: first ? readGroupOutcome(context.root, first).problems : [] };
}
