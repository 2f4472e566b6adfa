/** What a run means for the exit code. */
import { EXIT, type ExitCode, type Fault } from "../base/errors.js";
import { formatCount } from "../base/text.js";
import type { RunHead } from "./artifact.js";
import type { BaselineReport } from "./baseline-report.js";

export interface Problem extends Fault {
  exit: ExitCode;
}

const MOST_UNSCORED = 0.1;
const GUARDRAILS = { cost: "cost", latency: "time" } as const;

/** The lowest exit code that is not 0 wins. */
export function exitOf(problems: readonly Problem[]): ExitCode {
  return problems.reduce<ExitCode>(
    (lowest, { exit }) => (lowest === EXIT.ok || exit < lowest ? exit : lowest),
    EXIT.ok,
  );
}

export function problemsOf(head: RunHead): Problem[] {
  const { suite, stoppedBy, threshold, baseline, summary } = head;
  if (stoppedBy) {
    const hint =
      stoppedBy.code === "run.misplaced-call"
        ? stoppedBy.hint
        : `${stoppedBy.hint ?? ""} To go on: stillpass run --resume ${head.id}`.trim();
    if (stoppedBy.code === "run.interrupted") return [{ ...stoppedBy, hint, exit: EXIT.interrupted }];
    const decided = baseline?.verdict === "regressed" ? gateProblems(suite, baseline) : [];
    return [...decided, { ...stoppedBy, hint, exit: EXIT.noAnswer }];
  }

  const problems = baseline ? gateProblems(suite, baseline) : [];
  const { attempts, unscored, passRate } = summary;
  const tooManyUnscored = unscored > MOST_UNSCORED * attempts;
  if (tooManyUnscored) {
    const message = `${suite}: only ${formatCount(attempts - unscored)} of ${formatCount(attempts)} scored, so there is no answer.`;
    problems.unshift({
      code: "run.unscored",
      message,
      hint: `To run the rest again: stillpass run --resume ${head.id}`,
      exit: EXIT.noAnswer,
    });
  }
  if (threshold !== undefined && passRate !== null && passRate < threshold - 1e-9) {
    // With many attempts missing, it is under only if it would be had they all passed.
    const best = (passRate * (attempts - unscored) + unscored) / attempts;
    const message = `${suite}: the pass rate of ${percent(passRate)} is under the threshold of ${percent(threshold)}.`;
    if (!tooManyUnscored || best < threshold) problems.push({ code: "run.under-threshold", message, exit: EXIT.worse });
  }
  return problems;
}

export function gateProblems(suite: string, report: BaselineReport): Problem[] {
  const problems: Problem[] = [];
  const { verdict } = report;
  if (verdict === "regressed")
    problems.push({ code: "gate.regressed", message: `${suite} regressed against its baseline.`, exit: EXIT.worse });
  for (const [key, noun] of Object.entries(GUARDRAILS)) {
    if (report[key as keyof typeof GUARDRAILS].status !== "broken") continue;
    problems.push({
      code: `gate.${key}`,
      message: `${suite}: the ${noun} of a successful case rose past its limit.`,
      exit: EXIT.worse,
    });
  }
  if (verdict === "too-few" || verdict === "inconclusive") {
    const what =
      verdict === "too-few" ? "too few cases could be compared with the baseline" : "the gate is inconclusive";
    problems.push({ code: `gate.${verdict}`, message: `${suite}: ${what}.`, exit: EXIT.noAnswer });
  }
  return problems;
}

export function percent(share: number): string {
  const rounded = Number((share * 100).toFixed(1));
  // Nearly all is not all, and nearly none is not none.
  return share < 1 && rounded === 100 ? ">99.9%" : share > 0 && rounded === 0 ? "<0.1%" : `${rounded}%`;
}
