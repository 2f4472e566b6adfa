/** Runs an attempt's checks in order and gives its status. */
import { asText, isObject } from "../base/json.js";
import { clip, messageOf } from "../base/text.js";
import type { Metrics } from "../suite/types.js";
import { describeUnreadable } from "./answer.js";
import { checkContext } from "./context.js";
import { checkExpect } from "./expect.js";
import type { AttemptStatus, BoundCheck, CheckResult, Grading, GradingInput } from "./types.js";
import { CheckUndecided } from "./undecided.js";
import { quote } from "./violations.js";

export type { Grading, GradingInput } from "./types.js";

const REASON_LIMIT = 4000;

/** The outcome of a check that takes over its stored result. */
export class ReusableResults {
  readonly result: CheckResult;

  constructor(result: CheckResult) {
    this.result = result;
  }
}

export async function grade(
  grading: Grading,
  performance: GradingInput,
): Promise<{ status: AttemptStatus; reason?: string; checks: CheckResult[] }> {
  const { expect, cascade } = grading;
  const checks: CheckResult[] = [];
  if (expect) checks.push(await decide("expect", () => checkExpect(expect, grading, performance), grading));
  for (const check of grading.checks) {
    const { name } = check;
    const stopper = cascade === "run-all" ? undefined : checks.find(({ status }) => status !== "passed");
    if (stopper) checks.push({ name, status: "skipped", skippedBy: stopper.name });
    else if ("judge" in check) checks.push(await decideByJudge(check, performance, grading));
    else checks.push(await decide(name, () => check.run(checkContext(performance)), grading));
  }

  const failure = checks.find(({ status }) => status === "failed");
  const decisive = failure ?? checks.find(({ status }) => status === "error");
  if (!decisive) return { status: "passed", checks };
  const reason = `${decisive.name}: ${decisive.reason}`;
  if (!failure) return { status: "error", reason, checks };
  const namedByExpect = expect && failure === checks[0];
  const replyProblem = namedByExpect ? undefined : describeUnreadable(performance, grading);
  return { status: "failed", reason: replyProblem ? `${reason} (${replyProblem})` : reason, checks };
}

/** The gateway's side fills in what the judge spent. */
async function decideByJudge(
  { name, judge }: Extract<BoundCheck, { judge: unknown }>,
  performance: GradingInput,
  grading: Grading,
): Promise<CheckResult> {
  let missed: string[] = [];
  const ask = async (): Promise<unknown> => {
    // Whatever goes wrong in a judge says nothing of the agent.
    const outcome = await judge.ask(performance).catch((thrown) => {
      throw new CheckUndecided(messageOf(thrown));
    });
    ({ missed } = outcome as { missed: string[] });
    return outcome;
  };
  const result = await decide(name, ask, grading);
  return { ...result, judge: { model: judge.model, hash: judge.hash, missed, usd: null } };
}

async function decide(name: string, run: () => unknown, grading: Grading): Promise<CheckResult> {
  try {
    return readOutcome(name, await run(), grading);
  } catch (thrown) {
    const reason = tidy(messageOf(thrown), grading) || "threw without a message";
    return { name, status: CheckUndecided.is(thrown) ? "error" : "failed", reason };
  }
}

function readOutcome(name: string, outcome: unknown, grading: Grading): CheckResult {
  if (outcome instanceof ReusableResults) return { ...outcome.result, kept: true };
  if (outcome === true) return { name, status: "passed" };
  if (outcome === false) return { name, status: "failed", reason: "returned false" };
  if (!isObject(outcome) || typeof outcome.passed !== "boolean") {
    throw new CheckUndecided(`returned ${quote(outcome, grading)}. Return true, false or { passed, reason }.`);
  }
  const result: CheckResult = { name, status: outcome.passed ? "passed" : "failed" };
  const reason = tidy(asText(outcome.reason ?? ""), grading);
  if (reason || !outcome.passed) result.reason = reason || "did not pass";
  if (isObject(outcome.metrics)) result.metrics = readMetrics(outcome.metrics, grading);
  return result;
}

/** Leaves out what an artifact cannot hold as a metric, such as `NaN`. */
function readMetrics(given: Record<string, unknown>, grading: Grading): Metrics {
  const metrics: Metrics = {};
  for (const [key, value] of Object.entries(given)) {
    if (typeof value === "string") metrics[key] = tidy(value, grading);
    else if (typeof value === "bigint") metrics[key] = Number(value);
    else if (typeof value === "boolean" || (typeof value === "number" && Number.isFinite(value))) metrics[key] = value;
  }
  return metrics;
}

function tidy(text: string, grading: Grading): string {
  return text && clip(grading.mask(text).trim(), REASON_LIMIT);
}
