import { readFileSync } from "node:fs";

/** A file of the built package. Every built file lies directly in `dist`. */
export function builtFile(name: string): URL {
  return new URL(name, import.meta.url);
}

export function ownVersion(): string {
  return JSON.parse(readFileSync(builtFile("../package.json"), "utf8")).version;
}
