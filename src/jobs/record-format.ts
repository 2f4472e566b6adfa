/** What `record()` writes to the spool or sends to a server. */
import type { Json, JsonObject } from "../base/json.js";
import type { Step } from "../trace/types.js";
import type { Usage } from "../wire/index.js";
import type { JobNames } from "./identity.js";
import type { JobContent, JobHead } from "./job.js";

export const RECORD_KIND = "stillpass.job";
export const RECORD_VERSION = 1;
export const JOBS_PATH = "/v1/jobs";
export const SPOOL_FOLDER = "spool";

/** What a replay of a `traced()` step must know beside its result. */
export interface StepManner {
  /** The step's function returned a promise. */
  async?: true;
  /** The simple fields of what it threw, such as `name` and `code`. */
  thrown?: JsonObject;
}

/** Calls are priced where the job is stored, since the prices are the project's. */
export type UnpricedStep = Step & StepManner & Partial<Pick<Usage, "cacheWriteTokens" | "extras">>;

export interface JobRecord extends JobContent {
  kind: typeof RECORD_KIND;
  version: number;
  id: string;
  names: JobNames;
  labels: Json | JobHead["labels"];
  status: JobHead["status"];
  startedAt: number;
  seconds: number | null;
}
