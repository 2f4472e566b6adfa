/** A suite's labels outlast the run that they were given on, so a judge is measured on every run that has some. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ARTIFACT_FILE, readRun, runFolder, runIds } from "../artifact/index.js";
import type { LabelFile } from "./file.js";
import { type RunVerdicts, verdictsOf } from "./verdicts.js";

/** The run, then its suite's other runs that the labels name. `elsewhere` has the files of runs outside the project, by id. */
export async function withLabelledRuns(
  root: string,
  run: RunVerdicts,
  { labels }: LabelFile,
  elsewhere: ReadonlyMap<string, string> = new Map(),
): Promise<RunVerdicts[]> {
  const named = new Set(labels.map((label) => label.run));
  const stored = runIds(root).map((id): [string, string] => [id, join(runFolder(root, id), ARTIFACT_FILE)]);
  const runs = [run];
  for (const [id, file] of new Map([...stored, ...elsewhere])) {
    const other = id !== run.run && named.has(id) && existsSync(file) && (await readRun(file));
    if (other && other.head.suite === run.suite) runs.push(verdictsOf(other));
  }
  return runs;
}
