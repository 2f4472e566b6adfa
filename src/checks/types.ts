import type { Metrics } from "../suite/types.js";

export interface CheckResult {
  name: string;
  /** `error`: the check could not decide, through no fault of the agent. */
  status: "passed" | "failed" | "skipped" | "error";
  reason?: string;
  metrics?: Metrics;
  /** The check whose failure or error skipped this one. */
  skippedBy?: string;
}

export type AttemptStatus = "passed" | "failed" | "error";
