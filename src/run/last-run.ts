import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RunHead, StoredRun } from "./artifact.js";
import { readHeader } from "./journal.js";
import { ARTIFACT_FILE, readRun, runFolder, runIds } from "./store.js";

/** The newest run, of one suite or of any, that has an artifact, and that `accept` takes. */
export async function lastRunOf(
  root: string,
  suite: string | undefined,
  accept: (head: RunHead) => boolean,
): Promise<StoredRun | undefined> {
  for (const id of runIds(root)) {
    const folder = runFolder(root, id);
    if (!existsSync(join(folder, ARTIFACT_FILE)) || (suite !== undefined && (await readHeader(folder)).suite !== suite))
      continue;
    const run = await readRun(folder);
    if (accept(run.head)) return run;
  }
  return undefined;
}
