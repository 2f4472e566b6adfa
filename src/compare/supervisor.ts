/** Stops a comparison for what only shows once it runs: arms that turn out alike, or a policy that has since changed. */
import { EXIT, type Fault, StillpassError } from "../base/errors.js";
import type { OpenRun } from "../engine/arm.js";
import type { Supervise } from "../engine/experiment.js";
import type { Offered } from "../engine/local-executor.js";
import { type Executor, INTERRUPTED } from "../engine/loop.js";
import { unrun } from "../host/slot.js";
import { neverOffered } from "../loader/shadow.js";
import { ARMS, type ArmRequest, type ByArm } from "../stats/compare/types.js";
import { foldGuard } from "./alteration.js";
import type { Pairing } from "./pairing.js";
import { ArmTools } from "./uneven-stubs.js";

export class Supervisor {
  refusal: StillpassError | undefined;
  readonly #pairing: Pairing;
  readonly #runs: ByArm<OpenRun>;
  /** A resumed comparison has not seen what its earlier attempts were offered. */
  readonly #sawAll: boolean;
  #offered: Offered | undefined;
  #isVetted = false;

  constructor(pairing: Pairing, runs: ByArm<OpenRun>) {
    this.#pairing = pairing;
    this.#runs = runs;
    this.#sawAll = runs.variant.results.attempts.every(({ length }) => length === 0);
  }

  readonly supervise: Supervise = (plain, lane, offered) => {
    const executor = this.#watchingStubs(plain);
    if (ARMS[lane] !== "variant") return executor;
    this.#offered = offered;
    const { named, arms, own } = this.#pairing;
    if (named.variant.alteration?.inlineDelegate === undefined) return executor;
    const guard = foldGuard(arms.variant.suite, named.variant.alteration, own.folder);
    return {
      stop: (trouble) => executor.stop(trouble),
      execute: (order) =>
        guard().then(
          () => executor.execute(order),
          (thrown) => {
            if (!StillpassError.is(thrown)) throw thrown;
            this.refusal ??= thrown;
            // As after an interrupt, the attempt that did not run is not kept.
            return unrun({ status: "error", reason: thrown.message, halt: INTERRUPTED });
          },
        ),
    };
  };

  /** A suite that lists no tool has most likely not been told of stubs, so it hears of each at its first call. */
  #watchingStubs(executor: Executor): Executor {
    const { file, agent } = this.#pairing.own.spec;
    if (agent.declared || agent.access?.readOnly?.length || agent.access?.allowWrites?.length) return executor;
    return {
      stop: (trouble) => executor.stop(trouble),
      execute: async (order) => {
        const executed = await executor.execute(order);
        for (const tool of new ArmTools([]).note(executed.trace)) {
          this.#runs.base.run.workspace.warn({
            code: "compare.stubbed",
            file,
            message: `A stub answered for ${tool}, which did not run.`,
            hint: "That is right for a tool that writes. List those that only read in the suite's readOnly.",
          });
        }
        return executed;
      },
    };
  }

  /** The first round runs by itself, so that arms which are alike cost no more than that. */
  allowed(requests: ArmRequest[]): ArmRequest[] {
    if (this.#isVetted) return requests;
    const first = requests.filter(({ repeat }) => repeat === 1);
    if (first.length > 0) return first;
    this.#isVetted = true;
    const alike = this.#likeness();
    if (alike) this.refusal = new StillpassError(EXIT.usage, alike);
    return alike ? [] : requests;
  }

  #likeness(): Fault | undefined {
    const [base = "", variant] = ARMS.map((arm) => [...this.#runs[arm].results.models].sort().join(", "));
    if (!variant) return undefined;
    if (this.#pairing.named.variant.model === undefined)
      return this.#sawAll && this.#offered
        ? neverOffered(this.#pairing.arms.variant.suite.spec, this.#offered)
        : undefined;
    const message = `Both arms were answered by ${base}, so they ran the same agent.`;
    return base === variant ? { code: "compare.identical", message, hint: "Name another model." } : undefined;
  }
}
