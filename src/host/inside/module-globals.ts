import { readFileSync } from "node:fs";

/** `(0, __imports.f)` in a call, `f: __imports.f` for a shorthand property, and `__imports.f` elsewhere. */
const IMPORTED = /\(0, __imports\.([\w$]+)\)|(?<![\w$])([\w$]+): __imports\.\2(?=,|\s*\})|__imports\./g;

/**
 * The bundler numbers a name that another file uses too, and its source map lists those names.
 * Returns what takes the numbers out of a function's text, so that an edit to the agent changes no check's hash.
 * It also takes out the detour by which the bundle reads a package's exports.
 */
export function ownNames(bundle: string): (source: string) => string {
  const map = JSON.parse(readFileSync(`${bundle}.map`, "utf8")) as { names: string[]; x_numbered?: string[] };
  const names = map.x_numbered ?? map.names;
  const direct = (source: string): string => source.replace(IMPORTED, "$1$2");
  if (names.length === 0) return direct;
  const name = names.join("|").replaceAll("$", "\\$");
  const numbered = new RegExp(`(?<![\\w$]|[^.]\\.)(?:(${name})(?:: \\1)?)\\d+\\b`, "g");
  return (source) => direct(source).replace(numbered, "$1");
}
