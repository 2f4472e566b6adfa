/** Loads the runner's scripts from V8's compiled form, which it keeps beside them. Compiling takes as long as a small run. */
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { replaceFile } from "./base/files.js";
import { builtFile } from "./base/package.js";

type Runner = typeof import("./runner.js");

const requirePackage = createRequire(import.meta.url);
const loaded = new Map<string, unknown>();

/** A cache holds the functions that its first user called, so running suites has one to itself. */
export function loadRunner(use: "run" | "other"): Runner {
  return load("./runner.script.js", use) as Runner;
}

function load(name: string, use = "any"): unknown {
  if (!name.startsWith("./")) return requirePackage(name);
  if (!loaded.has(name)) {
    const module = { exports: {} };
    compiled(fileURLToPath(builtFile(name)), use).runInThisContext()(load, module, import.meta.url);
    loaded.set(name, module.exports);
  }
  return loaded.get(name);
}

function compiled(filename: string, use: string): Script {
  const cache = `${filename}.${use}-${process.version}-${process.arch}-${Math.floor(statSync(filename).mtimeMs)}.cache`;
  const cachedData = unlessRefused(() => readFileSync(cache));
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  if (script.cachedDataRejected !== false) {
    const fill = (temporary: string): void => writeFileSync(temporary, script.createCachedData(), { flush: true });
    process.once("exit", () => unlessRefused(() => replaceFile(cache, fill)));
  }
  return script;
}

/** The package may lie on a read-only or full disk. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
