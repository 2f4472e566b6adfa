/** Reads a run as a baseline, and refuses one that would bias a verdict. */
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../base/errors.js";
import { mean } from "../stats/reliability.js";
import type { BaselineCase, Outcome } from "../stats/types.js";
import type { CaseResult, RunHead, StoredRun } from "./artifact.js";
import { readHeader } from "./journal.js";
import { outcomeOf, tallyOf } from "./results.js";
import { ARTIFACT_FILE, readRun, runFolder, runIds, suiteFile } from "./store.js";

export type CaseIdentity = Pick<CaseResult, "name" | "inputHash" | "gradingHash" | "tags">;

export interface Baseline {
  path: string;
  head: RunHead;
  cases: (CaseIdentity & BaselineCase)[];
}

export function asBaseline(run: StoredRun, suite?: string): Baseline {
  const { head, path: file } = run;
  const unfit = unfitness(head, suite);
  if (unfit)
    throw usageError("baseline.unfit", `This run cannot be a baseline: ${unfit[0]}.`, { file, hint: unfit[1] });
  const cases = Array.from(run.cases(), ({ name, inputHash, gradingHash, tags, attempts }) => ({
    name,
    inputHash,
    gradingHash,
    tags,
    ...summarise(attempts.map(outcomeOf)),
  }));
  if (cases.some(({ scored }) => scored > 0)) return { path: file, head, cases };
  throw usageError("baseline.unfit", "This run cannot be a baseline: none of its attempts was scored.", { file });
}

/** The cause, and the way out. */
function unfitness(head: RunHead, suite: string | undefined): [string, string] | undefined {
  if (suite !== undefined && head.suite !== suite) {
    return [`it is of the suite "${head.suite}", not "${suite}"`, "For several suites, give a folder of <suite>.json."];
  }
  if (head.status !== "complete")
    return ["it stopped before its end", `Finish it with: stillpass run --resume ${head.id}`];
  if (head.baseline && head.baseline.rule !== "strict") {
    return [
      "a gate chose when to stop it, so it looks better or worse than the agent is",
      "Make a baseline with a run that has no --baseline.",
    ];
  }
  return undefined;
}

function summarise(outcomes: Outcome[]): BaselineCase {
  const scored = outcomes.filter(({ status, followUp }) => status !== "unscored" && !followUp);
  const meanOf = (values: (number | null)[]): number | null =>
    values.includes(null) ? null : mean(values as number[]);
  return {
    ...tallyOf(outcomes),
    usd: meanOf(scored.map(({ usd }) => usd)),
    seconds: meanOf(scored.map(({ seconds }) => seconds)),
  };
}

/**
 * A baseline for each suite, or `undefined` for one that is new.
 * `last` is each suite's newest run that can be a baseline.
 */
export async function findBaselines(
  reference: string,
  suites: string[],
  cwd: string,
  root: string,
): Promise<(Baseline | undefined)[]> {
  const path = resolve(cwd, reference);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() && !existsSync(join(path, ARTIFACT_FILE));
  const baselines: (Baseline | undefined)[] = [];
  for (const suite of suites) {
    let run: StoredRun | undefined;
    if (isFolder) run = existsSync(suiteFile(path, suite)) ? await readRun(suiteFile(path, suite)) : undefined;
    else run = reference === "last" ? await lastFit(root, suite) : await readRun(reference, { cwd });
    baselines.push(run && asBaseline(run, suite));
  }
  if (baselines.some(Boolean)) return baselines;
  const where = isFolder ? `The folder ${reference} holds` : "This project has";
  const hint = isFolder ? `Make one with: stillpass run --report ${reference}` : "Make one with: stillpass run";
  throw usageError(
    "baseline.not-found",
    `${where} no baseline for ${suites.map((suite) => `"${suite}"`).join(" or ")}.`,
    { hint },
  );
}

async function lastFit(root: string, suite: string): Promise<StoredRun | undefined> {
  for (const id of runIds(root)) {
    const folder = runFolder(root, id);
    if (!existsSync(join(folder, ARTIFACT_FILE)) || (await readHeader(folder)).suite !== suite) continue;
    const run = await readRun(folder);
    if (!unfitness(run.head, suite) && !run.head.filter) return run;
  }
  return undefined;
}
