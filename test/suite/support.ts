import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Fault, StillpassError } from "../../src/base/errors.js";
import type { Source } from "../../src/suite/files/field-lines.js";
import { readYamlSource } from "../../src/suite/files/source.js";
import { resolveConfig } from "../../src/suite/resolve/config.js";
import { resolveProfile } from "../../src/suite/resolve/profile.js";
import { resolveSuite } from "../../src/suite/resolve/suite.js";
import { describe } from "../../src/suite/serialize.js";
import { afterFile } from "../support/after-file.js";

type Files = Record<string, string | Uint8Array>;
interface Options {
  files?: Files;
  config?: unknown;
  profile?: string;
  mask?: (text: string) => string;
}

export function folderWith(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stillpass-suite-")));
  afterFile(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function resolveIn(folder: string, source: Source, { config = {}, profile, mask = (text) => text }: Options) {
  const spec = resolveConfig({ file: join(folder, "stillpass.config.ts"), value: describe(config, "config") });
  return { folder, ...(await resolveSuite(source, { config: spec, profile: resolveProfile(spec, profile), mask })) };
}

/** Resolves a suite as if `a.eval.ts` exported it, with an agent and a case unless it has its own. */
export function load(suite: object, options: Options = {}) {
  const folder = folderWith(options.files);
  const value = describe({ agent: (input: unknown) => input, cases: [{ input: "hi" }], ...suite }, "suite");
  return resolveIn(folder, { file: join(folder, "a.eval.ts"), value }, options);
}

export async function loadYaml(text: string, options: Options = {}) {
  const folder = folderWith({ ...options.files, "a.eval.yaml": text });
  return resolveIn(folder, await readYamlSource(join(folder, "a.eval.yaml")), options);
}

export async function casesIn(name: string, content: string | Uint8Array, columns?: object) {
  return (await load({ cases: name, columns }, { files: { [name.replace(/#.*/, "")]: content } })).suite.cases;
}

export async function faultsOf(work: Promise<unknown> | (() => unknown)): Promise<Fault[]> {
  try {
    await (typeof work === "function" ? work() : work);
  } catch (error) {
    if (StillpassError.is(error)) return error.faults;
    throw error;
  }
  throw new Error("It was accepted.");
}
