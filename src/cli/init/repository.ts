/** What `init` asks git. Outside a repository, and without git, there is no answer. */
import { spawnSync } from "node:child_process";

export function git(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", args, { cwd, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** Whether `git add -A` would take something at this path. */
export function wouldCommit(cwd: string, path: string): boolean {
  return Boolean(git(cwd, "ls-files", "--cached", "--others", "--exclude-standard", "--directory", "--", path));
}

/** The branch that pull requests go to. */
export function mainBranch(cwd: string): string {
  const remote = git(cwd, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")?.replace(/^origin\//, "");
  const usual = ["main", "master"].find((name) => git(cwd, "rev-parse", "--verify", `refs/heads/${name}`));
  return remote ?? usual ?? (git(cwd, "branch", "--show-current") || "main");
}
