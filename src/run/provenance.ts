import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { RunHead } from "./artifact.js";

/** Which version of the user's project ran. What cannot be told, such as a commit outside git, is left out. */
export async function provenanceOf(folder: string): Promise<Pick<RunHead, "git" | "packageVersion">> {
  const [git, packageVersion] = await Promise.all(
    [gitState(folder), versionOf(folder)].map((found) => found.catch(() => undefined)),
  );
  return { git, packageVersion } as Pick<RunHead, "git" | "packageVersion">;
}

async function gitState(cwd: string): Promise<RunHead["git"]> {
  const args = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"];
  const { stdout } = await promisify(execFile)("git", args, { cwd, timeout: 10_000 });
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1];
  return commit === undefined ? undefined : { commit, dirty: /^[^#\n]/m.test(stdout) };
}

async function versionOf(folder: string): Promise<string | undefined> {
  return JSON.parse(await readFile(join(folder, "package.json"), "utf8")).version;
}
