/** The files that an agent may read without importing them, such as prompts, each with a hash. */

import { createHash } from "node:crypto";
import { createReadStream, type Dirent, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { askGit, git } from "../../base/git.js";
import { isOfTools, isOwnReport } from "./byproducts.js";
import { isPythonEnvironment, isSource } from "./file-kinds.js";

/** By the path from the folder. */
export type FileHashes = Record<string, string>;

/** Outside git, a project's folder may be a whole home folder. */
const MAX_LISTED = 5000;
const MAX_HASHED_BYTES = 8 * 2 ** 20;
const HASH_LENGTH = 16;

/** The files that git does not ignore, under `folder` or in its whole repository. Git's index has the hashes of most. */
export async function projectFiles(folder: string, { wholeRepository = false } = {}): Promise<FileHashes> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await git(folder, ["ls-files", "-z", ...options, wholeRepository ? ":/" : "."])).split("\0").filter(Boolean);
  const listing = Promise.all([list("--stage"), list("--modified", "--others", "--exclude-standard")]);
  const [staged, unstaged] = await listing.catch(async () => [[], await walk(folder)]);
  const files = new Map<string, string | undefined>();
  // Links and submodules have other modes.
  for (const [, hash = "", name] of staged.map((line) => /^100\d+ (\w+) \d\t(.+)$/s.exec(line) ?? []))
    if (name && isSource(`/${name}`, "") && !isOfTools(name)) files.set(name, hash.slice(0, HASH_LENGTH));
  const links = staged.flatMap((line) => /^120000 \w+ \d\t(.+)$/s.exec(line)?.[1] ?? []);
  for (const name of [...links, ...unstaged]) {
    const path = join(folder, name);
    if (isSource(`/${name}`, ""))
      files.set(name, isOfTools(name) || isOwnReport(path, false) ? undefined : await fileHash(path));
  }
  return Object.fromEntries([...files].filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/**
 * The files of the whole repository that were written after `time`, with those that git ignores. A fresh checkout
 * writes every file, so a tracked one counts only if it differs from `commit`.
 */
export async function writtenSince(folder: string, time: number, commit: string | undefined): Promise<string[]> {
  const top = await askGit(folder, "rev-parse", "--show-toplevel");
  const list = async (...args: string[]): Promise<string[]> =>
    (await askGit(top ?? folder, ...args))?.split("\0").filter(Boolean) ?? [];
  const names =
    top === undefined
      ? await walk(folder)
      : [
          ...(await list("diff", "--name-only", "-z", commit ?? "HEAD")),
          ...(await list("ls-files", "-z", "--others", "--directory")),
        ];
  const paths: string[] = [];
  for (const name of names.filter((name) => isSource(`/${name}`, "") && !isOfTools(name))) {
    const path = join(top ?? folder, name);
    if (!name.endsWith("/")) paths.push(path);
    else if (!isPythonEnvironment(path)) for (const inner of await walk(path)) paths.push(join(path, inner));
  }
  return paths.filter((path) => {
    const found = statSync(path, { throwIfNoEntry: false });
    return found?.isFile() && found.size > 0 && found.ctimeMs > time && !isOwnReport(path, false);
  });
}

/** As git hashes a file, or the size of a large one. `undefined` when it cannot be read. */
export async function fileHash(path: string, { isAnySize = false } = {}): Promise<string | undefined> {
  try {
    const found = await stat(path);
    if (!found.isFile()) return undefined;
    if (found.size > MAX_HASHED_BYTES && !isAnySize) return `${found.size} bytes`;
    const hash = createHash("sha1").update(`blob ${found.size}\0`);
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    return hash.digest("hex").slice(0, HASH_LENGTH);
  } catch {
    return undefined;
  }
}

export async function hasHash(path: string, hash: string): Promise<boolean> {
  return (await fileHash(path, { isAnySize: !hash.endsWith(" bytes") })) === hash;
}

/** The shallowest first. */
async function walk(top: string): Promise<string[]> {
  const [folders, names]: [string[], string[]] = [[top], []];
  for (const folder of folders) {
    if (names.length + folders.length > MAX_LISTED) break;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch((): Dirent[] => [])) {
      const path = join(folder, entry.name);
      if (!isSource(path, top) || isOfTools(entry.name)) continue;
      if (!entry.isDirectory()) names.push(relative(top, path));
      else if (!isPythonEnvironment(path)) folders.push(path);
    }
  }
  return names.slice(0, MAX_LISTED);
}
