/** Where `record()` leaves jobs for a local project: a file each, in `.stillpass/spool/`. */
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Fault } from "../base/errors.js";
import { parseJson } from "../base/json.js";
import type { Project } from "../store/project.js";
import { SPOOL_FOLDER } from "./record-format.js";
import { dropStaleSpans } from "./write.js";

/** No write takes this long, so an older temporary file is that of a killed process. */
const STALE_MS = 60_000;

/** Moves them into the history, and returns what it could not. Whatever reads or erases jobs calls this first. */
export async function takeInSpool(project: Project): Promise<Fault[]> {
  await dropStaleSpans(project.db, project.clock.now());
  const folder = join(project.root, ".stillpass", SPOOL_FOLDER);
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  if (files.length === 0) return [];

  const [{ Intake }, { addRecord, LATER_RECORD }] = await Promise.all([
    import("./intake.js"),
    import("./read-record.js"),
  ]);
  const intake = await Intake.open(project);
  const taken: string[] = [];
  for (const file of files) {
    if (
      file.endsWith(".tmp") &&
      Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > STALE_MS
    )
      taken.push(file);
    const text = file.endsWith(".json") ? readUnlessTaken(file) : undefined;
    if (text === undefined) continue;
    if (addRecord(parseJson(text), intake) !== LATER_RECORD) taken.push(file);
    await intake.flushIfFull();
  }
  await intake.flush();
  for (const file of taken) rmSync(file, { force: true });
  return intake.faults(folder);
}

/** Another process may be at the same work. */
function readUnlessTaken(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw thrown;
  }
}
