/** The parts of an attempt, each with a time limit of its own, and whose fault it is when one fails. */
import { formatDuration, messageOf } from "../../../base/text.js";
import type { AttemptReport, Phase } from "../../protocol.js";
import { originOf } from "../error-location.js";
import type { Stage } from "../prepare-suite.js";
import { type Ending, type Running, Troubled } from "./context.js";

export type Verdict = Pick<AttemptReport, "status"> & Partial<AttemptReport>;
type Failure = Exclude<Ending<unknown>, { value: unknown }>;

/** For a judge or a simulated user, with its retries. The suite's `timeout` is cut to the agent. */
const HELPER_LIMIT_MS = 10 * 60_000;

const MACHINE_FULL = ["EMFILE", "ENFILE", "ENOSPC", "EDQUOT"];

/** Without `limitMs`, the clock runs on. */
export function announce(stage: Stage, attempt: Running, phase: Phase, limitMs?: number, helper?: string): void {
  attempt.phase = phase;
  // Having handed over the trace, the runner knows that the checks come next.
  const mayWait =
    phase === "checks" && limitMs === stage.suite.settings.timeoutMs && (attempt.brisk || attempt.observed);
  stage.link.channel[mayWait ? "hold" : "send"]({
    type: "phase",
    attempt: attempt.order.id,
    phase,
    turn: attempt.turn,
    limitMs,
    helper,
  });
}

export function during<T>(
  stage: Stage,
  attempt: Running,
  phase: Phase,
  work: () => T | Promise<T>,
): Promise<Ending<T>> {
  const { timeoutMs } = stage.suite.settings;
  announce(stage, attempt, phase, timeoutMs);
  return attempt.within(timeoutMs, () => stage.link.context.run({ attempt, aside: true }, work));
}

/** Stops the phase's clock while a judge or a simulated user works, and books its calls under `helper`. */
export async function asHelper<T>(stage: Stage, attempt: Running, helper: string, work: () => Promise<T>): Promise<T> {
  const { phase, clockMs } = attempt;
  const { timeoutMs } = stage.suite.settings;
  announce(stage, attempt, phase === "agent" ? "user" : phase, HELPER_LIMIT_MS, helper);
  attempt.startClock(HELPER_LIMIT_MS);
  try {
    return await stage.link.context.run({ attempt, aside: true }, work);
  } finally {
    if (!attempt.spoilt) {
      announce(stage, attempt, phase, timeoutMs - clockMs);
      attempt.startClock(timeoutMs, clockMs);
    }
  }
}

export function verdictOf(stage: Stage, attempt: Running, ending: Failure): Verdict {
  const { phase } = attempt;
  const status = phase === "agent" ? "failed" : "error";
  const who = phase === "agent" ? "the agent" : phase === "user" ? "the simulated user" : phase;
  if ("cut" in ending) {
    return ending.cut === "timeout"
      ? { status, reason: `${who} timed out after ${formatDuration(stage.suite.settings.timeoutMs)}` }
      : ending.cut;
  }
  const { thrown } = ending;
  if (thrown instanceof Troubled) return thrown.trouble;
  // "fetch failed" says nothing without its cause.
  const [message, cause] = [messageOf(thrown), thrown instanceof Error && thrown.cause ? messageOf(thrown.cause) : ""];
  const { name = "Error", code } = thrown instanceof Error ? (thrown as NodeJS.ErrnoException) : {};
  const labels = [name !== "Error" && name, typeof code === "string" && !message.includes(code) && code];
  return {
    status: MACHINE_FULL.includes(code ?? "") ? "error" : status,
    reason: `${[who, "threw", ...labels].filter(Boolean).join(" ")}: ${message}${message.includes(cause) ? "" : ` (${cause})`}`,
    threw: true,
    stack: originOf(thrown, stage.link.start.bundle).stack,
  };
}
