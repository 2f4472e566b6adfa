/** A worker's view of a run's budget. Its calls start by what all workers have spent and reserved, as on one machine. */
import type { Fault } from "../base/errors.js";
import { Budget, type Reservation } from "../gateway/index.js";
import type { Db } from "../store/schema.js";
import type { Extras } from "../wire/index.js";
import { Batcher, persist } from "./batcher.js";
import type { FleetPlan } from "./protocol.js";
import { exchangeSpend, type WorkerSpend } from "./spend.js";

/** The wait counts against the attempt's timeout, so it is short. */
const PATIENCE_MS = 3000;
/** How often waiting calls ask whether another worker's have ended. */
const POLL_MS = 50;

export class SharedBudget extends Budget {
  /** The coordinator knows of further reasons, such as spend that cannot be written down. */
  closedFor: Fault | undefined;
  onUnpriced: (model: string, extras?: Extras) => void = () => {};
  readonly #db: Db;
  readonly #spender: WorkerSpend;
  readonly #exhausted: Fault | undefined;
  readonly #syncs = new Batcher<void>(() => this.#sync());
  #poll: NodeJS.Timeout | undefined;
  #othersUsd = 0;

  constructor(db: Db, { journal, budget }: FleetPlan, worker: string, workerRun: string) {
    super(budget?.ceilingUsd);
    this.#db = db;
    this.#spender = { journal, worker, workerRun };
    this.#exhausted = budget?.exhausted;
  }

  protected override review(): void {
    this.#syncs.add();
  }

  protected override onSpend(usd: number): void {
    if (usd > 0) this.review();
  }

  /** Calls start only once their reservations are in the ledger. */
  async #sync(): Promise<void> {
    clearTimeout(this.#poll);
    let admitted: Reservation[] = [];
    const exchange = (): Promise<void> =>
      exchangeSpend(this.#db, this.#spender, (others) => {
        this.#othersUsd = others.usd;
        admitted = this.admissible(others.usd + others.reserved);
        return { usd: this.spentUsd, reserved: this.reservedUsd([...this.granted, ...admitted]) };
      });
    try {
      await persist(exchange, AbortSignal.timeout(PATIENCE_MS));
      this.grant(admitted);
    } catch (thrown) {
      for (const reservation of this.waiting) reservation.fail(thrown);
    }
    if (this.waiting.size > 0) this.#poll = setTimeout(() => this.review(), POLL_MS);
  }

  /** All that was spent has been written down, or given up. */
  settled(): Promise<void> {
    return this.#syncs.settled();
  }

  override noteUnpriced(model: string, extras?: Extras): void {
    if (this.unpriced) return;
    super.noteUnpriced(model, extras);
    if (this.unpriced) this.onUnpriced(model, extras);
  }

  override get closed(): Fault | undefined {
    const isSpent = this.spentUsd + this.#othersUsd >= (this.limitUsd ?? Infinity);
    return this.closedFor ?? (isSpent ? this.exhausted() : undefined);
  }

  override exhausted(): Fault {
    return this.#exhausted ?? super.exhausted();
  }
}
