/** Files that no agent is made from, unless a suite is known to use them. */
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { languageOf } from "../loader/sources/dependencies.js";

const NOISE = [
  // Editors' backups, locks and swap files, and Vim's probe.
  /^[.#]|~$|^4913$|___jb_\w+___$|\.(sw[a-p]|bak|orig|crswap)$|\.te?mp\b/i,
  // What programs write as they run.
  /\.log(\.\d+)?$|\.(out|pid|pyc|tsbuildinfo)$|\.(db|sqlite3?)(-\w+)?$/i,
  /^(readme|changelog|licen[cs]e|contributing)(\.(md|txt|rst))?$/i,
];

/** What git ignores is noise too, except code, which may be a build's. */
export function ignoredPathsAmong(paths: string[], root: string): Set<string> {
  const named = new Set(paths.filter((path) => NOISE.some((pattern) => pattern.test(basename(path)))));
  const data = paths.filter((path) => !named.has(path) && !languageOf(path));
  if (data.length === 0) return named;
  const options = { cwd: root, input: data.join("\0"), encoding: "utf8", maxBuffer: Infinity } as const;
  // Without git or a repository, it prints nothing.
  const { stdout } = spawnSync("git", ["check-ignore", "-z", "--stdin"], options);
  return new Set([...named, ...(stdout?.split("\0") ?? [])]);
}
