import { constants } from "node:fs";
import { cp, readlink, realpath, symlink } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { isWithin } from "../../../base/files.js";

/** Relative links stay relative, so that writing through one changes the copy and not the original. */
export async function copyFolder(from: string, to: string): Promise<void> {
  const root = await realpath(from);
  const filter = async (source: string, copy: string): Promise<boolean> => {
    // Earlier runs hold the cases' references.
    if (basename(source) === ".stillpass") return false;
    const target = await readlink(source).catch(() => "");
    if (!isWithin(target, root)) return true;
    // Through an absolute link into the folder, the agent would write to the original.
    await symlink(join(to, relative(root, target)), copy);
    return false;
  };
  await cp(root, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
}
