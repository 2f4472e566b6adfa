/** Reads the user's repository. Nothing here writes to it: no worktree, no stash, and an index of our own. */
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { usageError } from "../base/errors.js";
import { isSource } from "../loader/sources/file-kinds.js";
import { runProgram } from "./run-program.js";

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
];
/** A git hook that runs us sets these for its own repository, which a submodule is not. */
const OF_A_HOOK = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
const SUBMODULE = /^160000 commit (\w+)\t(.+)$/s;

function git(cwd: string, args: string[], more: Record<string, string> = {}, signal?: AbortSignal): Promise<string> {
  const env = { ...process.env, ...OF_A_HOOK, GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...more };
  const command = ["git", ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
  return runProgram(command, { cwd, env, signal }, { code: "git.failed", failure: "The repository cannot be read" });
}

/** `undefined` when git has no answer. */
function ask(cwd: string, ...args: string[]): Promise<string | undefined> {
  return git(cwd, args).then(
    (printed) => printed.trim(),
    () => undefined,
  );
}

export async function repositoryOf(folder: string): Promise<string | undefined> {
  const top = await ask(folder, "rev-parse", "--show-toplevel");
  return top && realpathSync(top);
}

export function commitOf(repository: string, ref: string): Promise<string | undefined> {
  return ask(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
}

export function mergeBaseOf(repository: string, commit: string): Promise<string | undefined> {
  return ask(repository, "merge-base", commit, "HEAD");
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
    (await ask(repository, "ls-files", "-z", ...options))?.split("\0").filter(Boolean) ?? [];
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
  const gitFolder = await git(repository, ["rev-parse", "--absolute-git-dir"], {}, signal);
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
  const inFolder = (...args: string[]): Promise<string> => git(folder, args, own, signal);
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
    // One that has since been removed is still kept in the git folder. One that was never fetched is empty in every arm.
    const source = existsSync(join(used, ".git")) ? await ask(used, "rev-parse", "--absolute-git-dir") : kept;
    if (source === undefined || !existsSync(source)) continue;
    const target = join(folder, path);
    await git(folder, ["cat-file", "-e", inner], { GIT_DIR: source, GIT_WORK_TREE: folder }).catch(() => {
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
  const check = (cwd: string, more: Record<string, string>): string[] => {
    const { status, stdout, stderr, error } = spawnSync("git", ["check-ignore", "--no-index", "--stdin", "-z"], {
      cwd,
      env: { ...process.env, ...OF_A_HOOK, ...more },
      input: files.map((file) => `./${relative(top, file)}\0`).join(""),
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    // It exits with 1 when it ignores none.
    if (status !== 0 && status !== 1)
      throw usageError("git.failed", `Git cannot say what it ignores: ${error ?? stderr}`);
    return stdout.split("\0").flatMap((name) => (name ? join(top, name) : []));
  };
  const ofRepository = repository === undefined ? [] : check(home, {});
  if (!files.some((file) => basename(file) === ".gitignore")) return ofRepository;
  const empty = join(scratch, "empty.git");
  await git(scratch, ["init", "--quiet", "--bare", empty]);
  return [...new Set([...ofRepository, ...check(top, { GIT_DIR: empty, GIT_WORK_TREE: top })])];
}
