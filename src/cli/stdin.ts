/** Personal data comes by standard input, since a command line stays in the shell's history and shows in `ps`. */
import { text } from "node:stream/consumers";
import { usageError } from "../base/errors.js";
import { readText } from "../suite/files/source.js";

const MAX_MEGABYTES = 5;

/** A file's text, or with `-` that of standard input. */
export function fileOrStdin(file: string): Promise<string> {
  return file === "-" ? text(process.stdin) : readText(file, MAX_MEGABYTES);
}

export async function subjectFrom(given: string): Promise<string> {
  const subject = given === "-" ? (await fileOrStdin(given)).trim() : given;
  if (subject.trim() !== "" && !/[\r\n\0]/.test(subject)) return subject;
  throw usageError("usage.option-value", "Give one data subject, on one line.");
}
