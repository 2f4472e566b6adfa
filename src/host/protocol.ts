/** The messages between the runner and a host. */
import type { Json } from "../base/json.js";
import type { MaskRules } from "../base/mask.js";
import type { AttemptStatus, CheckResult } from "../checks/types.js";
import type { HeaderMap } from "../gateway/call.js";
import type { Observation, Trouble } from "../gateway/session.js";
import type { CaseSpec, SuiteSpec } from "../suite/manifest.js";
import type { CodeOutcome, SpanStart } from "../trace/recorder.js";

/** What a host needs before it imports any of the user's code. */
export interface HostStart {
  id: number;
  socket: string;
  /** Holds the bundle and the attempts' folders, and is removed when the command ends. */
  scratch: string;
  bundle?: string;
  /** Missing when the agent is not observed. */
  gateway?: { door: string; addresses: string[] };
}

export interface AttemptOrder {
  id: string;
  repeat: number;
  case: CaseSpec;
  /** It gets a process of its own. */
  alone?: boolean;
}

export interface AttemptReport {
  status: AttemptStatus;
  reason?: string;
  /** Where the agent threw, in the user's own files. */
  stack?: string;
  /** One for each turn that answered. */
  outputs: Json[];
  checks: CheckResult[];
  seconds: number;
  /** `alone`: it died together with others, and a try in a process of its own will show whose fault that was. */
  retry?: Trouble["retry"] | "alone";
  halt?: Trouble["halt"];
  /** Something beside the result that the user should know, such as a failed teardown. */
  warning?: string;
}

/** All that is known of an attempt that has ended. */
export interface Execution extends AttemptReport, Pick<Observation, "trace" | "usd"> {
  /** What it is known to have cost with its setup and checks. `usd` is the agent's part alone. */
  spentUsd: number;
}

export type Phase = "setup" | "agent" | "checks" | "teardown";

export type ToHost =
  | { type: "describe"; root: "suite" | "config" }
  | { type: "serve-script"; module: string }
  | { type: "prepare"; suite: Omit<SuiteSpec, "cases">; masks: MaskRules }
  | { type: "attempt"; order: AttemptOrder }
  /** Runs only the teardown, for an attempt whose own host had to be killed. */
  | { type: "clean-up"; order: AttemptOrder; state: Json | undefined }
  | { type: "stop"; attempt: string; trouble: Trouble }
  | { type: "called"; attempt: string }
  | { type: "observation"; attempt: string; observation: Observation }
  | { type: "head"; call: number; status: number; headers: HeaderMap }
  | { type: "data"; call: number; base64: string }
  | { type: "end" | "break"; call: number };

/** What the agent's code does that belongs in a trace. `attempt` is missing when no attempt can be named. */
export type Sighting = { attempt?: string } & (
  | { type: "call"; call: number; span?: string; url: string; method: string; headers: HeaderMap; base64: string }
  | { type: "span-start"; span: SpanStart }
  | { type: "span-end"; span: string; outcome: CodeOutcome }
  | { type: "tool-outcome"; callId: string; name: string; outcome: CodeOutcome }
  | { type: "transcript"; messages: Json[] }
  | { type: "bypass"; address: string }
  | { type: "misplaced" }
);

export type FromHost =
  | Sighting
  | { type: "hello"; id: number }
  /** The answer to `describe`, `serve-script` or `prepare`. */
  | { type: "done"; value?: unknown }
  | { type: "refused"; message: string; file?: string; line?: number }
  | { type: "phase"; attempt: string; phase: Phase; turn: number; limitMs?: number }
  | { type: "state"; attempt: string; state: Json }
  /** Comes before a teardown, so that the result stands even if that takes the host with it. */
  | { type: "decided"; attempt: string; report: AttemptReport }
  | { type: "observe"; attempt: string; agentThrew: boolean; agentEnded: boolean }
  /** `spoilt`: code of this attempt may still be running, so the host should not be used again. */
  | { type: "report"; attempt: string; report: AttemptReport; tookMs: number; spoilt: boolean }
  /** Attempts that were waiting behind a slow one. */
  | { type: "returned"; attempts: string[] }
  | { type: "rate-limit"; retryAfterMs?: number }
  | { type: "cancel"; call: number }
  | { type: "child"; pid: number; alive: boolean }
  | { type: "print"; text: string };
