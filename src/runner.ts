/** The one bundle behind the command and the library's heavy half. A module in it is evaluated on first use. */

import type { StoredRun } from "./artifact/format.js";
import { explainedIfLimit } from "./base/files.js";
import type { MaskRules } from "./base/mask.js";
import type { ComparisonOptions } from "./compare/options.js";
import type { ComparisonOutcome } from "./compare/start.js";
import type { RunOptions } from "./run/options.js";
import type { RunOutcome } from "./run/run.js";

export async function commandLine(): Promise<void> {
  await import("./cli/main.js");
}

export async function run(options?: RunOptions): Promise<RunOutcome> {
  const { connectFleet } = await import("./fleet/connect.js");
  return (await import("./run/run.js"))
    .run(options, connectFleet)
    .catch((thrown) => Promise.reject(explainedIfLimit(thrown)));
}

export async function compare(options: ComparisonOptions): Promise<ComparisonOutcome> {
  return (await import("./compare/start.js")).startComparison(options);
}

export async function projectMasks(root: string): Promise<MaskRules | string> {
  return (await import("./jobs/project-masks.js")).projectMasks(root);
}

export async function readRun(reference: string, options?: { cwd?: string }): Promise<StoredRun> {
  return (await import("./artifact/run-folders.js")).readRun(reference, options);
}
