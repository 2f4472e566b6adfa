/** Knows promptfoo's files, which Stillpass would otherwise read without their assertions. */
import type { Fault } from "../base/errors.js";
import { isObject } from "../base/json.js";

export function isPromptfooConfig(value: unknown): boolean {
  return isObject(value) && "prompts" in value && ("providers" in value || "targets" in value) && !("cases" in value);
}

/** The column in which a table of promptfoo's tests has its assertions. */
export function assertionColumns(columns: readonly string[]): string[] {
  return columns.filter(
    (column) => column.startsWith("__expected") || (column === "assert" && columns.includes("vars")),
  );
}

export function promptfooFault(file: string, ignorable: string[] = []): Fault {
  const otherwise =
    ignorable.length > 0 ? ` To do without them, add \`ignore: [${ignorable.join(", ")}]\` to \`columns\`.` : "";
  return {
    code: "import.needed",
    file,
    message: "This is a file of promptfoo's, whose assertions would be lost.",
    hint: `Make a suite of its config with: stillpass import <config>.${otherwise}`,
  };
}
