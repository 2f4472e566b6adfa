/** Reads one file into an intake, whatever its format. */
import type { Fault } from "../../base/errors.js";
import { isObject, type JsonObject, parseJson } from "../../base/json.js";
import { plural } from "../../base/text.js";
import type { Intake } from "../intake.js";
import { isRequest } from "../otlp/request.js";
import { addRecord } from "../read-record.js";
import { RECORD_KIND } from "../record-format.js";
import { Bytes, ImportError } from "./bytes.js";
import { formatOfBytes, formatOfValue } from "./formats.js";
import { type JsonValueAt, jsonValues } from "./json-values.js";
import { isProtobuf, protobufValues } from "./protobuf-values.js";
import { isMessage, isTranscript, readTranscript } from "./transcripts.js";
import type { WorkerThreads } from "./worker-threads.js";

const HEAD_BYTES = 1024;
const MAX_FAULTS = 5;
const MAX_LOOSE_MESSAGES = 10_000;
const READ = "Stillpass imports OTLP (JSON, JSON Lines or protobuf, also gzipped) and chat transcripts as JSON.";

/** All that can be read is stored. Returns what could not. */
export async function importFile(file: string, intake: Intake, helpers?: WorkerThreads): Promise<Fault[]> {
  const reading = new FileReading(file, intake, helpers);
  let bytes: Bytes | undefined;
  try {
    bytes = await Bytes.open(file);
    await reading.read(bytes);
  } catch (thrown) {
    if (thrown instanceof ImportError) reading.note(thrown);
    else throw thrown;
  } finally {
    await bytes?.close();
    await helpers?.finished();
  }
  const more = reading.unlisted;
  const rest: Fault = {
    code: "jobs.unreadable",
    file,
    message: `${plural(more, "more part")} of it cannot be imported.`,
  };
  return more > 0 ? [...reading.faults, rest] : reading.faults;
}

/** Rows of several conversations must not become one, with one person's words in another's job. */
function isRow(value: unknown): boolean {
  return (
    isObject(value) && Object.keys(value).some((key) => /^(conversation|session|thread|chat|user)_?id$/i.test(key))
  );
}

class FileReading {
  readonly faults: Fault[] = [];
  unlisted = 0;
  readonly #file: string;
  readonly #intake: Intake;
  readonly #helpers: WorkerThreads | undefined;
  /** The messages of a file that is one conversation. */
  readonly #loose: JsonObject[] = [];
  #understood = 0;

  constructor(file: string, intake: Intake, helpers: WorkerThreads | undefined) {
    this.#file = file;
    this.#helpers = helpers;
    this.#intake = intake;
  }

  async read(bytes: Bytes): Promise<void> {
    const head = await bytes.peek(HEAD_BYTES);
    const format = isProtobuf(head) ? undefined : formatOfBytes(head);
    if (format) return this.#unknown(format);
    for await (const found of isProtobuf(head) ? protobufValues(bytes) : jsonValues(bytes)) {
      const isHelped = this.#understood > 0 && this.#helpers?.offer(found, (left) => this.#takeAll(left));
      if (!isHelped) this.#takeAll(found);
      if (this.#isForeign) return;
      await this.#intake.flushIfFull();
    }
    if (this.#loose.length > 0) this.#take({ messages: this.#loose.splice(0) });
    if (this.#understood + this.faults.length === 0) this.#unknown("empty");
  }

  note({ message, line }: ImportError): void {
    this.#add({ code: "jobs.unreadable", line, message: `Not imported: ${message}.` });
  }

  /** A file that starts in another format is not searched to its end. */
  get #isForeign(): boolean {
    return this.#understood === 0 && this.faults.at(-1)?.code === "jobs.unknown-format";
  }

  #takeAll(found: (JsonValueAt | ImportError)[]): void {
    for (const item of found) {
      if (this.#isForeign) return;
      if (item instanceof ImportError) this.note(item);
      else if ("value" in item) this.#take(item.value, item.line);
      else {
        const value = parseJson(item.text);
        if (value !== undefined) this.#take(value, item.line);
        else
          this.note(
            new ImportError(
              "the line was cut short, or is not valid JSON (as with NaN, or a comma too many)",
              item.line,
            ),
          );
      }
    }
  }

  #take(value: unknown, line?: number): void {
    const intake = this.#intake;
    try {
      if (Array.isArray(value) && value.some(isMessage) && !value.some(isRow)) this.#take({ messages: value }, line);
      else if (Array.isArray(value)) {
        for (const item of value) if (this.#understood > 0 || this.faults.length === 0) this.#take(item, line);
      } else if (isRequest(value)) this.#read(() => intake.add(intake.packer.request(value)));
      else if (isObject(value) && value.kind === RECORD_KIND) this.#read(() => addRecord(value, intake));
      else if (isTranscript(value))
        this.#read(() => intake.addConversation(readTranscript(value, intake.packer.rules, intake.now())));
      else if (isMessage(value)) this.#gather(value);
      // Protobuf's JSON leaves out an empty list.
      else if (!isObject(value) || Object.keys(value).length > 0) this.#unknown(formatOfValue(value), line);
    } catch (thrown) {
      if (!(thrown instanceof ImportError || thrown instanceof RangeError)) throw thrown;
      this.note(new ImportError(thrown instanceof ImportError ? thrown.message : "it is nested too deeply", line));
    }
  }

  #read(work: () => unknown): void {
    this.#understood++;
    work();
  }

  #gather(message: JsonObject): void {
    this.#understood++;
    if (!isRow(message) && this.#loose.push(message) <= MAX_LOOSE_MESSAGES) return;
    this.#loose.length = this.#understood = 0;
    this.#unknown('a table of single messages. Group them as { "messages": [...] }, one conversation a line');
  }

  #unknown(format: string, line?: number): void {
    const isWhole = this.#understood === 0;
    const message = `${isWhole ? "The file" : "This part"} is ${format}.`;
    this.#add({
      code: "jobs.unknown-format",
      line: isWhole ? undefined : line,
      message,
      hint: isWhole ? READ : undefined,
    });
  }

  #add(fault: Fault): void {
    if (this.faults.length < MAX_FAULTS) this.faults.push({ ...fault, file: this.#file });
    else this.unlisted++;
  }
}
