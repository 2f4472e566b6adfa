import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { EXIT, StillpassError } from "../base/errors.js";

/** Claims a run's folder for this process, and returns the function that frees it. A killed holder's claim is void. */
export function lockRun(folder: string): () => void {
  const file = join(folder, "lock");
  const claim = (): void => writeFileSync(file, `${process.pid} ${hostname()}`, { flag: "wx" });
  try {
    claim();
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code !== "EEXIST") throw thrown;
    const pid = holderOf(folder);
    if (pid !== undefined) {
      const message = `The run ${basename(folder)} is still going, in process ${pid}.`;
      throw new StillpassError(EXIT.conflict, { code: "run.in-use", message, hint: `If it is not, remove ${file}.` });
    }
    rmSync(file, { force: true });
    claim();
  }
  return () => rmSync(file, { force: true });
}

/** The living process that has claimed a run's folder. */
export function holderOf(folder: string): number | undefined {
  const file = join(folder, "lock");
  try {
    const [pid, host] = existsSync(file) ? readFileSync(file, "utf8").split(" ") : [];
    return host === hostname() && isAlive(Number(pid)) ? Number(pid) : undefined;
  } catch {
    // It was freed just now.
    return undefined;
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "EPERM";
  }
}
