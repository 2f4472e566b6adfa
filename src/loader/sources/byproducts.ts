/** Files that tools leave in a project, and that no agent is made of. */
import { closeSync, openSync, readSync } from "node:fs";
import { sep } from "node:path";
import { isFile } from "../../suite/files/paths.js";

const OF_TOOLS =
  /^(\.(idea|vscode|DS_Store|tox|nox|turbo|coverage|nyc_output|(\w+_|eslint|parcel-)?cache|ipynb_checkpoints|yarn|pnpm-store|pnp\.\w+|npmrc)|coverage|htmlcov|logs|cassettes)$|\.(log|tsbuildinfo|egg-info|swp)$/;
/** In any folder. Its name holds its case's, which may be a person's, so it must reach no list of files. */
const CASSETTE = /-[\da-f]{8}\.(\d+|kept)(\.variant-\d+)?\.json$/;
const OWN_REPORT =
  /^#+ .{0,4}Stillpass\b|"stillpass\.(run|comparison)|^\{"ok":\w+,"command":|<testsuites name="stillpass/i;

/** A cache, a log or a report of ours. `path` lies in `top`. */
export function isByproduct(path: string, top: string): boolean {
  return isOfTools(path.slice(top.length)) || isOwnReport(path, false);
}

export function isOfTools(path: string): boolean {
  return CASSETTE.test(path) || path.split(sep).some((name) => OF_TOOLS.test(name));
}

/** What `--markdown` or `--report` left in the tree is no change to an agent, nor is a shell's file for our output. */
export function isOwnReport(file: string, isNew: boolean): boolean {
  if (!/\.(md|html|xml|jsonl?|log)$/.test(file) || !isFile(file)) return false;
  const start = Buffer.alloc(300);
  let opened: number;
  try {
    opened = openSync(file, "r");
  } catch {
    return false;
  }
  const isEmpty = readSync(opened, start) === 0;
  closeSync(opened);
  return OWN_REPORT.test(start.toString()) || (isEmpty && isNew);
}
