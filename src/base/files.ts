import { closeSync, copyFileSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { type StillpassError, usageError } from "./errors.js";
import { messageOf } from "./text.js";

const WRITE_BYTES = 2 ** 20;

const WAYS_OUT: Record<string, string> = {
  ENOSPC: "Free some space on that disk.",
  EDQUOT: "Free some space, or raise the quota.",
  EFBIG: "Raise the limit on a file's size (ulimit -f).",
  EROFS: "Work in a copy that can be written.",
  EMFILE: "Raise the limit on open files (ulimit -n), or lower the concurrency.",
  ENFILE: "Raise the system's limit on open files, or lower the concurrency.",
};

const wayOut = (thrown: unknown): string | undefined => WAYS_OUT[Object(thrown).code];

export function unwritable(file: string, thrown: unknown): StillpassError {
  return usageError("file.unwritable", `The file cannot be written: ${messageOf(thrown)}.`, {
    file,
    hint: wayOut(thrown),
  });
}

/** A full disk or the like is the user's to fix, wherever it is met. Any other error stays as it is. */
export function explainedIfLimit(thrown: unknown): unknown {
  const hint = wayOut(thrown);
  return hint ? usageError("system.limit", `The system refused: ${messageOf(thrown)}.`, { hint }) : thrown;
}

/** Whether a path is this folder, or lies below it. Both are absolute. */
export function isWithin(path: string, folder: string): boolean {
  return (path + sep).startsWith(join(folder, sep));
}

export function temporaryOf(path: string, pid = process.pid): string {
  return `${path}.${pid}.tmp`;
}

/** Readers see the old file or the whole new one. Folders are made as needed. */
export function replaceFile(path: string, fill: (temporary: string) => void): void {
  const temporary = temporaryOf(path);
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      fill(temporary);
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (thrown) {
    throw thrown instanceof Error && "errno" in thrown ? unwritable(path, thrown) : thrown;
  }
}

/** Writes a file of any size from its pieces. */
export function writeWhole(path: string, pieces: Iterable<string | Buffer>): void {
  replaceFile(path, (temporary) => {
    const file = openSync(temporary, "w");
    const buffer = Buffer.allocUnsafe(WRITE_BYTES);
    let used = 0;
    try {
      for (const piece of pieces) {
        const size = Buffer.byteLength(piece);
        if (used + size > WRITE_BYTES) {
          writeFileSync(file, buffer.subarray(0, used));
          used = 0;
        }
        if (size > WRITE_BYTES) writeFileSync(file, piece);
        else used += typeof piece === "string" ? buffer.write(piece, used) : piece.copy(buffer, used);
      }
      writeFileSync(file, buffer.subarray(0, used));
    } finally {
      closeSync(file);
    }
  });
}

export function copyWhole(from: string, to: string): void {
  replaceFile(to, (temporary) => copyFileSync(from, temporary));
}
