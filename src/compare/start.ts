/** `compare start`: from what the user asked for to a stored comparison for each suite. */
import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, type ExitCode, type Fault, usageError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import type { LoadedSuite } from "../run/load.js";
import { exitOf, type Problem } from "../run/outcome.js";
import { narrow } from "../run/run.js";
import { letGo } from "../run/select.js";
import { ARMS } from "../stats/arms/types.js";
import { findRoot } from "../suite/project.js";
import { type Bench, suitesOf, withBench } from "./bench.js";
import type { Comparison } from "./comparison.js";
import { armSelection, type ComparisonOptions, type ComparisonRequest, checkRequest, requestOf } from "./options.js";
import { type Pairing, pair } from "./pairing.js";
import { asReleased } from "./released.js";
import { findResumption, mismatch, type Resumption } from "./resume.js";
import { runArms } from "./run-arms.js";
import { armsOf } from "./variant.js";
import { comparisonProblems, comparisonWarnings } from "./verdict/outcome.js";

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
  const suites = await suitesOf(bench, resumption ? join(bench.root, resumption.file) : request.target);
  const { tree } = named.variant;
  const pairings: Pairing[] = [];
  // A check has one suite to a comparison, and goes on with the cases that it began with.
  if (resumption?.firstCases !== undefined) suites[0] = await asReleased(bench, suites[0] as LoadedSuite, named.base);
  for (const own of narrow(suites, armSelection(request))) {
    if (tree.kind === "folder" && isWithin(own.spec.file, tree.path)) {
      throw usageError("compare.no-draft", "This suite lies in the draft's own folder.", {
        file: own.spec.file,
        hint: "Name the working tree's suite by its file, or use --variant draft for the working tree itself.",
      });
    }
    const pairing = await pair(bench, own, named, request, resumption?.firstCases);
    if (resumption && resumption.fingerprint !== pairing.fingerprint)
      throw mismatch(resumption.earlier.id, "its agent has changed since it began");
    // Only the first keeps its hosts, so that many suites do not hold many processes.
    if (pairings.length > 0) for (const arm of ARMS) letGo(pairing.arms[arm].suite);
    pairings.push(pairing);
  }
  return pairings;
}

/** One after another, each with what the earlier ones left of the budget. */
export async function runAll(
  bench: Bench,
  pairings: Pairing[],
  request: ComparisonRequest & { budgetUsd: number },
  resumption?: Resumption,
): Promise<Pick<ComparisonOutcome, "comparisons" | "problems">> {
  const comparisons: Comparison[] = [];
  const problems: Problem[] = [];
  let { budgetUsd } = request;
  for (const pairing of pairings) {
    const suite = pairing.own.spec.name;
    if (budgetUsd <= 0 || comparisons.at(-1)?.stoppedBy) {
      const message = `${suite} was not compared, since the comparison before it ${budgetUsd <= 0 ? "used the budget up" : "stopped early"}.`;
      const exit = problems.some((one) => one.exit === EXIT.interrupted) ? EXIT.interrupted : EXIT.noAnswer;
      problems.push({ code: "compare.suite-left", message, suite, exit });
      continue;
    }
    await bench.workspace.fleet?.admit(Object.values(pairing.named), request.prepare);
    const { comparison, usedUsd } = await runArms(bench, pairing, { ...request, budgetUsd }, resumption?.earlier);
    budgetUsd = Number((budgetUsd - usedUsd).toFixed(6));
    comparisons.push(comparison);
    problems.push(...comparisonProblems(comparison));
    for (const warning of comparisonWarnings(comparison)) bench.workspace.warn(warning);
  }
  return { comparisons, problems };
}
