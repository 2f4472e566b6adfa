import { readFileSync } from "node:fs";

/**
 * The bundler numbers a name that another file uses too, and its source map lists those names.
 * Returns what takes the numbers out of a function's text, so that an edit to the agent changes no check's hash.
 */
export function ownNames(bundle: string): (source: string) => string {
  const { names } = JSON.parse(readFileSync(`${bundle}.map`, "utf8")) as { names: string[] };
  if (names.length === 0) return (source) => source;
  const name = names.join("|").replaceAll("$", "\\$");
  const numbered = new RegExp(`(?<![\\w$]|[^.]\\.)(?:(${name})(?:: \\1)?)\\d+\\b`, "g");
  return (source) => source.replace(numbered, "$1");
}
