/** Loads the runner's bundle from V8's compiled form, which it keeps beside it. Compiling takes as long as a small run. */
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { replaceFile } from "./base/files.js";
import { builtFile } from "./base/package.js";

type Runner = typeof import("./runner.js");

let runner: Runner | undefined;

/** A cache holds the functions that its first user called, so running suites has one to itself. */
export function loadRunner(use: "run" | "other"): Runner {
  if (runner) return runner;
  const filename = fileURLToPath(builtFile("runner.script.js"));
  const cache = `${filename}.${use}-${process.version}-${process.arch}-${Math.floor(statSync(filename).mtimeMs)}.cache`;
  const cachedData = unlessRefused(() => readFileSync(cache));
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  if (script.cachedDataRejected !== false) {
    const fill = (temporary: string): void => writeFileSync(temporary, script.createCachedData(), { flush: true });
    process.once("exit", () => unlessRefused(() => replaceFile(cache, fill)));
  }
  runner = script.runInThisContext()(createRequire(filename), import.meta.url) as Runner;
  return runner;
}

/** The package may lie on a read-only or full disk. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
