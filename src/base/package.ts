import { createRequire } from "node:module";

/** A file of the built package. Every built file lies directly in `dist`. */
export function builtFile(name: string): URL {
  return new URL(name, import.meta.url);
}

export function ownVersion(): string {
  return createRequire(import.meta.url)("stillpass/package.json").version;
}
