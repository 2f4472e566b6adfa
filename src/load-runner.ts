/** Loads the runner's scripts from V8's compiled form, which it keeps beside them. Compiling takes as long as a small run. */
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { replaceFile } from "./base/files.js";
import { builtFile } from "./base/package.js";

type Runner = typeof import("./runner.js");

const SEAL_BYTES = 8;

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
  const cache = `${filename}.${use}-${process.version}-${process.arch}.cache`;
  const source = readFileSync(filename);
  const ofSource = crc32(source);
  // V8 checks only lengths: it would run an older script's code, and crash on a damaged cache.
  const sealOf = (data: Buffer): Buffer => Buffer.from(crc32(data, ofSource).toString(16).padStart(SEAL_BYTES));
  const stored = unlessRefused(() => readFileSync(cache));
  const data = stored?.subarray(SEAL_BYTES);
  const cachedData = data && stored?.subarray(0, SEAL_BYTES).equals(sealOf(data)) ? data : undefined;
  const script = new Script(source.toString("latin1"), { filename, cachedData });
  if (script.cachedDataRejected !== false) {
    const fill = (temporary: string): void => {
      const made = script.createCachedData();
      writeFileSync(temporary, Buffer.concat([sealOf(made), made]));
    };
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
