/** The little of each case that summaries and lists need, so that a whole run fits in memory. */
import type { CheckResult } from "../../checks/types.js";
import type { Attempt, CaseResult, StoredRun } from "../../run/artifact.js";
import type { CaseComparison } from "../../run/baseline-report.js";
import type { Tally } from "../../stats/reliability.js";
import type { Spend } from "../../trace/types.js";
import { STANDINGS } from "../standing-words.js";
import { type Cause, causesOf } from "./causes.js";
import { instructionChanges, type LineChanges, partingsOf, partingWords } from "./partings.js";
import type { CaseRef, PartingKind } from "./view.js";

export type AttemptDigest = Pick<Attempt, "repeat" | "status" | "usd" | "seconds">;

export interface CaseDigest extends CaseRef, Tally {
  tags?: string[];
  comparison?: CaseComparison;
  attempts: AttemptDigest[];
  /** Each with the attempts that it struck. */
  causes: { cause: Cause; repeats: number[] }[];
  partings: Partial<Record<PartingKind, string[]>>;
}

export interface CheckTotals extends Record<CheckResult["status"], number> {
  /** For a judge. `usd` is `null` when some cost is unknown. */
  judge?: { model: string; usd: number | null };
}

export interface RunDigest {
  /** Those that most need a look come first. */
  cases: CaseDigest[];
  checks: Map<string, CheckTotals>;
  tokens: Tokens;
  /** Against the baseline, in the first case that moved and shows a change. */
  instructions?: { of: CaseRef; changes: LineChanges };
}

export type Tokens = Omit<Spend, "usd">;

/** Finds a case on the baseline by its name. */
export type BaselineCases = (name: string) => CaseResult | undefined;

export function baselineCases(baseline: StoredRun): BaselineCases {
  const indexes = new Map(Array.from(baseline.cases(), ({ name }, index) => [name, index]));
  return (name) => {
    const index = indexes.get(name);
    return index === undefined ? undefined : [...baseline.cases([index])][0];
  };
}

export function digestRun(run: StoredRun, before?: BaselineCases): RunDigest {
  const comparisons = new Map(run.head.baseline?.cases.map((comparison) => [comparison.name, comparison]));
  const cases: CaseDigest[] = [];
  const checks = new Map<string, CheckTotals>();
  const causes = new Map<string, Cause>();
  let tokens = tokensOf([]);
  let instructions: RunDigest["instructions"];
  for (const result of run.cases()) {
    const { name, tags, passed, scored, attempts } = result;
    const partings = partingsOf(result, before?.(name));
    const changes = !instructions && partings[0]?.kind === "baseline" && instructionChanges(partings[0]);
    if (changes && changes.lines.length > 0) instructions = { of: { index: cases.length, name }, changes };
    cases.push({
      index: cases.length,
      name,
      tags,
      passed,
      scored,
      comparison: comparisons.get(name),
      attempts: attempts.map(({ repeat, status, usd, seconds }) => ({ repeat, status, usd, seconds })),
      causes: causesOfCase(attempts, causes),
      partings: Object.fromEntries(partings.map((parting) => [parting.kind, partingWords(parting)])),
    });
    for (const attempt of attempts) {
      for (const check of attempt.checks) countCheck(checks, check);
      tokens = tokensOf([tokens, ...(attempt.trace ? spendsOf(attempt) : [UNKNOWN_TOKENS])]);
    }
  }
  return { cases: cases.sort((a, b) => urgency(a) - urgency(b)), checks, tokens, instructions };
}

const UNKNOWN_TOKENS: Tokens = { inputTokens: null, cachedTokens: null, outputTokens: null };

/** A call that failed has no usage to report. */
export function spendsOf({ trace }: Pick<Attempt, "trace">): Spend[] {
  return (trace?.steps ?? []).flatMap((step) =>
    "usd" in step && !(step.error && step.inputTokens === null) ? step : [],
  );
}

export function tokensOf(spends: Tokens[]): Tokens {
  const total = (key: keyof Tokens): number | null =>
    spends.reduce<number | null>((sum, spend) => plus(sum, spend[key]), 0);
  return {
    inputTokens: total("inputTokens"),
    cachedTokens: total("cachedTokens"),
    outputTokens: total("outputTokens"),
  };
}

export function hasStatus({ attempts }: Pick<CaseDigest, "attempts">, status: Attempt["status"]): boolean {
  return attempts.some((attempt) => attempt.status === status);
}

export function hasFlipped({ comparison }: CaseDigest): boolean {
  return comparison?.status === "regressed" || comparison?.status === "suspect" || comparison?.status === "improved";
}

export function needsLook(digest: CaseDigest): boolean {
  return hasFlipped(digest) || hasStatus(digest, "failed") || hasStatus(digest, "error");
}

function urgency(digest: CaseDigest): number {
  if (hasFlipped(digest)) return Object.keys(STANDINGS).indexOf(digest.comparison?.status ?? "") - 10;
  if (hasStatus(digest, "failed")) return digest.passed / Math.max(digest.scored, 1);
  return hasStatus(digest, "error") ? 2 : 3;
}

function plus(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : a + b;
}

/** Cases share one object for each cause. */
function causesOfCase(attempts: Attempt[], known: Map<string, Cause>): CaseDigest["causes"] {
  const struck = new Map<Cause, number[]>();
  for (const attempt of attempts) {
    for (const found of causesOf(attempt)) {
      const key = JSON.stringify([found.status, found.check, found.title]);
      // A copy, since a slice of a long reason would keep all of it in memory.
      const cause = known.get(key) ?? structuredClone(found);
      known.set(key, cause);
      if (!struck.get(cause)?.push(attempt.repeat)) struck.set(cause, [attempt.repeat]);
    }
  }
  return Array.from(struck, ([cause, repeats]) => ({ cause, repeats }));
}

function countCheck(checks: Map<string, CheckTotals>, { name, status, judge }: CheckResult): void {
  const totals = checks.get(name) ?? { passed: 0, failed: 0, error: 0, skipped: 0 };
  checks.set(name, totals);
  totals[status]++;
  if (judge) totals.judge = { model: judge.model, usd: totals.judge ? plus(totals.judge.usd, judge.usd) : judge.usd };
}
