/** Personal data comes by standard input, since a command line stays in the shell's history and shows in `ps`. */
import { text } from "node:stream/consumers";
import { usageError } from "../base/errors.js";
import { readText } from "../suite/files/source.js";

const MAX_MEGABYTES = 5;

/** A file's text, or with `-` that of standard input. */
export function fileOrStdin(file: string): Promise<string> {
  return file === "-" ? text(process.stdin) : readText(file, MAX_MEGABYTES);
}

/** An option's YAML, which is given in place, in a file or on standard input. `name` is where a fault in it lies. */
export async function yamlOption(option: string, given: string): Promise<[text: string, name: string]> {
  return /^\s*\{|: /.test(given) ? [given, option] : [await fileOrStdin(given), given === "-" ? "stdin" : given];
}

export async function subjectFrom(given: string): Promise<string> {
  const subject = given === "-" ? (await fileOrStdin(given)).trim() : given;
  if (subject.trim() !== "" && !/[\r\n\0]/.test(subject)) return subject;
  throw usageError("usage.option-value", "Give one data subject, on one line.");
}
