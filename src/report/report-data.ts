import type { Problem, StoredRun } from "../artifact/index.js";
import type { Fault } from "../base/errors.js";

/** All that a command found. With no run, a problem says why. */
export interface ReportData {
  runs: StoredRun[];
  problems: Problem[];
  warnings: Fault[];
}
