/** A lock file that names the process which holds it. */
import { readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";

/** Throws `EEXIST` when the file is there. */
export function writeLockFile(file: string): void {
  writeFileSync(file, `${process.pid} ${hostname()}`, { flag: "wx" });
}

export interface LockHolder {
  pid: number;
  host: string;
  isHere: boolean;
}

/** `undefined` when the file is missing, or names nobody yet. */
export function readLockFile(file: string): LockHolder | undefined {
  try {
    const [pid, host] = readFileSync(file, "utf8").split(" ");
    return host === undefined ? undefined : { pid: Number(pid), host, isHere: host === hostname() };
  } catch {
    return undefined;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "EPERM";
  }
}
