/** Jobs on their way out of the process. */
import { StillpassError } from "../../base/errors.js";
import { messageOf, plural } from "../../base/text.js";
import { warn } from "./warnings.js";

export interface SerializedJob {
  id: string;
  json: string;
}

/** Delivering a job twice does no harm. */
export interface JobDestination {
  name: string;
  send(serializedJobs: SerializedJob[]): Promise<void>;
  /** For when the process is exiting. */
  sendNow(serializedJobs: SerializedJob[]): void;
}

/** In characters. Past it, the oldest jobs are dropped. */
const MAX_WAITING = 2 ** 24;
const MAX_BATCH_SIZE = 2 ** 22;
const RETRY_MS = { first: 500, longest: 30_000 };

export class SendQueue {
  readonly #destination: JobDestination;
  /** Each with what to call once it has been tried. */
  readonly #waiting = new Map<SerializedJob, () => void>();
  #size = 0;
  #dropped = 0;
  #sending: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #retryMs = 0;
  #retryAt = 0;

  constructor(destination: JobDestination) {
    this.#destination = destination;
  }

  /** `tried` is called when it is delivered, or at once while the destination is down. */
  add(serialized: SerializedJob, tried: () => void): void {
    this.#waiting.set(serialized, tried);
    this.#size += serialized.json.length;
    for (const oldest of this.#waiting.keys()) {
      if (this.#size <= MAX_WAITING) break;
      this.#remove(oldest);
      warn(
        "record.dropped",
        `Too many jobs wait for ${this.#destination.name}: ${plural(++this.#dropped, "job")} dropped so far.`,
      );
    }
    // By the clock, since the timer of a process that was frozen is late.
    if (Date.now() < this.#retryAt) tried();
    else void this.flush();
  }

  /** Ends when all is delivered, or a try has failed. */
  flush(): Promise<void> {
    clearTimeout(this.#retry);
    this.#sending ??= this.#send();
    return this.#sending;
  }

  flushNow(): void {
    if (this.#waiting.size === 0) return;
    try {
      this.#destination.sendNow([...this.#waiting.keys()]);
    } catch (thrown) {
      warn(
        "record.lost",
        `${plural(this.#waiting.size, "job")} never reached ${this.#destination.name}: ${reasonOf(thrown)}.`,
      );
    }
  }

  async #send(): Promise<void> {
    // After the agent's caller has gone on, and with all the jobs that end meanwhile.
    await new Promise((resolve) => setImmediate(resolve));
    try {
      while (this.#waiting.size > 0) {
        const batch = this.#batch();
        await this.#destination.send(batch);
        for (const serialized of batch) this.#remove(serialized);
        this.#retryMs = this.#retryAt = 0;
      }
    } catch (thrown) {
      warn(
        "record.undelivered",
        `Jobs cannot reach ${this.#destination.name}, and wait in memory: ${reasonOf(thrown)}.`,
      );
      this.#retryMs = Math.min(this.#retryMs * 2 || RETRY_MS.first, RETRY_MS.longest);
      this.#retryAt = Date.now() + this.#retryMs;
      this.#retry = setTimeout(() => this.flush(), this.#retryMs).unref();
      for (const tried of this.#waiting.values()) tried();
    }
    this.#sending = undefined;
  }

  #batch(): SerializedJob[] {
    const batch: SerializedJob[] = [];
    let size = 0;
    for (const serialized of this.#waiting.keys()) {
      if (size >= MAX_BATCH_SIZE) break;
      batch.push(serialized);
      size += serialized.json.length;
    }
    return batch;
  }

  #remove(serialized: SerializedJob): void {
    this.#waiting.get(serialized)?.();
    if (this.#waiting.delete(serialized)) this.#size -= serialized.json.length;
  }
}

/** `fetch` says only "fetch failed". */
function reasonOf(thrown: unknown): string {
  const cause = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause : thrown;
  const said = StillpassError.is(cause) ? cause.faults[0]?.message : messageOf(cause);
  return (said || String((cause as NodeJS.ErrnoException).code)).replace(/\.$/, "");
}
