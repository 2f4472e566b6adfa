import { killTree } from "./process-tree.js";

/** The broadcast channel on which hosts announce their child processes. */
export const CHILDREN = "stillpass.children";

/** Runs on a thread without user code. When the runner is killed, it ends this process and all that it started. */
export function killChildrenOf(runnerPid: number): void {
  const children = new Set<number>();
  new BroadcastChannel(CHILDREN).onmessage = (event) => {
    const { pid, alive } = (event as MessageEvent).data as { pid: number; alive: boolean };
    if (alive) children.add(pid);
    else children.delete(pid);
  };
  setInterval(() => {
    if (process.ppid === runnerPid) return;
    for (const pid of [...children, process.pid]) killTree(pid);
  }, 100);
}
