import { statSync } from "node:fs";

/** Changes when the file does. Empty for what is no file, or may not be looked at. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
  } catch {
    return "";
  }
}
