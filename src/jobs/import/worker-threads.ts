/** Threads that pack lines of OTLP while this one stores. Spans make the same job in any order, so none need be kept. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { builtFile } from "../../base/package.js";
import type { EncodedBatch } from "../encoder.js";
import type { Intake } from "../intake.js";
import type { ImportError } from "./bytes.js";
import type { JsonValueAt } from "./json-values.js";

/** Storing is a third of the work, so more would wait for it. */
const MAX_HELPERS = 2;
/** Each has this many shares in hand, so as not to idle while a batch is stored. */
const SHARES_AHEAD = 5;
/** In characters. Less is done before a thread would have started. */
const WORTH_HELP = 2 ** 22;

type QueuedLine = Extract<JsonValueAt, { text: string }>;

/** For each line of a share: its packs, or nothing if it is no request. */
export type WorkerReply = (EncodedBatch | undefined)[];

interface WorkerThread {
  thread: Worker;
  /** What to do with each answer to come. */
  due: ((answer: WorkerReply) => void)[];
}

export class WorkerThreads {
  readonly #intake: Intake;
  readonly #helpers: WorkerThread[] = [];
  readonly #working = new Set<Promise<void>>();
  #offered = 0;

  constructor(intake: Intake) {
    this.#intake = intake;
  }

  /** False when the caller must read them itself. `takeBack` gets the lines that a helper could not. */
  offer(found: (JsonValueAt | ImportError)[], takeBack: (lines: QueuedLine[]) => void): boolean {
    const lines = found.filter((item): item is QueuedLine => "text" in item && item.text.startsWith('{"resource'));
    if (lines.length === 0 || lines.length < found.length) return false;
    for (const { text } of lines) this.#offered += text.length;
    const helper = this.#offered > WORTH_HELP && this.#free();
    if (!helper) return false;
    helper.thread.postMessage(lines.map(({ text }) => text));
    const work = new Promise<WorkerReply>((resolve) => helper.due.push(resolve)).then((answer) => {
      for (const packed of answer) if (packed) this.#intake.add(packed);
      takeBack(lines.filter((_, at) => !answer[at]));
      this.#working.delete(work);
    });
    this.#working.add(work);
    return true;
  }

  async finished(): Promise<void> {
    await Promise.all(this.#working);
  }

  close(): void {
    for (const { thread } of this.#helpers) void thread.terminate();
  }

  #free(): WorkerThread | undefined {
    const free = this.#helpers.find(({ thread, due }) => thread.threadId >= 0 && due.length < SHARES_AHEAD);
    if (free || this.#helpers.length >= Math.min(MAX_HELPERS, availableParallelism() - 1)) return free;
    const thread = new Worker(builtFile("import-helper.js"), { workerData: this.#intake.packer.rules });
    const helper: WorkerThread = { thread, due: [] };
    thread.on("message", (answer: WorkerReply) => helper.due.shift()?.(answer));
    // What it had in hand is read here instead, where the same fault would be reported.
    thread.on("error", () => {}).on("exit", () => helper.due.splice(0).forEach((resolve) => void resolve([])));
    this.#helpers.push(helper);
    return helper;
  }
}
