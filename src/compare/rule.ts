/** The rule of a comparison: it asks for rounds on both arms, and stores the comparison after each. */

import type { Results, RunHead } from "../artifact/index.js";
import { statusOf } from "../artifact/index.js";
import type { Fault } from "../base/errors.js";
import type { ArmAttemptRequest, Experiment, Rule } from "../engine/index.js";
import { spentBy } from "../engine/index.js";
import { nextRound } from "../stats/compare/decide.js";
import type { ByArm } from "../stats/compare/types.js";
import { ARMS, byArm } from "../stats/compare/types.js";
import type { Comparison, ComparisonHead } from "./comparison.js";
import type { CompareContext } from "./context.js";
import { Outcomes } from "./outcomes.js";
import type { ArmPair } from "./pairing.js";
import { budgetToFinish } from "./resume.js";
import { staggered } from "./sharing.js";
import { withResumeCommand, writeComparison } from "./store.js";
import type { Supervisor } from "./supervisor.js";
import { conclude } from "./verdict/conclude.js";

const RUNNING = { status: "running", stoppedBy: undefined, endedAt: undefined } as const;

export class ComparisonRule implements Rule {
  readonly #context: CompareContext;
  readonly #pairing: ArmPair;
  readonly #head: ComparisonHead;
  readonly #supervisor: Supervisor;
  #results!: ByArm<Results>;
  #outcomes!: Outcomes;
  #ending: Pick<ComparisonHead, "status" | "stoppedBy"> | undefined;

  constructor(context: CompareContext, pairing: ArmPair, head: ComparisonHead, supervisor: Supervisor) {
    this.#context = context;
    this.#pairing = pairing;
    this.#head = head;
    this.#supervisor = supervisor;
  }

  start({ arms }: Experiment): void {
    this.#results = byArm((arm) => arms[ARMS.indexOf(arm)]?.results as Results);
    this.#outcomes = new Outcomes(this.#results, this.#pairing.arms);
    this.#supervisor.start(this.#results);
    const { id, suite, cases } = this.#store(RUNNING);
    const resumed = arms.reduce((sum, { results }) => sum + results.attempts.flat().length, 0);
    this.#context.commandEnv.onStart?.(id, { suite, cases: cases.length, resumed });
  }

  next(): ArmAttemptRequest[] {
    const requests = nextRound(this.#store(RUNNING).cases, this.#head.design);
    const { concurrency } = this.#pairing.arms.base.suite.spec.settings;
    return staggered(this.#supervisor.allowed(requests), concurrency - 1).map((request) => ({
      ...request,
      arm: ARMS.indexOf(request.arm),
    }));
  }

  conclude(head: RunHead): RunHead {
    this.#ending ??= this.#endingAfter(head.stoppedBy);
    // The verdict gates a comparison, and a suite's threshold does not.
    return { ...head, ...this.#ending, threshold: undefined } as RunHead;
  }

  /** Stores the verdict. Call it once both arms' artifacts are written. */
  finish(): Comparison {
    return this.#store({ ...this.#ending, endedAt: new Date().toISOString() });
  }

  #endingAfter(halt: Fault | undefined): Pick<ComparisonHead, "status" | "stoppedBy"> {
    // This reads the last attempts while they are still in the journals.
    const comparison = this.#store(RUNNING);
    const budgetUsd = statusOf(halt) === "budget" ? budgetToFinish(comparison) : undefined;
    const stoppedBy =
      this.#supervisor.refusal?.faults[0] ?? (halt && withResumeCommand(halt, comparison.id, budgetUsd));
    return { status: statusOf(stoppedBy), stoppedBy };
  }

  #store(state: Partial<ComparisonHead>): Comparison {
    const arms = byArm((arm) => ({ ...this.#head.arms[arm], models: [...this.#results[arm].models].sort() }));
    const spentUsd = spentBy(ARMS.map((arm) => ({ results: this.#results[arm] })));
    const [base, variant] = ARMS.map((arm) => this.#results[arm].reused);
    const calls = (base?.calls ?? 0) + (variant?.calls ?? 0);
    const shared = calls > 0 ? { calls, usd: (base?.usd ?? 0) + (variant?.usd ?? 0) } : undefined;
    const comparison = conclude({ ...this.#head, ...state, arms, spentUsd, shared, cases: this.#outcomes.cases() });
    writeComparison(this.#context.root, comparison);
    return comparison;
  }
}
