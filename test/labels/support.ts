import type { Artifact } from "../../src/artifact/format.js";
import type { CheckResult } from "../../src/checks/types.js";

export interface Judged extends Partial<CheckResult> {
  id: string;
  case?: string;
  hash?: string;
  followUp?: true;
}

/** A run in which the judge "tone" gave one result on each attempt. */
export function runOf(id: string, results: Judged[], suite = "shop") {
  const cases = new Map<string, object[]>();
  for (const { id, case: name = `case ${id}`, hash = "h1", followUp, ...check } of results) {
    const judge = { model: "openai/gpt-5-mini", hash, missed: [], usd: null };
    const attempts = cases.get(name) ?? [];
    const checks = [{ name: "tone", judge, ...check }];
    attempts.push({ id, repeat: attempts.length + 1, status: "passed", usd: null, seconds: 1, followUp, checks });
    cases.set(name, attempts);
  }
  const unknown = { passRate: null, passAtK: [], passHatK: [], spentUsd: null };
  return {
    ...{ kind: "stillpass.run", version: 1, id, suite, repeats: 1, status: "complete", startedAt: "", endedAt: "" },
    ...{ configHash: "", models: [], regression: {}, checks: [] },
    summary: { cases: cases.size, attempts: results.length, unscored: 0, ...unknown },
    cases: [...cases].map(([name, attempts]) => ({
      name,
      inputHash: "",
      gradingHash: "",
      passed: 0,
      scored: 0,
      attempts,
    })),
  } as unknown as Artifact;
}

export const statusOf = (passed: boolean) => (passed ? ("passed" as const) : ("failed" as const));
export const jsonLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
