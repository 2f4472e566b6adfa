/** Tells which tool wrote a file of results, and has its reader read it. */
import { extname } from "node:path";
import type { StoredRun } from "../../artifact/index.js";
import { readText } from "../../suite/files/source.js";
import { isInspectLog, parseLenientJson, readInspectArchive, readInspectLog } from "./inspect.js";
import { isPromptfooOutput, readPromptfooOutput } from "./promptfoo.js";
import { readResultsTable } from "./table.js";
import { type ImportedRun, MAX_MEGABYTES, toStoredRun } from "./to-run.js";

/** `undefined` for JSON that is no known tool's. */
export async function readResults(file: string, part: string | undefined): Promise<StoredRun | undefined> {
  const run = await importedRunIn(file, part);
  return run && toStoredRun(file, part, run);
}

async function importedRunIn(file: string, part: string | undefined): Promise<ImportedRun | undefined> {
  const extension = extname(file).toLowerCase();
  if (extension === ".eval") return readInspectArchive(file);
  if (extension !== ".json") return readResultsTable(file, part);
  const value = parseLenientJson(await readText(file, MAX_MEGABYTES));
  if (isPromptfooOutput(value)) return readPromptfooOutput(file, value, part);
  if (isInspectLog(value)) return readInspectLog(file, value);
  return (Array.isArray(value) && value.length > 0) || part !== undefined ? readResultsTable(file, part) : undefined;
}
