/** Opens a run, whether Stillpass or another tool wrote it. The readers of other tools load on use. */
import { resolve } from "node:path";
import { readArtifact, readRun, type StoredRun } from "../../artifact/index.js";
import { StillpassError } from "../../base/errors.js";
import { isFile } from "../../suite/files/paths.js";

/** By its name, the file may be a run. */
export function isResultsFile(name: string): boolean {
  return /\.(json|eval|jsonl|ndjson|csv|tsv|xlsx)$/i.test(name);
}

/** As `readRun`. After a file's name, `#` chooses a column of promptfoo's results, or a table's sheet or list. */
export async function openRun(reference: string, options: Parameters<typeof readRun>[1] = {}): Promise<StoredRun> {
  const path = resolve(options.cwd ?? ".", reference);
  if (isFile(path)) return openRunFile(path, undefined, options.cwd);
  const [, file, part] = /^(.+)#([^/\\#]+)$/.exec(path) ?? [];
  return file && isFile(file) ? openRunFile(file, part, options.cwd) : readRun(reference, options);
}

/** Another tool's results are masked as the project in `cwd` masks its own. */
export async function openRunFile(path: string, part?: string, cwd = "."): Promise<StoredRun> {
  try {
    return readArtifact(path);
  } catch (thrown) {
    if (!StillpassError.is(thrown) || thrown.code === "run.unknown-version" || !isResultsFile(path)) throw thrown;
    const run = await (await import("./read.js")).readResults(path, part, cwd);
    if (!run) throw thrown;
    return run;
  }
}
