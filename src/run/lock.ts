import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { isAlive, readClaim, writeClaim } from "../base/claim.js";
import { EXIT, StillpassError } from "../base/errors.js";
import { unwritable } from "../base/files.js";

/** Claims a run's folder for this process, and returns the function that frees it. A killed holder's claim is void. */
export function lockRun(folder: string): () => void {
  const file = join(folder, "lock");
  const claim = (): void => writeClaim(file);
  try {
    claim();
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code !== "EEXIST") throw unwritable(file, thrown);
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
  const claim = readClaim(join(folder, "lock"));
  return claim?.isHere && isAlive(claim.pid) ? claim.pid : undefined;
}
