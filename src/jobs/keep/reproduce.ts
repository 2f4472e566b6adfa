/** Runs a drafted case against the live model, shadowed and on a budget, before it is kept. */

import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Attempt } from "../../artifact/index.js";
import { EXIT, INTERRUPTED, StillpassError, usageError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { ExperimentContext } from "../../engine/index.js";
import { fixedRepeats, runExperiment } from "../../engine/index.js";
import { attemptFile, Budget, type Cassette, readCassette, SUITE_FILE } from "../../gateway/index.js";
import { bypassesGateway } from "../../host/index.js";
import { cassetteFolder, type LoadedSuite, loadSuite, withOnly } from "../../loader/index.js";
import { checkSelection } from "../../run/index.js";
import type { KeptLabel } from "../../suite/options/kept.js";
import type { JobHead } from "../job.js";
import type { SuiteChoice } from "./choose-suite.js";
import type { KeptDraft } from "./draft.js";
import { missedStubs } from "./stubs.js";

const REPEATS = { usual: 3, most: 5 };
const BUDGET_USD = { least: 0.05, unknown: 1, most: 5 };

export type ReproductionAttempt = Pick<Attempt, "repeat" | "status" | "reason" | "usd" | "seconds">;

export interface ReproductionOptions {
  repeats?: number;
  /** In USD, for each attempt. */
  budget?: number;
  /** Pays for every attempt, in place of a budget for each. A case that it does not cover in full is not kept. */
  sharedBudget?: Budget;
  /** Goes on after an attempt that made no call which the gateway saw. */
  allowUnobserved?: boolean;
  signal?: AbortSignal;
  onAttempt?(attempt: ReproductionAttempt): void;
}

export interface Reproduction {
  attempts: ReproductionAttempt[];
  label: KeptLabel;
  failed: number;
  scored: number;
  /** The tools that an attempt called with arguments which no stub of theirs fits. */
  missedStubs: string[];
  /** The cassette of the first attempt that failed, and the suite's own. */
  recording: { attempt: Cassette; suite: Cassette; trace: Attempt["trace"] } | undefined;
}

export function limitsOf(
  { usd }: JobHead,
  { repeats = REPEATS.usual, budget }: ReproductionOptions,
): { repeats: number; budget: number } {
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > REPEATS.most)
    throw usageError(
      "usage.option-value",
      `--repeats must be a whole number from 1 to ${REPEATS.most}, not ${repeats}.`,
    );
  checkSelection({ budget });
  const { least, unknown, most } = BUDGET_USD;
  return { repeats, budget: budget ?? (usd === null ? unknown : Math.min(most, Math.max(least, 2 * usd))) };
}

/** One failure proves little. */
export function labelOf(failed: number, scored: number): KeptLabel {
  return failed >= 2 && failed > scored / 2 ? "regression" : failed > 0 ? "flaky" : "not reproduced";
}

/** The reproduction's runs and cassettes stay in the command's scratch folder, since they may hold what was redacted. */
export async function reproduce(
  { workspace, root, fleet }: ExperimentContext,
  { spec }: LoadedSuite,
  { name, fields, stubs, kept, redaction }: KeptDraft,
  {
    repeats,
    budget,
    sharedBudget,
    env,
    profile,
    allowUnobserved,
    signal,
    onAttempt,
  }: ReproductionOptions & SuiteChoice & { repeats: number; budget: number },
): Promise<Reproduction> {
  if (bypassesGateway(spec.agent)) {
    const message = `The model calls of "${spec.name}" do not pass the gateway, so it can be neither shadowed nor held to a budget.`;
    throw usageError("keep.unobserved", message, { file: spec.file, hint: "Keep the case with --no-reproduce." });
  }
  const scratch = mkdtempSync(join(workspace.hostServer.scratch, "keep-"));
  const importBudget = sharedBudget ?? new Budget(budget);
  const only = { ...fields, kept: { job: kept.job, status: kept.status } } as JsonObject;
  const suite = await loadSuite(workspace, spec.file, {
    ...{ root, env, profile, importBudget, mayCall: true, shadow: true, record: scratch },
    recast: withOnly(only),
  });
  suite.spec.settings = { ...suite.spec.settings, repeats: 1 };
  const folder = cassetteFolder(spec.file, root, scratch);
  const attempts: ReproductionAttempt[] = [];
  const missed = new Set<string>();
  let isOverBudget = false;
  let recording: Reproduction["recording"];

  // A run an attempt, so that each has a budget of its own.
  for (let repeat = 1; repeat <= repeats; repeat++) {
    const selection = { budget: importBudget.limitUsd, env, profile, allowUnobserved, record: scratch, shadow: true };
    const [run] = await runExperiment({
      ...{ workspace, root: scratch, fleet, signal },
      arms: [{ suite, selection, derived: { only, cassettes: folder } }],
      rule: fixedRepeats(1),
      budget: repeat === 1 || sharedBudget ? importBudget : new Budget(budget),
    });
    Object.assign(suite, { firstHost: undefined, charges: [] });
    const { stoppedBy } = run.head;
    if (stoppedBy?.code === INTERRUPTED.code)
      throw new StillpassError(EXIT.interrupted, { ...INTERRUPTED, hint: "Nothing was kept." });
    if (stoppedBy && stoppedBy.code !== "budget.spent")
      throw new StillpassError(EXIT.noAnswer, redaction.of(stoppedBy));
    const { status = "error", reason, usd = null, seconds = 0, trace = null } = [...run.cases()][0]?.attempts[0] ?? {};
    isOverBudget = stoppedBy !== undefined && status === "error";
    if (isOverBudget && sharedBudget) throw new StillpassError(EXIT.noAnswer, sharedBudget.exhausted());
    const why = isOverBudget ? `it would cost more than $${budget}` : reason;
    const tried = { repeat, status, reason: redaction.of(why), usd, seconds };
    for (const tool of missedStubs(stubs, trace)) missed.add(tool);
    attempts.push(tried);
    onAttempt?.(tried);
    const file = join(folder, attemptFile(name, 1));
    if (status === "failed" && !recording && existsSync(file))
      recording = { attempt: readCassette(file), suite: readCassette(join(folder, SUITE_FILE)), trace };
  }

  const scored = attempts.filter(({ status }) => status !== "error").length;
  const failed = attempts.filter(({ status }) => status === "failed").length;
  if (scored > 0)
    return { attempts, label: labelOf(failed, scored), failed, scored, missedStubs: [...missed], recording };
  throw new StillpassError(EXIT.noAnswer, {
    code: "keep.no-answer",
    message: `No attempt could be scored, so nothing was kept: ${attempts.at(-1)?.reason}.`,
    hint: `${isOverBudget ? "Raise --budget" : "Try again"}, or keep the case with --no-reproduce.`,
  });
}
