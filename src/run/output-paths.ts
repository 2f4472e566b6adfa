import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { usageError } from "../base/errors.js";
import { unwritable } from "../base/files.js";
import { suiteFile } from "./store.js";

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
  return (suite) => (isFolder ? suiteFile(path, suite, extension) : path);
}

export function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (thrown) {
    throw unwritable(folder, thrown);
  }
}
