import type { JournaledOutcome, Results } from "../artifact/index.js";
import type { LoadedArm } from "../revision/index.js";
import { type ArmName, type ByArm, byArm } from "../stats/compare/types.js";
import type { ComparedAttempt, ComparedCase } from "./comparison.js";
import { missingFiles } from "./missing-files.js";
import { ArmTools } from "./uneven-stubs.js";
import { comparedAttempt } from "./verdict/conclude.js";

const OTHER = { base: "variant", variant: "base" } as const;

interface Read {
  attempt: ComparedAttempt;
  /** The tools that the default stub answered for. */
  defaulted: string[];
}

/** What a comparison keeps of its arms' attempts. Each is read once from the journal, where it lies masked. */
export class Outcomes {
  readonly #results: ByArm<Results>;
  readonly #arms: ByArm<LoadedArm>;
  readonly #read = new Map<JournaledOutcome, Read>();
  readonly #tools: ByArm<ArmTools>;

  constructor(results: ByArm<Results>, arms: ByArm<LoadedArm>) {
    this.#results = results;
    this.#arms = arms;
    this.#tools = byArm((arm) => new ArmTools(arms[arm].found.listed));
  }

  cases(): ComparedCase[] {
    const attempts = byArm((arm) => this.#attemptsOf(arm));
    const marked = (arm: ArmName, { attempt, defaulted }: Read): ComparedAttempt => {
      const uneven = defaulted.filter((tool) => this.#tools[arm].isUneven(tool, this.#tools[OTHER[arm]]));
      return uneven.length > 0 ? { ...attempt, uneven } : attempt;
    };
    return this.#results.base.cases.map(({ name }, index) => ({
      name,
      ...byArm((arm) => (attempts[arm][index] ?? []).map((read) => marked(arm, read))),
    }));
  }

  #attemptsOf(arm: ArmName): Read[][] {
    const results = this.#results[arm];
    for (const [kept, whole] of results.read(results.attempts.flat().filter((kept) => !this.#read.has(kept)))) {
      const lacked = whole.status === "failed" ? missingFiles(whole, this.#arms[arm], this.#arms[OTHER[arm]].tree) : [];
      const attempt = { ...comparedAttempt(whole), ...(lacked.length > 0 && { lacked }) };
      this.#read.set(kept, { attempt, defaulted: this.#tools[arm].note(whole.trace) });
    }
    return results.attempts.map((ofCase) =>
      ofCase.map((kept) => this.#read.get(kept) as Read).sort((a, b) => a.attempt.repeat - b.attempt.repeat),
    );
  }
}
