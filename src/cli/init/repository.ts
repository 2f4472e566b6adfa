/** What `init` asks git. Outside a repository, and without git, there is no answer. */
import { askGit } from "../../base/git.js";

/** Whether `git add -A` would take something at this path. */
export async function wouldCommit(cwd: string, path: string): Promise<boolean> {
  return Boolean(
    await askGit(cwd, "ls-files", "--cached", "--others", "--exclude-standard", "--directory", "--", path),
  );
}

/** The branch that pull requests go to. */
export async function mainBranch(cwd: string): Promise<string> {
  const remote = await askGit(cwd, "symbolic-ref", "--short", "refs/remotes/origin/HEAD");
  if (remote !== undefined) return remote.replace(/^origin\//, "");
  for (const name of ["main", "master"])
    if (await askGit(cwd, "rev-parse", "--verify", `refs/heads/${name}`)) return name;
  return (await askGit(cwd, "branch", "--show-current")) || "main";
}
