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
