import { setImmediate } from "node:timers/promises";
import { SYSTEM_CLOCK } from "../base/clock.js";
import { type Deferred, deferred } from "../base/deferred.js";

const RETRY_MS = 250;
const MAX_AT_ONCE = 200;

/** Tries until it succeeds. Once the signal is aborted, the next failure is thrown. */
export async function persist<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (thrown) {
      if (signal.aborted) throw thrown;
      await SYSTEM_CLOCK.sleep(RETRY_MS, signal);
    }
  }
}

/** Sends items in order. Those that come while a batch is under way go together in the next. */
export class Batcher<Item> {
  readonly #send: (items: Item[]) => Promise<unknown>;
  #filling: { items: Item[]; sent: Deferred<void> } | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(send: (items: Item[]) => Promise<unknown>) {
    this.#send = send;
  }

  /** Settles as its batch does. A caller need not wait for that. */
  add(item: Item): Promise<void> {
    if (!this.#filling || this.#filling.items.length >= MAX_AT_ONCE) {
      const batch = { items: [], sent: deferred() };
      batch.sent.promise.catch(() => {});
      this.#filling = batch;
      this.#last = this.#last.then(async () => {
        await setImmediate();
        if (this.#filling === batch) this.#filling = undefined;
        await this.#send(batch.items).then(() => batch.sent.resolve(), batch.sent.reject);
      });
    }
    this.#filling.items.push(item);
    return this.#filling.sent.promise;
  }

  /** All that was added so far has been sent, or given up. */
  settled(): Promise<void> {
    return this.#last;
  }
}
