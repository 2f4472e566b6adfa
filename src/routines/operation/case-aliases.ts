/** Numbers in place of cases' names, which are content: a case without a `name` goes by its input. */
import type { Comparison } from "../../compare/comparison.js";
import type { Race } from "../../compare/race/race.js";
import { withCasesRenamed } from "../../compare/rename-cases.js";
import type { Finding } from "../findings/finding.js";

/** A case has the same number wherever one of these is used. */
export class CaseAliases {
  readonly #numbers = new Map<string, number>();

  inComparison(comparison: Comparison | Race): Comparison | Race {
    return withCasesRenamed(comparison, (name) => this.#of(comparison.suite, name));
  }

  /** Without the reason that ended it, which is content too. */
  inFinding({ resolution, ...finding }: Finding): object {
    const { suite, cases } = finding;
    const rename = (names: string[]): string[] => names.map((name) => this.#of(suite, name));
    return {
      ...finding,
      cases: cases && { failing: rename(cases.failing), passing: rename(cases.passing) },
      resolution: resolution && { ...resolution, reason: undefined },
    };
  }

  #of(suite: string | undefined, name: string): string {
    const key = JSON.stringify([suite, name]);
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size + 1);
    return `case ${this.#numbers.get(key)}`;
  }
}
