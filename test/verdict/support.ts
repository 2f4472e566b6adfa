import type { ComparedAttempt, ComparedCase, ComparisonRecord } from "../../src/compare/comparison.js";
import { conclude } from "../../src/compare/verdict/conclude.js";
import { type ComparisonDesign, DEFAULT_DESIGN } from "../../src/stats/compare/types.js";

const STATUSES = { P: "passed", F: "failed", U: "unscored" } as const;

export const designOf = (more: Partial<ComparisonDesign> = {}): ComparisonDesign => ({
  ...DEFAULT_DESIGN,
  seed: "test",
  ...more,
});
export const times = (count: number, script: string): string[] => new Array(count).fill(script);

/** From "PPF>PU", the base's attempts and the variant's. A lower-case letter is a failure that missed that criterion. */
export function casesOf(scripts: string[]): ComparedCase[] {
  const attempts = (letters: string): ComparedAttempt[] =>
    Array.from(letters, (letter, at) => ({
      id: `attempt-${at}`,
      repeat: at + 1,
      status: STATUSES[letter] ?? "failed",
      usd: 0.01,
      seconds: 1,
      ...(!STATUSES[letter] && { missed: [{ judge: "tone", criterion: letter }] }),
    }));
  return scripts.map((script, at) => {
    const [base, variant] = script.split(">").map(attempts);
    return { name: `case ${at + 1}`, base, variant };
  });
}

export function comparisonOf(
  cases: string[] | ComparedCase[],
  design?: Partial<ComparisonDesign>,
  more?: Partial<ComparisonRecord>,
) {
  return conclude({
    kind: "stillpass.comparison",
    version: 1,
    id: "20270102-100000-00abcd",
    suite: "desk",
    variant: "draft",
    arms: {
      base: { label: "HEAD", runId: "one", commit: "0123456789abcdef", models: ["gpt-4o"] },
      variant: { label: "the working tree", runId: "two", models: ["gpt-4o"] },
    },
    design: designOf(design),
    status: "complete",
    startedAt: "2027-01-02T10:00:00.000Z",
    endedAt: "2027-01-02T10:01:00.000Z",
    startedBy: "anna",
    stillpassVersion: "0.1.0",
    budgetUsd: 5,
    spentUsd: 1.2,
    cases: typeof cases[0] === "string" ? casesOf(cases as string[]) : (cases as ComparedCase[]),
    ...more,
  });
}

/** Changes the attempts of one arm. */
export function withArm(
  cases: ComparedCase[],
  arm: "base" | "variant",
  more: (at: number) => Partial<ComparedAttempt>,
) {
  return cases.map((one, at) => ({ ...one, [arm]: one[arm].map((attempt) => ({ ...attempt, ...more(at) })) }));
}
