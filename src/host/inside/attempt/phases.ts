/** The parts of an attempt, each with a time limit of its own, and whose fault it is when one fails. */
import { formatDuration, messageOf } from "../../../base/text.js";
import type { AttemptReport, Phase } from "../../protocol.js";
import { errorLocationOf } from "../error-location.js";
import type { PreparedSuite } from "../prepared-suite.js";
import { AttemptAborted, type AttemptContext, type AttemptEnding } from "./context.js";

export type PhaseResult = Pick<AttemptReport, "status"> & Partial<AttemptReport>;
type PhaseFailure = Exclude<AttemptEnding<unknown>, { value: unknown }>;

/** For a judge or a simulated user, with its retries. The suite's `timeout` is cut to the agent. */
const HELPER_LIMIT_MS = 10 * 60_000;

const MACHINE_FULL = ["EMFILE", "ENFILE", "ENOSPC", "EDQUOT"];

/** Without `limitMs`, the clock runs on. */
export function reportPhase(
  prepared: PreparedSuite,
  attempt: AttemptContext,
  phase: Phase,
  limitMs?: number,
  helper?: string,
): void {
  attempt.phase = phase;
  // Having handed over the trace, the runner knows that the checks come next.
  const mayWait =
    phase === "checks" && limitMs === prepared.suite.settings.timeoutMs && (attempt.batched || attempt.observed);
  prepared.connection.channel[mayWait ? "hold" : "send"]({
    type: "phase",
    attempt: attempt.order.id,
    phase,
    turn: attempt.turn,
    limitMs,
    helper,
  });
}

export function runPhase<T>(
  prepared: PreparedSuite,
  attempt: AttemptContext,
  phase: Phase,
  work: () => T | Promise<T>,
): Promise<AttemptEnding<T>> {
  const { timeoutMs } = prepared.suite.settings;
  reportPhase(prepared, attempt, phase, timeoutMs);
  return attempt.within(timeoutMs, () => prepared.connection.context.run({ attempt, isHarness: true }, work));
}

/** Stops the phase's clock while a judge or a simulated user works, and books its calls under `helper`. */
export async function asHelper<T>(
  prepared: PreparedSuite,
  attempt: AttemptContext,
  helper: string,
  work: () => Promise<T>,
): Promise<T> {
  const { phase, clockMs } = attempt;
  const { timeoutMs } = prepared.suite.settings;
  reportPhase(prepared, attempt, phase === "agent" ? "user" : phase, HELPER_LIMIT_MS, helper);
  attempt.startClock(HELPER_LIMIT_MS);
  try {
    return await prepared.connection.context.run({ attempt, isHarness: true }, work);
  } finally {
    if (!attempt.tainted) {
      reportPhase(prepared, attempt, phase, timeoutMs - clockMs);
      attempt.startClock(timeoutMs, clockMs);
    }
  }
}

export function verdictOf(prepared: PreparedSuite, attempt: AttemptContext, ending: PhaseFailure): PhaseResult {
  const { phase } = attempt;
  const status = phase === "agent" ? "failed" : "error";
  const who = phase === "agent" ? "the agent" : phase === "user" ? "the simulated user" : phase;
  if ("cut" in ending) {
    return ending.cut === "timeout"
      ? { status, reason: `${who} timed out after ${formatDuration(prepared.suite.settings.timeoutMs)}` }
      : ending.cut;
  }
  const { thrown } = ending;
  if (thrown instanceof AttemptAborted) return thrown.attemptError;
  // "fetch failed" says nothing without its cause.
  const [message, cause] = [messageOf(thrown), thrown instanceof Error && thrown.cause ? messageOf(thrown.cause) : ""];
  const { name = "Error", code } = thrown instanceof Error ? (thrown as NodeJS.ErrnoException) : {};
  const labels = [name !== "Error" && name, typeof code === "string" && !message.includes(code) && code];
  return {
    status: MACHINE_FULL.includes(code ?? "") ? "error" : status,
    reason: `${[who, "threw", ...labels].filter(Boolean).join(" ")}: ${message}${message.includes(cause) ? "" : ` (${cause})`}`,
    threw: true,
    stack: errorLocationOf(thrown, prepared.connection.start.bundle).stack,
  };
}
