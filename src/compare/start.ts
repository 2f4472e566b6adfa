/** `compare start`: from what the user asked for to a stored comparison for each suite. */
import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { exitOf, type Problem } from "../artifact/problems.js";
import { type ExitCode, type Fault, usageError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import { letGo } from "../loader/find-suites.js";
import type { LoadedSuite } from "../loader/load-suite.js";
import { narrow } from "../run/run.js";
import { ARMS } from "../stats/compare/types.js";
import { findRoot } from "../suite/files/project.js";
import { asReleased } from "./base-cases.js";
import type { Comparison } from "./comparison.js";
import { type Bench, suitesOf, withBench } from "./context.js";
import { readGroupOutcome } from "./group.js";
import { armSelection, type ComparisonOptions, type ComparisonRequest, checkRequest, requestOf } from "./options.js";
import { type Pairing, pair } from "./pairing.js";
import { findResumption, mismatch, type Resumption } from "./resume.js";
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
  return withBench(request, options, true, async (bench) => {
    const pairings = await pairAll(bench, request, resumption);
    options.onLoaded?.(pairings.map(({ own }) => own.spec.name));
    const { comparisons, problems } = await runAll(bench, pairings, { ...request, budgetUsd }, resumption);
    return { comparisons, problems, exitCode: exitOf(problems), warnings: bench.workspace.warnings };
  });
}

export function whatIsAsked(options: ComparisonOptions): { request: ComparisonRequest; resumption?: Resumption } {
  const [given, root] = [requestOf(options), findRoot(realpathSync(resolve(options.cwd ?? ".")))];
  const resumption = options.resume === undefined ? undefined : findResumption(root, options.resume, given);
  const request = resumption?.request ?? { variant: "draft", ...given };
  checkRequest(request);
  return { request, resumption };
}

export async function pairAll(bench: Bench, request: ComparisonRequest, resumption?: Resumption): Promise<Pairing[]> {
  const named = resumption?.arms ?? (await armsOf(request.variant as string, request.base ?? "HEAD", bench));
  const { tree } = named.variant;
  const pairings: Pairing[] = [];
  const suites = resumption ? await resumedSuites(bench, resumption) : await suitesOf(bench, request.target);
  for (const own of narrow(suites, armSelection(request))) {
    if (tree.kind === "folder" && isWithin(own.spec.file, tree.path)) {
      throw usageError("compare.no-draft", "This suite lies in the draft's own folder.", {
        file: own.spec.file,
        hint: "Name the working tree's suite by its file, or use --variant draft for the working tree itself.",
      });
    }
    const later = resumption?.left.find(({ name }) => name === own.spec.name);
    const firstCases = resumption?.firstCases && (later?.cases ?? resumption.firstCases);
    const pairing = await pair(bench, own, named, request, firstCases);
    if (resumption && !later && resumption.fingerprint !== pairing.fingerprint)
      throw mismatch(resumption.earlier.id, "its agent has changed since it began");
    // Only the first keeps its hosts, so that many suites do not hold many processes.
    if (pairings.length > 0) for (const arm of ARMS) letGo(pairing.arms[arm].suite);
    pairings.push(pairing);
  }
  return pairings;
}

/** Its own suite, then those that its command never reached. A check goes on with the cases of its base. */
async function resumedSuites(bench: Bench, { file, left, arms, firstCases }: Resumption): Promise<LoadedSuite[]> {
  const suites: LoadedSuite[] = [];
  for (const one of [{ file }, ...left]) {
    const [suite] = (await suitesOf(bench, join(bench.root, one.file))) as [LoadedSuite];
    suites.push(firstCases === undefined ? suite : await asReleased(bench, suite, arms.base));
  }
  return suites;
}

/** One after another, each with what the earlier ones left of the budget. */
export async function runAll(
  bench: Bench,
  pairings: Pairing[],
  request: ComparisonRequest & { budgetUsd: number },
  resumption?: Resumption,
): Promise<Pick<ComparisonOutcome, "comparisons" | "problems">> {
  const comparisons: Comparison[] = [];
  const suites = pairings.map(({ own: { spec } }) => ({
    name: spec.name,
    file: relative(bench.root, spec.file),
    cases: spec.cases.length,
  }));
  let { budgetUsd } = request;
  for (const pairing of pairings) {
    const last = comparisons.at(-1);
    if (last && (budgetUsd <= 0 || last.stoppedBy)) break;
    await bench.fleet?.admit(Object.values(pairing.named), request.prepare);
    const group = last?.group ?? (suites.length > 1 ? { suites } : undefined);
    const earlier = last ? undefined : resumption?.earlier;
    const { comparison, usedUsd } = await runArms(bench, pairing, { ...request, budgetUsd }, group, earlier);
    budgetUsd = Number((budgetUsd - usedUsd).toFixed(6));
    comparisons.push(comparison);
    for (const warning of comparisonWarnings(comparison)) bench.workspace.warn(warning);
  }
  const [first] = comparisons;
  return { comparisons, problems: first ? readGroupOutcome(bench.root, first).problems : [] };
}
