import { readdirSync, readFileSync } from "node:fs";

/** True while the group that `pid` led has a member. Until then, its id is given to no other process. */
export function groupLives(pid: number): boolean {
  try {
    return process.kill(-pid, 0);
  } catch {
    return false;
  }
}

/** Kills a process, and its whole group if it leads one. */
export function killTree(pid: number): void {
  for (const target of [-pid, pid]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // The process has ended already, or leads no group.
    }
  }
}

/** Also kills a child that leads a group of its own, and was started too late to be announced. Only Linux lists those. */
export function killWithChildren(pid: number): void {
  try {
    process.kill(pid, "SIGSTOP");
    for (const thread of readdirSync(`/proc/${pid}/task`))
      for (const child of readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
        killTree(Number(child));
  } catch {
    // The process has ended already, or the system has no such list.
  }
  killTree(pid);
}
