/** `compare start`: from what the user asked for to a stored comparison for each suite. */
import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { countedUsd, exitOf, type Problem } from "../artifact/index.js";
import { type ExitCode, type Fault, usageError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import type { LoadedSuite } from "../loader/index.js";
import { releaseHosts } from "../loader/index.js";
import { narrow } from "../run/index.js";
import { ARMS } from "../stats/compare/types.js";
import { findRoot } from "../suite/files/project.js";
import { withBaseCases } from "./base-cases.js";
import type { Comparison } from "./comparison.js";
import { type CompareContext, suitesOf, withCompareContext } from "./context.js";
import { readGroupOutcome } from "./group.js";
import { armSelection, type ComparisonOptions, type ComparisonRequest, checkRequest, requestOf } from "./options.js";
import { type ArmPair, loadArmPair } from "./pairing.js";
import { type ComparisonResumption, findResumption, mismatch } from "./resume.js";
import { runArms } from "./run-arms.js";
import { armsOf } from "./variant.js";
import { comparisonWarnings } from "./verdict/outcome.js";

export interface ComparisonOutcome {
  /** One for each suite. An agent may have several. */
  comparisons: Comparison[];
  /** What says worse, or leaves no answer. */
  problems: Problem[];
  exitCode: ExitCode;
  warnings: Fault[];
}

/** Both arms of every suite are loaded and checked before anything is spent. */
export async function startComparison(options: ComparisonOptions): Promise<ComparisonOutcome> {
  const { request, resumption } = whatIsAsked(options);
  const { budgetUsd } = request;
  if (budgetUsd === undefined) {
    throw usageError("usage.missing-option", "A comparison needs --budget, the most that it may spend.", {
      hint: "For example: --budget 2. To see the plan first, add --dry-run.",
    });
  }
  return withCompareContext(request, options, true, async (context) => {
    const pairings = await pairAll(context, request, resumption);
    options.onLoaded?.(pairings.map(({ own }) => own.spec.name));
    const { comparisons, problems } = await runAll(context, pairings, { ...request, budgetUsd }, resumption);
    return { comparisons, problems, exitCode: exitOf(problems), warnings: context.workspace.warnings };
  });
}

export function whatIsAsked(options: ComparisonOptions): {
  request: ComparisonRequest;
  resumption?: ComparisonResumption;
} {
  const [given, root] = [requestOf(options), findRoot(realpathSync(resolve(options.cwd ?? ".")))];
  const resumption = options.resume === undefined ? undefined : findResumption(root, options.resume, given);
  const request = resumption?.request ?? { variant: "draft", ...given };
  checkRequest(request);
  return { request, resumption };
}

export async function pairAll(
  context: CompareContext,
  request: ComparisonRequest,
  resumption?: ComparisonResumption,
): Promise<ArmPair[]> {
  const named = resumption?.arms ?? (await armsOf(request.variant as string, request.base ?? "HEAD", context));
  const { tree } = named.variant;
  const pairings: ArmPair[] = [];
  const suites = resumption ? await resumedSuites(context, resumption) : await suitesOf(context, request.target);
  for (const own of narrow(suites, armSelection(request))) {
    if (tree.kind === "folder" && isWithin(own.spec.file, tree.path)) {
      throw usageError("compare.no-draft", "This suite lies in the draft's own folder.", {
        file: own.spec.file,
        hint: "Name the working tree's suite by its file, or use --variant draft for the working tree itself.",
      });
    }
    const later = resumption?.left.find(({ name }) => name === own.spec.name);
    const firstCases = resumption?.firstCases && (later?.cases ?? resumption.firstCases);
    const pairing = await loadArmPair(context, own, named, request, firstCases);
    if (resumption && !later && resumption.fingerprint !== pairing.fingerprint)
      throw mismatch(resumption.earlier.id, "its agent has changed since it began");
    // Only the first keeps its hosts, so that many suites do not hold many processes.
    if (pairings.length > 0) for (const arm of ARMS) releaseHosts(pairing.arms[arm].suite);
    pairings.push(pairing);
  }
  return pairings;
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
    const before = last ? {} : { earlier: resumption?.earlier, importsUsd: spentOnImports(pairings) };
    const { comparison, usedUsd } = await runArms(context, pairing, { ...request, budgetUsd }, group, before);
    budgetUsd = Number((budgetUsd - usedUsd).toFixed(6));
    comparisons.push(comparison);
    for (const warning of comparisonWarnings(comparison)) context.workspace.warn(warning);
  }
  const [first] = comparisons;
  return { comparisons, problems: first ? readGroupOutcome(context.root, first).problems : [] };
}

function spentOnImports(pairings: ArmPair[]): number {
  const suites = pairings.flatMap(({ own, arms }) => [own, arms.base.suite, arms.variant.suite]);
  const charges = new Set(suites.flatMap((suite) => suite.charges));
  return [...charges].reduce((sum, charge) => sum + countedUsd(charge), 0);
}
