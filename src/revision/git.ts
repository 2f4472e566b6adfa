/** Reads the user's repository. Nothing here writes to it: no worktree, no stash, and an index of our own. */

import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { usageError } from "../base/errors.js";
import { askGit, checkIgnore, git } from "../base/git.js";
import { isSource } from "../loader/sources/index.js";

const SUBMODULE = /^160000 commit (\w+)\t(.+)$/s;

export async function repositoryOf(folder: string): Promise<string | undefined> {
  const top = await askGit(folder, "rev-parse", "--show-toplevel");
  return top && realpathSync(top);
}

export function commitOf(repository: string, ref: string): Promise<string | undefined> {
  return askGit(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
}

export function mergeBaseOf(repository: string, commit: string): Promise<string | undefined> {
  return askGit(repository, "merge-base", commit, "HEAD");
}

/** The files of the working tree that git does not ignore, with those of submodules. */
export async function workingFiles(repository: string): Promise<string[]> {
  const listed = await git(repository, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files: string[] = [];
  for (const name of new Set(listed.split("\0").filter(Boolean))) {
    const path = join(repository, name);
    const found = isSource(path, repository) && lstatSync(path, { throwIfNoEntry: false });
    if (!found) continue;
    if (!found.isDirectory()) files.push(path);
    else if (existsSync(join(path, ".git"))) for (const inner of await workingFiles(path)) files.push(inner);
  }
  return files;
}

/** The files and whole folders of the working tree that git ignores, with those of submodules. */
export async function ignoredEntries(repository: string): Promise<string[]> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await askGit(repository, "ls-files", "-z", ...options))?.split("\0").filter(Boolean) ?? [];
  const names = await list("--others", "--ignored", "--exclude-standard", "--directory");
  const entries = names.map((name) => resolve(repository, name));
  if (!existsSync(join(repository, ".gitmodules"))) return entries;
  const submodules = (await list("--stage")).flatMap((line) => /^160000 .*?\t(.+)$/s.exec(line)?.[1] ?? []);
  const inUse = submodules.map((name) => join(repository, name)).filter((path) => existsSync(join(path, ".git")));
  return entries.concat(...(await Promise.all(inUse.map(ignoredEntries))));
}

/** Writes a commit's files to `folder`, as a checkout would. `git archive` would leave out what is `export-ignore`. */
export async function checkOut(
  repository: string,
  commit: string,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  const gitFolder = await git(repository, ["rev-parse", "--absolute-git-dir"], { signal });
  await writeCommit(gitFolder, commit, folder, repository, signal);
}

async function writeCommit(
  gitFolder: string,
  commit: string,
  folder: string,
  inUse: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const own = { GIT_DIR: gitFolder.trim(), GIT_WORK_TREE: folder, GIT_INDEX_FILE: `${folder}.stillpass-index` };
  const inFolder = (...args: string[]): Promise<string> => git(folder, args, { env: own, signal });
  signal?.throwIfAborted();
  mkdirSync(folder, { recursive: true });
  await inFolder("read-tree", "--no-recurse-submodules", commit);
  await inFolder("checkout-index", "--all", "--force");
  rmSync(own.GIT_INDEX_FILE);
  if (!existsSync(join(folder, ".gitmodules"))) return;

  for (const entry of (await inFolder("ls-tree", "-r", "-d", "-z", commit)).split("\0")) {
    const [, inner = "", path] = SUBMODULE.exec(entry) ?? [];
    if (path === undefined) continue;
    const [used, kept] = [join(inUse, path), join(own.GIT_DIR, "modules", path)];
    // A submodule that has since been removed is still kept in the git folder. One that was never fetched is empty in
    // every arm.
    const source = existsSync(join(used, ".git")) ? await askGit(used, "rev-parse", "--absolute-git-dir") : kept;
    if (source === undefined || !existsSync(source)) continue;
    const target = join(folder, path);
    await git(folder, ["cat-file", "-e", inner], { env: { GIT_DIR: source, GIT_WORK_TREE: folder } }).catch(() => {
      const name = relative(folder, target).replaceAll(sep, "/");
      throw usageError("git.submodule-missing", `The submodule ${name} lacks the commit ${inner.slice(0, 12)}.`, {
        hint: `Fetch it with: git -C ${name} fetch origin ${inner}`,
      });
    });
    await writeCommit(source, inner, target, used, signal);
  }
}

/**
 * Those of `files`, which lie in `top`, that its own .gitignore files ignore, or that the repository would if `top`
 * lay at `home`.
 */
export async function ignoredAmong(
  files: string[],
  { top, home, repository, scratch }: { top: string; home: string; repository: string | undefined; scratch: string },
): Promise<string[]> {
  const names = files.map((file) => `./${relative(top, file)}`);
  const check = async (cwd: string, env?: Record<string, string>): Promise<string[]> =>
    (await checkIgnore(cwd, names, ["--no-index"], env)).map((name) => join(top, name));
  const ofRepository = repository === undefined ? [] : await check(home);
  if (!files.some((file) => basename(file) === ".gitignore")) return ofRepository;
  const empty = join(scratch, "empty.git");
  await git(scratch, ["init", "--quiet", "--bare", empty]);
  return [...new Set([...ofRepository, ...(await check(top, { GIT_DIR: empty, GIT_WORK_TREE: top }))])];
}
