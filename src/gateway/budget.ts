import type { Fault } from "../base/errors.js";
import type { Upstream } from "../suite/providers.js";
import type { Extras } from "../wire/types.js";

/** What a command may spend, over all its suites. */
export class Budget {
  readonly limitUsd: number | undefined;
  #spentUsd = 0;
  #unpriced: Fault | undefined;

  constructor(limitUsd: number | undefined) {
    this.limitUsd = limitUsd;
  }

  /** Includes estimates for calls that ended before their usage arrived. */
  get spentUsd(): number {
    return this.#spentUsd;
  }

  set spentUsd(total: number) {
    const more = total - this.#spentUsd;
    this.#spentUsd = total;
    this.onSpend(more);
  }

  /** For a budget that outlasts its process. */
  protected onSpend(_usd: number): void {}

  /** For a budget that other processes spend too: learns their spend, before each call. */
  refresh?(): Promise<void>;

  /** A call without a price makes the spend unknowable, so a limit can no longer be kept. */
  noteUnpriced(model: string, { fees = {}, tier, others = [] }: Extras = {}): void {
    const [tools, helpers] = [Object.keys(fees), others.map((other) => `"${other.model}"`)];
    const how =
      (tier ? ` at the tier "${tier}"` : "") + [...tools, ...helpers].map((part) => ` with ${part}`).join(" and");
    const priced = tools.length > 0 ? `, fees: { ${tools.map((tool) => `${tool}: 0.01`).join(", ")} }` : "";
    this.#unpriced ??= {
      code: "budget.unknown-price",
      message: `The cost of "${model}"${how} is unknown, so the budget cannot be kept.`,
      hint: `Give it a price in the suite or the config, in USD per million tokens${priced && " and per use"}: prices: { "${model}": { input: 1, output: 4${priced} } }`,
    };
  }

  /** Why no further call may be made, if so. */
  get closed(): Fault | undefined {
    if (this.limitUsd === undefined) return undefined;
    return this.#unpriced ?? (this.spentUsd >= this.limitUsd ? this.exhausted() : undefined);
  }

  /** The same for one call. A watch also decides by its provider. */
  closedTo(_upstream: Upstream): Fault | undefined {
    return this.closed;
  }

  exhausted(): Fault {
    return {
      code: "budget.spent",
      message: `The budget of $${this.limitUsd} does not cover more attempts.`,
      hint: "It counts the whole run, so resume with a higher --budget.",
    };
  }
}
