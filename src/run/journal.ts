/** A run's journal: a header line, then a line for every charge and every attempt, as they happen. */
import { closeSync, createReadStream, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { usageError } from "../base/errors.js";
import { unwritable } from "../base/files.js";
import { isObject, parseJson } from "../base/json.js";
import { lineSplitter } from "../base/lines.js";
import type { Charge } from "../gateway/meter.js";
import type { CaseSpec } from "../suite/manifest.js";
import type { Attempt, RunHead } from "./artifact.js";
import type { Range } from "./json-split.js";
import { lockRun } from "./lock.js";
import type { RunSelection } from "./options.js";
import { JOURNAL_FILE } from "./store.js";

export const JOURNAL_KIND = "stillpass.journal";
export const JOURNAL_VERSION = 1;

export interface JournalHeader {
  kind: typeof JOURNAL_KIND;
  version: typeof JOURNAL_VERSION;
  id: string;
  /** The id of the first run of the same command. */
  group: string;
  suite: string;
  startedAt: string;
  configHash: string;
  /** How many attempts it will make. Unknown for a gate, and when it scores a run again. */
  planned?: number;
  /** What the command asked for, with absolute paths. On disk, those in the project start with `./`, so that it may move. */
  options: RunSelection;
  /** The id of the run that it is gated against. */
  baselineId?: string;
  /** The id of the run that it scores again. */
  scoredFrom?: string;
  comparison?: RunHead["comparison"];
}

type CaseKey = Pick<CaseSpec, "name" | "inputHash" | "gradingHash">;

export interface JournalReader {
  onCharge(charge: Charge): void;
  /** `range` is where the attempt's JSON lies in the file. */
  onAttempt(key: CaseKey, attempt: Attempt, range: Range): void;
}

const HERE = "./";
const ATTEMPT_KEY = ',"attempt":';

export class Journal {
  readonly path: string;
  readonly #file: number;
  readonly #unlock: () => void;
  #size = 0;
  #unwritten = "";

  constructor(folder: string) {
    this.path = join(folder, JOURNAL_FILE);
    this.#unlock = lockRun(folder);
    this.#file = openSync(this.path, "a");
  }

  begin(header: JournalHeader): void {
    const root = rootAbove(dirname(this.path));
    const options = withPaths(header.options, (path) =>
      `${path}${sep}`.startsWith(root + sep) ? HERE + path.slice(root.length + 1) : path,
    );
    this.#append(JSON.stringify({ ...header, options }));
    this.flush();
  }

  /** Plays back what an earlier command wrote, and drops a last line that a kill tore. */
  async resume(reader: JournalReader): Promise<void> {
    this.#size = await playJournal(this.path, reader, 0);
    ftruncateSync(this.#file, this.#size);
  }

  addCharge(charge: Charge): void {
    this.#append(JSON.stringify({ charge }));
  }

  addAttempt({ name, inputHash, gradingHash, kept }: CaseKey & Pick<CaseSpec, "kept">, json: string): Range {
    // By these jobs, erasure finds the attempts of a run that has no artifact.
    const key = { name, inputHash, gradingHash, kept: kept && { job: kept.job, earlier: kept.earlier } };
    const prefix = JSON.stringify(key).slice(0, -1) + ATTEMPT_KEY;
    const start = this.#size + Buffer.byteLength(prefix);
    this.#append(`${prefix}${json}}`);
    return [start, this.#size - 2];
  }

  /** Lines that were added together are written together. */
  flush(): void {
    const text = this.#unwritten;
    this.#unwritten = "";
    try {
      if (text !== "") writeFileSync(this.#file, text);
    } catch (thrown) {
      throw unwritable(this.path, thrown);
    }
  }

  close(): void {
    this.#unwritten = "";
    closeSync(this.#file);
    this.#unlock();
  }

  #append(line: string): void {
    this.#unwritten += `${line}\n`;
    this.#size += Buffer.byteLength(line) + 1;
  }
}

/** Plays the whole lines from a byte on, and returns the byte after the last of them. */
export async function playJournal(path: string, reader: JournalReader, from: number): Promise<number> {
  let position = from;
  const feed = lineSplitter((line) => {
    const end = position + Buffer.byteLength(line);
    const entry = parseJson(line);
    if (isObject(entry) && "attempt" in entry) {
      const start = position + Buffer.byteLength(line.slice(0, line.indexOf(ATTEMPT_KEY))) + ATTEMPT_KEY.length;
      reader.onAttempt(entry as unknown as CaseKey, entry.attempt as unknown as Attempt, [start, end - 1]);
    } else if (isObject(entry) && "charge" in entry) {
      reader.onCharge(entry.charge as unknown as Charge);
    }
    position = end + 1;
  });
  for await (const piece of createReadStream(path, { encoding: "utf8", start: from })) feed(piece);
  return position;
}

/** What a run has used of a budget: with estimates for calls whose usage never came. */
export async function readSpend(folder: string): Promise<number> {
  let spent = 0;
  const feed = lineSplitter((line) => {
    const entry = line.startsWith('{"charge":') && (parseJson(line) as { charge: Charge } | undefined);
    if (entry) spent += entry.charge.usd ?? entry.charge.estimatedUsd ?? 0;
  });
  for await (const piece of createReadStream(join(folder, JOURNAL_FILE), "utf8")) feed(piece);
  return spent;
}

export async function readHeader(folder: string): Promise<JournalHeader> {
  const file = join(folder, JOURNAL_FILE);
  let header: unknown;
  const feed = lineSplitter((line) => {
    header ??= parseJson(line) ?? false;
  });
  for await (const piece of createReadStream(file, "utf8")) {
    feed(piece);
    if (header !== undefined) break;
  }
  if (!isObject(header) || header.kind !== JOURNAL_KIND)
    throw usageError("run.invalid", "The journal has no header.", { file });
  if (header.version !== JOURNAL_VERSION) {
    const message = `The journal is of version ${header.version}, and this Stillpass reads version ${JOURNAL_VERSION}.`;
    throw usageError("run.unknown-version", message, { file, hint: "Upgrade Stillpass." });
  }
  const stored = header as unknown as JournalHeader;
  const absolute = (path: string): string =>
    path.startsWith(HERE) ? join(rootAbove(folder), path.slice(HERE.length)) : path;
  return { ...stored, options: withPaths(stored.options, absolute) };
}

function rootAbove(runFolder: string): string {
  return resolve(runFolder, "../../..");
}

function withPaths(options: RunSelection, change: (path: string) => string): RunSelection {
  const changed = { ...options };
  if (options.suites) changed.suites = options.suites.map(change);
  for (const key of ["report", "baseline", "record", "replay"] as const) {
    const path = options[key];
    if (typeof path === "string") changed[key] = change(path);
  }
  return changed;
}
