/** Puts an attempt, fresh or stored, to its checks. */
import { grade } from "../../../checks/cascade.js";
import type { BoundCheck, Performance } from "../../../checks/types.js";
import type { CheckSpec } from "../../../suite/manifest.js";
import { modelName } from "../../../suite/models/helper-models.js";
import type { CheckFunction } from "../../../suite/types.js";
import type { Conduct } from "../../protocol.js";
import type { Running } from "../attempt/context.js";
import { asHelper, during, type Verdict, verdictOf } from "../attempt/phases.js";
import type { Stage } from "../prepare-suite.js";

export async function gradeAttempt(
  stage: Stage,
  attempt: Running,
  { turns, trace, usd, seconds }: Conduct,
): Promise<Verdict> {
  const { case: testCase, variant, stored } = attempt.order;
  const { expect, reference, history, user, context = {} } = testCase;
  const performance: Performance = {
    turns,
    trace,
    usd,
    seconds,
    reference,
    context,
    history,
    goal: user?.goal,
    state: attempt.state,
    dir: () => attempt.dir,
  };
  const { withStoredResults } = stored ? await import("./stored-checks.js") : {};
  const ending = await during(stage, attempt, "checks", () => {
    // A rewording is held to the case's `expect` alone.
    const specs = variant ? [] : [...stage.suite.checks, ...(testCase.checks ?? [])];
    const checks = specs.map((spec) => bind(stage, attempt, spec));
    const grading = {
      expect,
      checks: (stored && withStoredResults?.(checks, stored)) ?? checks,
      cascade: stage.suite.settings.cascade,
      lookUp: (ref) => stage.code.lookUp(ref, testCase),
      mask: stage.link.masker.text,
    } satisfies Parameters<typeof grade>[0];
    return grade(grading, performance);
  });
  if (!("value" in ending)) return verdictOf(stage, attempt, ending);
  // The same attempt would leave its checks just as undecided.
  const { status, reason, checks } = ending.value;
  return { status, reason, checks, graded: true, retry: status === "error" ? "never" : undefined };
}

function bind(stage: Stage, attempt: Running, { name, run, hash }: CheckSpec): BoundCheck {
  if ("judge" in run) {
    const ask = (performance: Performance): Promise<unknown> =>
      asHelper(stage, attempt, name, async () => {
        const { runJudge, modelOf } = await import("./helper-models.js");
        return runJudge(run.judge, performance, modelOf(stage, attempt, run.judge), { mask: stage.link.masker.text });
      });
    return { name, judge: { model: modelName(run.judge), hash, ask } };
  }
  if (!("command" in run)) return { name, run: stage.code.functionOf(run, attempt.order.case) as CheckFunction };
  return {
    name,
    run: async (context) =>
      run.pythonFunction
        ? (await import("../programs/python-functions.js")).pythonCheck(run, context, attempt, stage.link)
        : (await import("./command-check.js")).commandCheck(run, context, attempt, stage.link),
  };
}
