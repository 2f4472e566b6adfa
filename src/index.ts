/** The library. Suites import this in every host, so all that is heavy loads on use. */

import type { StoredRun } from "./artifact/format.js";
import type { ComparisonOptions } from "./compare/options.js";
import type { ComparisonOutcome } from "./compare/start.js";
import type { RunOptions } from "./run/options.js";
import type { RunOutcome } from "./run/run.js";

export type { BaselineReport } from "./artifact/baseline-report.js";
export type { Artifact, Attempt, CaseResult, RunHead, StoredRun } from "./artifact/format.js";
export { type Fault, StillpassError } from "./base/errors.js";
export type { CheckResult } from "./checks/types.js";
export type { Comparison } from "./compare/comparison.js";
export { defineAgent, useConfig } from "./declared/define.js";
export type { AgentDefinition, AgentTool, DeclaredAgent } from "./declared/types.js";
export type { RecordOptions } from "./jobs/record/options.js";
export { record } from "./jobs/record/record.js";
export { check, defineConfig, defineSuite, judge } from "./suite/define.js";
export type { Stub } from "./suite/options/access.js";
export type { Config } from "./suite/options/config.js";
export type { Policy } from "./suite/options/policy.js";
export type { Routine } from "./suite/options/routines.js";
export type {
  Agent,
  AgentCall,
  Case,
  Check,
  CheckContext,
  CheckOutcome,
  Expect,
  Judge,
  Suite,
} from "./suite/types.js";
export { traced } from "./trace/traced.js";
export type { Step, Trace } from "./trace/types.js";
export type { ComparisonOptions, ComparisonOutcome, RunOptions, RunOutcome };

/** What `stillpass run` does, without printing. Invalid usage or an invalid project throws a `StillpassError`. */
export async function run(options?: RunOptions): Promise<RunOutcome> {
  return (await import("./load-runner.js")).loadRunner("run").run(options);
}

/** What `stillpass compare start` does, without printing. A refusal throws a `StillpassError`. */
export async function compare(options: ComparisonOptions): Promise<ComparisonOutcome> {
  return (await import("./load-runner.js")).loadRunner("run").compare(options);
}

/** Opens a stored run by its file, its id or `last`. */
export async function readRun(reference: string, options?: { cwd?: string }): Promise<StoredRun> {
  return (await import("./load-runner.js")).loadRunner("other").readRun(reference, options);
}
