/** Threads that pack lines of OTLP while this one stores. Spans make the same job in any order, so none need be kept. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { builtFile } from "../../base/package.js";
import type { Packed } from "../encoder.js";
import type { Intake } from "../intake.js";
import type { Flaw } from "./bytes.js";
import type { Found } from "./json-values.js";

/** Storing is a third of the work, so more would wait for it. */
const MOST_HELPERS = 2;
/** Each has this many shares in hand, so as not to idle while a batch is stored. */
const SHARES_AHEAD = 5;
/** In characters. Less is done before a thread would have started. */
const WORTH_HELP = 2 ** 22;

type Line = Extract<Found, { text: string }>;

/** For each line of a share: its packs, or nothing if it is no request. */
export type Answer = (Packed | undefined)[];

interface Helper {
  thread: Worker;
  /** What to do with each answer to come. */
  due: ((answer: Answer) => void)[];
}

export class Helpers {
  readonly #intake: Intake;
  readonly #helpers: Helper[] = [];
  readonly #working = new Set<Promise<void>>();
  #offered = 0;

  constructor(intake: Intake) {
    this.#intake = intake;
  }

  /** False when the caller must read them itself. `takeBack` gets the lines that a helper could not. */
  offer(found: (Found | Flaw)[], takeBack: (lines: Line[]) => void): boolean {
    const lines = found.filter((item): item is Line => "text" in item && item.text.startsWith('{"resource'));
    if (lines.length === 0 || lines.length < found.length) return false;
    for (const { text } of lines) this.#offered += text.length;
    const helper = this.#offered > WORTH_HELP && this.#free();
    if (!helper) return false;
    helper.thread.postMessage(lines.map(({ text }) => text));
    const work = new Promise<Answer>((resolve) => helper.due.push(resolve)).then((answer) => {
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

  #free(): Helper | undefined {
    const free = this.#helpers.find(({ thread, due }) => thread.threadId >= 0 && due.length < SHARES_AHEAD);
    if (free || this.#helpers.length >= Math.min(MOST_HELPERS, availableParallelism() - 1)) return free;
    const thread = new Worker(builtFile("import-helper.js"), { workerData: this.#intake.packer.rules });
    const helper: Helper = { thread, due: [] };
    thread.on("message", (answer: Answer) => helper.due.shift()?.(answer));
    // What it had in hand is read here instead, where the same fault would be reported.
    thread.on("error", () => {}).on("exit", () => helper.due.splice(0).forEach((resolve) => void resolve([])));
    this.#helpers.push(helper);
    return helper;
  }
}
