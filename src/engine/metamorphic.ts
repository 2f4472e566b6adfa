/** Runs a case's rewordings after each of its attempts, and holds them to what the attempt did. */
import { hashOf } from "../base/hash.js";
import { stepsOfTurn, viewOf } from "../checks/context.js";
import type { CheckResult } from "../checks/types.js";
import type { AttemptOrder, Execution } from "../host/index.js";
import type { CaseSpec, ResolvedSettings } from "../suite/manifest.js";
import { gapIn } from "../trace/gaps.js";
import type { Executor } from "./executor.js";

const NAME = "metamorphic";

/** With its variants, a case is graded by more, and no longer pairs with a run that left them out. */
export function gradedWithVariants(testCase: CaseSpec): CaseSpec {
  return testCase.variants?.length
    ? { ...testCase, gradingHash: hashOf([testCase.gradingHash, testCase.variants]) }
    : testCase;
}

/** Each variant has its own thread and its own setup. The host checks it against the case's `expect`. */
export function withVariants(executor: Executor, cascade: ResolvedSettings["cascade"]): Executor {
  return {
    stop: (attemptError) => executor.stop(attemptError),
    async execute(order) {
      const own = await executor.execute(order);
      const { variants = [] } = order.case;
      if (variants.length === 0 || !own.graded || own.halt) return own;
      const stopper = cascade === "run-all" ? undefined : own.checks.find(({ status }) => status !== "passed");
      if (stopper)
        return { ...own, checks: [...own.checks, { name: NAME, status: "skipped", skippedBy: stopper.name }] };

      const runs: Execution[] = [];
      for (const variant of variants.keys()) {
        const run = await executor.execute({ ...order, id: `${order.id}v${variant + 1}`, variant: variant + 1 });
        runs.push(run);
        if (run.halt || (run.status === "error" && run.retry !== "never")) break;
      }
      const check = compare(order, own, runs);
      const decisive = own.status === "failed" || check.status === "passed" ? undefined : check;
      const unsettled = check.status === "error" ? runs.find(({ status }) => status === "error") : undefined;
      return {
        ...own,
        ...(decisive && {
          status: check.status as Execution["status"],
          reason: `${NAME}: ${check.reason}`,
          retry: unsettled ? unsettled.retry : "never",
        }),
        halt: runs.find(({ halt }) => halt)?.halt,
        checks: [...own.checks, check],
        spentUsd: runs.reduce((sum, run) => sum + run.spentUsd, own.spentUsd),
        variants: runs.map(({ turns, graded, trace }, index) => ({
          input: variants[index] ?? null,
          output: graded ? turns.at(-1)?.output : undefined,
          trace,
        })),
      };
    },
  };
}

function compare({ case: testCase }: AttemptOrder, own: Execution, runs: Execution[]): CheckResult {
  const toolsOf = ({ trace, turns }: Execution): string | undefined => {
    if (gapIn(trace, "tool-calls")) return undefined;
    // A simulated user may need more turns for one wording than for another.
    const steps = trace && (testCase.user ? trace.steps : stepsOfTurn(trace, turns.length));
    return steps
      ? [...new Set(viewOf(steps).toolCalls.map(({ name }) => name))].sort().join(", ") || "no tool"
      : undefined;
  };
  const expected = toolsOf(own);
  const broken: string[] = [];
  const undecided: string[] = [];
  runs.forEach((run, index) => {
    const [variant, called] = [`variant ${index + 1}`, toolsOf(run)];
    if (run.graded && called !== undefined && expected !== undefined && called !== expected)
      broken.push(`${variant} calls ${called}, not ${expected}`);
    if (run.status !== "passed") (run.status === "failed" ? broken : undecided).push(`${variant}: ${run.reason}`);
    else if ((called === undefined || expected === undefined) && !testCase.expect)
      undecided.push(`${variant} cannot be compared: the trace is unknown or partial, and the case has no expect`);
  });
  const metrics = { variants: runs.length };
  if (broken.length > 0) return { name: NAME, status: "failed", reason: broken.join("; "), metrics };
  return undecided.length > 0
    ? { name: NAME, status: "error", reason: undecided.join("; "), metrics }
    : { name: NAME, status: "passed", metrics };
}
