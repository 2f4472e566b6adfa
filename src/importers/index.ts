/** What a team brings from other tools. Other folders import only from here. */
import type { Conversion } from "./promptfoo/convert.js";

export { isResultsFile, openRun, openRunFile } from "./results/open.js";

export async function convertConfig(file: string): Promise<Conversion> {
  return (await import("./promptfoo/convert.js")).convertConfig(file);
}
