/** The library without `record()`. Suites import it in every host, so all that is heavy loads on use. */

import type { StoredRun } from "./artifact/index.js";
import type { BisectOptions } from "./bisect/options.js";
import type { ComparisonOptions } from "./compare/options.js";
import type { ComparisonOutcome } from "./compare/start.js";
import type { SearchOutcome } from "./explain/search-result.js";
import type { WhyOptions } from "./explain/why.js";
import type { ExplainedRunOutcome } from "./explain/why-after-gates.js";
import type { RunOptions, RunOutcome } from "./run/index.js";

export type { Artifact, Attempt, BaselineReport, CaseResult, RunHead, StoredRun } from "./artifact/index.js";
export { type Fault, StillpassError } from "./base/errors.js";
export type { InputFile } from "./base/media.js";
export type { CheckResult } from "./checks/types.js";
export type { Comparison } from "./compare/comparison.js";
export type { Race } from "./compare/race/race.js";
export { defineAgent, useConfig } from "./declared/define.js";
export type { AgentDefinition, AgentTool, DeclaredAgent } from "./declared/types.js";
export type { SearchResult } from "./explain/search-result.js";
export type { RecordOptions } from "./jobs/record/options.js";
export type { AgentCall } from "./suite/agent-call.js";
export { check, defineConfig, defineSuite, file, judge } from "./suite/define.js";
export type { CaseStub, Stub } from "./suite/options/access.js";
export type { Config } from "./suite/options/config.js";
export type { Policy } from "./suite/options/policy.js";
export type { Routine } from "./suite/options/routines.js";
export type {
  Agent,
  Case,
  Check,
  CheckContext,
  CheckOutcome,
  Expect,
  Judge,
  Scale,
  Suite,
} from "./suite/types.js";
export { traced } from "./trace/traced.js";
export type { Step, Trace } from "./trace/types.js";
export type { BisectOptions, ComparisonOptions, ComparisonOutcome, RunOptions, RunOutcome, SearchOutcome, WhyOptions };

/** What `stillpass run` does, without printing. Invalid usage or an invalid project throws a `StillpassError`. */
export async function run(options?: RunOptions): Promise<ExplainedRunOutcome> {
  return (await loadRunner()).run(options);
}

/** What `stillpass compare start` does, without printing. A refusal throws a `StillpassError`. */
export async function compare(options: ComparisonOptions): Promise<ComparisonOutcome> {
  return (await loadRunner()).compare(options);
}

/** What `stillpass why` does, without printing. A refusal throws a `StillpassError`. */
export async function why(options: WhyOptions): Promise<SearchOutcome> {
  return (await loadRunner()).why(options);
}

/** What `stillpass bisect` does, without printing. A refusal throws a `StillpassError`. */
export async function bisect(options: BisectOptions): Promise<SearchOutcome> {
  return (await loadRunner()).bisect(options);
}

/** Opens a stored run by its file, its id or `last`. */
export async function readRun(reference: string, options?: { cwd?: string }): Promise<StoredRun> {
  return (await loadRunner()).readRun(reference, options);
}

/** The address is computed, so that an application's bundler leaves the runner and its native addons out. */
function loadRunner(): Promise<typeof import("./runner.js")> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ new URL("runner.js", import.meta.url).href);
}
