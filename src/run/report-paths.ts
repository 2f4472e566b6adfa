import { accessSync, closeSync, constants, existsSync, mkdirSync, openSync, readSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { ARTIFACT_KIND, type StoredRun, suiteFile } from "../artifact/index.js";
import { usageError } from "../base/errors.js";
import { copyWhole, unwritable } from "../base/files.js";
import { baselineToKeep } from "../gate/index.js";
import type { Workspace } from "../loader/index.js";

/**
 * Where each suite's output goes: `target` itself, or a file for each suite when it names a folder.
 * Called before a run, so that a place that cannot be written costs nothing.
 */
export function outputPaths(
  option: string,
  target: string,
  suites: string[],
  extension: string,
): (suite: string) => string {
  const path = resolve(target);
  const isFolder = existsSync(path) ? statSync(path).isDirectory() : extname(path) === "" || /[\\/]$/.test(target);
  if (!isFolder && suites.length > 1) {
    throw usageError("usage.option-value", `${option} names one file, and ${suites.length} suites are to run.`, {
      hint: `Give a folder: it gets a <suite>${extension} for each.`,
    });
  }
  prepareFolder(isFolder ? path : dirname(path));
  const pathOf = (suite: string): string => (isFolder ? suiteFile(path, suite, extension) : path);
  const file = suites.map(pathOf).find((file) => !isReplaceable(file));
  if (file) {
    throw usageError("usage.option-value", `${option} would overwrite this, and did not write it.`, {
      file,
      hint: "Give another place, or delete it first.",
    });
  }
  return pathOf;
}

/** Returns the file if it was written. */
export async function writeReport({ head, path }: StoredRun, file: string, workspace: Workspace): Promise<string[]> {
  const kept = await baselineToKeep(head, file);
  if (kept) workspace.warn(kept);
  else copyWhole(path, file);
  return kept ? [] : [file];
}

/** A forgotten value must not cost a suite, nor a folder of cases its `<suite>.json`. */
function isReplaceable(file: string): boolean {
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile()) return !found;
    const [start, opened] = [Buffer.alloc(200), openSync(file, "r")];
    const isEmpty = readSync(opened, start) === 0;
    closeSync(opened);
    return isEmpty || start.includes(`"${ARTIFACT_KIND}"`);
  } catch (thrown) {
    throw unwritable(file, thrown);
  }
}

function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (thrown) {
    throw unwritable(folder, thrown);
  }
}
