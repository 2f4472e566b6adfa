/** A worker's view of a run's budget. Each call waits for what all workers have spent, so the limit holds as on one machine. */
import type { Fault } from "../base/errors.js";
import { Budget } from "../gateway/budget.js";
import type { Db } from "../store/schema.js";
import { Batcher, persist } from "./batcher.js";
import { exchangeSpend } from "./ledger.js";
import type { Plan } from "./protocol.js";

/** The wait counts against the attempt's timeout, so it is short. */
const PATIENCE_MS = 3000;

export class SharedBudget extends Budget {
  /** The coordinator knows of further reasons, such as a model without a price on another worker. */
  closedFor: Fault | undefined;
  onUnpriced: (model: string) => void = () => {};
  readonly #exhausted: Fault | undefined;
  readonly #syncs: Batcher<void>;
  #othersUsd = 0;

  constructor(db: Db, { journal, budget }: Plan, shift: string) {
    super(budget?.ceilingUsd);
    this.#exhausted = budget?.exhausted;
    const sync = async (): Promise<void> => {
      this.#othersUsd = await exchangeSpend(db, journal, shift, this.spentUsd);
    };
    this.#syncs = new Batcher(() => persist(sync, AbortSignal.timeout(PATIENCE_MS)));
  }

  override async refresh(): Promise<void> {
    if (this.limitUsd !== undefined) await this.#syncs.add();
  }

  protected override onSpend(usd: number): void {
    if (usd > 0) this.#syncs.add();
  }

  /** All that was spent has been written down, or given up. */
  settled(): Promise<void> {
    return this.#syncs.settled();
  }

  override noteUnpriced(model: string): void {
    super.noteUnpriced(model);
    this.onUnpriced(model);
  }

  override get closed(): Fault | undefined {
    const isSpent = this.spentUsd + this.#othersUsd >= (this.limitUsd ?? Infinity);
    return this.closedFor ?? super.closed ?? (isSpent ? this.exhausted() : undefined);
  }

  override exhausted(): Fault {
    return this.#exhausted ?? super.exhausted();
  }
}
