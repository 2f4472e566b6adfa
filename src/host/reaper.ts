import { rmSync } from "node:fs";
import { killTree } from "./kill.js";

/** The broadcast channel on which hosts announce their child processes. */
export const CHILDREN = "stillpass.children";

export interface ReaperOrders {
  runnerPid: number;
  scratch: string;
}

/** Runs on a thread without user code. When the runner is killed, it ends this process and all that it started. */
export function reapAfter({ runnerPid, scratch }: ReaperOrders): void {
  const children = new Set<number>();
  new BroadcastChannel(CHILDREN).onmessage = (event) => {
    const { pid, alive } = (event as MessageEvent).data as { pid: number; alive: boolean };
    if (alive) children.add(pid);
    else children.delete(pid);
  };
  setInterval(() => {
    if (process.ppid === runnerPid) return;
    try {
      for (const pid of children) killTree(pid);
      rmSync(scratch, { recursive: true, force: true });
    } finally {
      killTree(process.pid);
    }
  }, 100);
}
