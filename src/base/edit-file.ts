/** Changes a file that belongs to the user, and that other processes may be changing too. */
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EXIT, StillpassError, usageError } from "./errors.js";
import { replaceFile, temporaryOf, unwritable } from "./files.js";
import { isAlive, readLockFile, writeLockFile } from "./lock-file.js";
import { messageOf } from "./text.js";

const MAX_MEGABYTES = 50;
/** No edit takes this long, so an older lock is that of a killed process. */
const STALE_MS = 60_000;
/** By then a lock names its holder. */
const SETTLED_MS = 1000;
const WAIT_MS = 15_000;

/** The text with its byte-order mark and line ends, so that writing it back gives the same bytes. */
export function readExact(file: string): string {
  try {
    if (fs.statSync(file).size > MAX_MEGABYTES * 1e6) throw new Error(`it is over ${MAX_MEGABYTES} MB`);
    const bytes = fs.readFileSync(file);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text");
    return bytes.toString();
  } catch (thrown) {
    throw usageError("file.unreadable", `The file cannot be edited: ${messageOf(thrown)}.`, { file });
  }
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

export function appendLine(text: string, line: string): string {
  const end = lineEndOf(text);
  return `${text}${/(^\ufeff?|[\r\n])$/.test(text.slice(-2)) ? "" : end}${line}${end}`;
}

/** One edit at a time, and all or nothing. A missing file is empty. The file's mode stays, as does a link to it. */
export async function editFile(file: string, change: (text: string) => string | Promise<string>): Promise<void> {
  const path = fs.existsSync(file) ? fs.realpathSync(file) : file;
  const read = (): string => (fs.existsSync(path) ? readExact(path) : "");
  const lock = `${path}.lock`;
  await acquire(lock, path, file);
  try {
    const before = read();
    const after = await change(before);
    replaceFile(path, (temporary) => {
      const mode = fs.statSync(path, { throwIfNoEntry: false })?.mode;
      if (mode !== undefined) fs.accessSync(path, fs.constants.W_OK);
      fs.writeFileSync(temporary, after, { mode, flush: true });
      if (mode !== undefined) fs.chmodSync(temporary, mode);
      // An editor takes no lock.
      if (read() !== before) throw changedMeanwhile(file);
    });
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

export function changedMeanwhile(file: string): StillpassError {
  const message = "The file has changed since it was read, so nothing was written.";
  return new StillpassError(EXIT.conflict, { code: "file.changed", file, message, hint: "Reload, and save again." });
}

function isAbandoned(lock: string): boolean {
  const age = Date.now() - (fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  if (age < SETTLED_MS) return false;
  const claim = readLockFile(lock);
  return age > STALE_MS || !claim || (claim.isHere && !isAlive(claim.pid));
}

async function acquire(lock: string, path: string, file: string): Promise<void> {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(5 + Math.random() * 20)) {
    try {
      fs.mkdirSync(dirname(lock), { recursive: true });
      if (isAbandoned(lock)) {
        for (const left of [temporaryOf(path, readLockFile(lock)?.pid), lock]) fs.rmSync(left, { force: true });
      }
      return writeLockFile(lock);
    } catch (thrown) {
      const { code, path } = thrown as NodeJS.ErrnoException;
      if (code !== "EEXIST" || path !== lock) throw unwritable(file, thrown);
    }
  }
  const hint = `Try again in a minute, or remove ${lock}.`;
  throw new StillpassError(EXIT.conflict, { code: "file.busy", file, message: "Another process is writing it.", hint });
}
