/** Runs an attempt's checks in order and gives its status. */
import { messageOf } from "../base/text.js";
import { describeUnreadable } from "./answer.js";
import { checkContext } from "./context.js";
import { checkExpect } from "./expect.js";
import type { JudgeOutcome } from "./judge/judge.js";
import { readOutcome, tidy } from "./outcome.js";
import type { AttemptStatus, BoundCheck, CheckResult, Grading, GradingInput } from "./types.js";
import { CheckUndecided } from "./undecided.js";

export type { Grading, GradingInput } from "./types.js";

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
  let scales: JudgeOutcome["scales"];
  const ask = async (): Promise<unknown> => {
    // Whatever goes wrong in a judge says nothing of the agent.
    const outcome = await judge.ask(performance).catch((thrown) => {
      throw new CheckUndecided(messageOf(thrown));
    });
    ({ missed, scales } = outcome as JudgeOutcome);
    return outcome;
  };
  const result = await decide(name, ask, grading);
  return { ...result, ...scales, judge: { model: judge.model, hash: judge.hash, missed, usd: null } };
}

async function decide(name: string, run: () => unknown, grading: Grading): Promise<CheckResult> {
  try {
    const outcome = await run();
    return outcome instanceof ReusableResults ? { ...outcome.result, kept: true } : readOutcome(name, outcome, grading);
  } catch (thrown) {
    const reason = tidy(messageOf(thrown), grading) || "threw without a message";
    return { name, status: CheckUndecided.is(thrown) ? "error" : "failed", reason };
  }
}
