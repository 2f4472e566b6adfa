import { constants } from "node:fs";
import { cp, realpath } from "node:fs/promises";

/** Relative links stay relative, so that writing through one changes the copy and not the original. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await cp(await realpath(from), to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
}
