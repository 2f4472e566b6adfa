/** The half of the library that runs suites. It is built with the command, and loads on use. */

import type { StoredRun } from "./artifact/index.js";
import { explainedIfLimit } from "./base/files.js";
import type { BisectOptions } from "./bisect/options.js";
import type { ComparisonOptions } from "./compare/options.js";
import type { ComparisonOutcome } from "./compare/start.js";
import type { SearchOutcome } from "./explain/search-result.js";
import type { WhyOptions } from "./explain/why.js";
import type { ExplainedRunOutcome } from "./explain/why-after-gates.js";
import type { RunOptions } from "./run/index.js";

export async function run(options: RunOptions = {}): Promise<ExplainedRunOutcome> {
  const { connectFleet } = await import("./fleet/connect.js");
  return (await import("./run/index.js"))
    .run(options, connectFleet)
    .then(async (outcome) => (await import("./explain/why-after-gates.js")).whyAfterGates(outcome, options))
    .catch((thrown) => Promise.reject(explainedIfLimit(thrown)));
}

export async function compare(options: ComparisonOptions): Promise<ComparisonOutcome> {
  return (await import("./compare/start.js")).startComparison(options);
}

export async function why(options: WhyOptions): Promise<SearchOutcome> {
  return (await import("./explain/why.js")).why(options);
}

export async function bisect(options: BisectOptions): Promise<SearchOutcome> {
  return (await import("./bisect/bisect.js")).bisect(options);
}

export async function readRun(reference: string, options?: { cwd?: string }): Promise<StoredRun> {
  return (await import("./artifact/index.js")).readRun(reference, options);
}
