/** What a run means for the exit code. */
import type { ErrorCode } from "../base/codes.js";
import { EXIT, type ExitCode, type Fault } from "../base/errors.js";
import { clip, formatCount, listSome, percent, plural } from "../base/text.js";
import { type BaselineReport, type CaseComparison, isLost } from "./baseline-report.js";
import type { RunHead } from "./format.js";

export interface Problem extends Fault {
  exit: ExitCode;
  /** Missing when it is the whole command's. */
  suite?: string;
}

export const MAX_UNSCORED = 0.1;
const MAX_NAMED = 3;
const GUARDRAILS = [
  ["cost", "cost"],
  ["latency", "time"],
] as const;

/** The lowest exit code that is not 0 wins. */
export function exitOf(problems: readonly Problem[]): ExitCode {
  return problems.reduce<ExitCode>(
    (lowest, { exit }) => (lowest === EXIT.ok || exit < lowest ? exit : lowest),
    EXIT.ok,
  );
}

/** In a replay nothing is left to chance: an unscored attempt means that the agent has left its recording. */
export function tooManyUnscored({ summary, replayed }: RunHead): boolean {
  return summary.unscored > (replayed ? 0 : MAX_UNSCORED * summary.attempts);
}

/** No attempt that was scored came as far as its checks. */
export function alwaysCrashed({ summary: { attempts, unscored, crashed } }: RunHead): boolean {
  return crashed === attempts - unscored;
}

export function problemsOf(head: RunHead): Problem[] {
  const { suite, stoppedBy, baseline } = head;
  const gated = baseline ? gateProblems(suite, baseline) : [];
  const problems = stoppedBy
    ? stopProblems(head, stoppedBy, gated)
    : [...unscored(head), ...gated, ...crashed(head), ...underThreshold(head)];
  return problems.map((problem) => ({ ...problem, suite }));
}

/** A run that has a baseline, and is worse by its verdict, a guardrail or the threshold. */
export function isRed(head: RunHead): boolean {
  return head.baseline !== undefined && problemsOf(head).some(({ exit }) => exit === EXIT.worse);
}

export function withResumeCommand(hint: string | undefined, id: string): string {
  return `${hint ?? ""} To go on: stillpass run --resume ${id}`.trim();
}

export function withSearchResumeCommand(fault: Fault, { command, id }: NonNullable<RunHead["search"]>): Fault {
  if (!isResumable(fault)) return fault;
  return { ...fault, hint: `${fault.hint ?? ""} To go on: stillpass ${command} --resume ${id}`.trim() };
}

/** False where the suite or its agent must change first, which takes a new start. */
export function isResumable({ code }: Fault): boolean {
  return !/^(run\.misplaced-call$|shadow\.|compare\.|fold\.)/.test(code);
}

function stopProblems(head: RunHead, stoppedBy: Fault, gated: Problem[]): Problem[] {
  // `run --resume` refuses these. Their stop already says how to go on, or their routine does so by itself.
  const isPlain = !(head.comparison ?? head.search ?? head.scoredFrom ?? head.routine);
  const hint = isResumable(stoppedBy) && isPlain ? withResumeCommand(stoppedBy.hint, head.id) : stoppedBy.hint;
  if (stoppedBy.code === "run.interrupted") return [{ ...stoppedBy, hint, exit: EXIT.interrupted }];
  return [...gated.filter(({ exit }) => exit === EXIT.worse), { ...stoppedBy, hint, exit: EXIT.noAnswer }];
}

function unscored(head: RunHead): Problem[] {
  if (!tooManyUnscored(head)) return [];
  const { attempts, unscored } = head.summary;
  const scored =
    unscored === attempts
      ? `none of ${plural(attempts, "attempt")} could be scored`
      : `only ${formatCount(attempts - unscored)} of ${formatCount(attempts)} scored`;
  const message = `${head.suite}: ${scored}, so there is no answer.`;
  return [{ code: "run.unscored", message, hint: howToScoreTheRest(head), exit: EXIT.noAnswer }];
}

function howToScoreTheRest({ id, replayed, comparison, search, scoredFrom, routine, checks }: RunHead): string {
  if (replayed) return "If the change is meant, record again with --record.";
  if (scoredFrom ?? routine) return `If only a judge failed: stillpass score ${id}`;
  if (comparison) return `To run the rest again: stillpass compare start --resume ${comparison.id}`;
  if (search) return `To run the rest again: stillpass ${search.command} --resume ${search.id}`;
  const onlyChecks = checks.length > 0 ? ` (or, if only a judge failed: stillpass score ${id})` : "";
  return `To run the rest again: stillpass run --resume ${id}${onlyChecks}`;
}

/** An arm is for its comparison or search to judge. */
function crashed(head: RunHead): Problem[] {
  if (!alwaysCrashed(head) || tooManyUnscored(head) || head.comparison || head.search) return [];
  const message = `${head.suite}: the agent threw or hit a limit in every attempt, and never answered.`;
  return [{ code: "run.crashed", message, exit: EXIT.worse }];
}

/** The pass rate weighs each case alike and leaves follow-ups out, so it holds for a gate's uneven attempts too. */
function underThreshold(head: RunHead): Problem[] {
  const { suite, threshold, repeats, summary } = head;
  const { cases, attempts, passed, unscored, passRate } = summary;
  if (threshold === undefined || passRate === null || passRate >= threshold - 1e-9) return [];
  if (tooManyUnscored(head)) {
    // The rate is under the threshold only if it would be had the missing attempts passed. Counts show that only where
    // cases weigh alike.
    const even = attempts === cases * repeats && !head.baseline?.attempts.followUps;
    if (!even || (passed + unscored) / attempts >= threshold - 1e-9) return [];
  }
  const message = `${suite}: the pass rate of ${percent(passRate)} is under the threshold of ${percent(threshold)}.`;
  return [{ code: "run.under-threshold", message, exit: EXIT.worse }];
}

function gateProblems(suite: string, report: BaselineReport): Problem[] {
  const problems: Problem[] = [];
  const { verdict, regressed } = report;
  if (verdict === "regressed") {
    const message = `${suite} regressed against its baseline${regressed.length > 0 ? `, in ${some(regressed)}` : ""}.`;
    problems.push({ code: "gate.regressed", message, exit: EXIT.worse });
  }
  for (const [key, noun] of GUARDRAILS) {
    if (report[key].status !== "broken") continue;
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

/** What a gate lets pass, and a person should still know of. */
export function warningsOf({ suite, baseline }: RunHead): Fault[] {
  if (!baseline || !["improved", "unchanged", "borderline"].includes(baseline.verdict)) return [];
  const warnings: Fault[] = [];
  const warn = (code: ErrorCode, text: string): number => warnings.push({ code, message: `${suite}: ${text}.` });
  const named = (code: ErrorCode, what: string, chosen: (one: CaseComparison) => boolean): void => {
    const names = baseline.cases.filter(chosen).map(({ name }) => name);
    if (names.length > 0) warn(code, `${plural(names.length, "case")} ${what}: ${some(names)}`);
  };
  if (baseline.verdict === "borderline")
    warn("gate.borderline", "the pass rate may have fallen, but that is not proved");
  named("gate.suspect", "may have broken", ({ status }) => status === "suspect");
  named("gate.cases-lost", "went uncompared, being removed or changed", isLost);
  named("gate.cases-unscored", "went uncompared, being unscored", ({ status }) => status === "unscored");
  if (baseline.consistency?.fell) warn("gate.consistency", "attempts agree less often than on the baseline");
  return warnings;
}

export function some(names: string[]): string {
  return listSome(names, MAX_NAMED, quotedName);
}

/** Erasure finds a case's name in stored summaries by this form. */
export const quotedName = (name: string): string => JSON.stringify(clip(name, 60));
