import type { JobLabels } from "../job.js";

/** Whose a job is, and what it is given. */
export interface JobFacts {
  tenant?: string | number;
  /** Jobs of one thread are the turns of one conversation. */
  thread?: string | number;
  /** The person whom the job is about, as `stillpass erase` will name them. */
  subject?: string | number;
  labels?: Partial<JobLabels>;
  /** Default: the first argument. */
  input?: unknown;
  context?: Record<string, unknown>;
  history?: readonly { input: unknown; output: unknown }[];
}

export interface RecordOptions<Args extends unknown[] = never> {
  /** Default: the variable `STILLPASS_AGENT_VERSION`. */
  version?: string;
  /** Reads a job's facts from the agent's arguments. `false` leaves this call unrecorded. */
  about?: (...args: Args) => JobFacts | false;
  /** The address of `stillpass serve`. Default: the variable `STILLPASS_URL`, or else the local project. */
  url?: string;
  /** Default: the variable `STILLPASS_TOKEN`. */
  token?: string;
  /** Texts and patterns that must not leave the process. Keys are masked anyway. */
  masks?: readonly (string | RegExp)[];
  /** The agent shares no limiter or queue, or only such as keep async context. A call then need not show whose it is. */
  trustContext?: boolean;
  /** A serverless platform's way to stay awake until a job is delivered. Vercel's is found without it. */
  waitUntil?: (delivered: Promise<unknown>) => void;
}
