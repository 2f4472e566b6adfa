/** Files that no agent is made from, unless a suite is known to use them. */

import { basename } from "node:path";
import { checkIgnore } from "../base/git.js";
import { languageOf } from "../loader/sources/index.js";

const NOISE = [
  // Editors' backups, locks and swap files, and Vim's probe.
  /^[.#]|~$|^4913$|___jb_\w+___$|\.(sw[a-p]|bak|orig|crswap)$|\.te?mp\b/i,
  // What programs write as they run.
  /\.log(\.\d+)?$|\.(out|pid|pyc|tsbuildinfo)$|\.(db|sqlite3?)(-\w+)?$/i,
  /^(readme|changelog|licen[cs]e|contributing)(\.(md|txt|rst))?$/i,
];

/** What git ignores is noise too, except code, which may be a build's. */
export async function ignoredPathsAmong(paths: string[], root: string): Promise<Set<string>> {
  const named = new Set(paths.filter((path) => NOISE.some((pattern) => pattern.test(basename(path)))));
  const data = paths.filter((path) => !named.has(path) && !languageOf(path));
  if (data.length === 0) return named;
  // Outside a repository, git ignores nothing.
  return new Set([...named, ...(await checkIgnore(root, data).catch(() => []))]);
}
