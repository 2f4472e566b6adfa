/**
 * An agent may answer some cases without offering its tools, as after a guardrail. Alone, such an attempt looks like
 * one of an agent whose actions are text. So its result waits for the attempts beside it, which may show the tools.
 */
import { cannotShadow, NO_TOOL_SEEN } from "../gateway/steps/text-actions.js";
import type { Execution } from "../host/protocol.js";
import type { TraceGap } from "../trace/types.js";
import type { Executor } from "./executor.js";

const isNoToolSeen = ({ reason }: TraceGap): boolean => reason === NO_TOOL_SEEN.reason;

/** @param mustStop Whether an attempt is shadowed, and may not go unobserved. */
export function awaitingTools(
  executor: Executor,
  offered: ReadonlySet<string>,
  mustStop: (order: Parameters<Executor["execute"]>[0]) => boolean,
): Executor {
  const waiting: (() => void)[] = [];
  let running = 0;
  return {
    stop: (attemptError) => executor.stop(attemptError),
    async execute(order) {
      running++;
      const execution = await executor.execute(order);
      running--;
      const isInDoubt = !order.stored && !execution.halt && execution.trace?.gaps?.some(isNoToolSeen);
      const settled = isInDoubt && new Promise<void>((resolve) => waiting.push(resolve));
      if (offered.size > 0 || running === 0) for (const resolve of waiting.splice(0)) resolve();
      if (!settled) return execution;
      await settled;
      if (offered.size > 0) return withoutDoubt(execution);
      if (!mustStop(order)) return execution;
      const halt = cannotShadow(NO_TOOL_SEEN);
      return { ...execution, status: "error", reason: halt.message, halt };
    },
  };
}

/** Checks that the gap left undecided are decided by another try. */
function withoutDoubt(execution: Execution): Execution {
  const { steps = [], gaps = [] } = execution.trace ?? {};
  const others = gaps.filter((gap) => !isNoToolSeen(gap));
  const retry = execution.status === "error" && execution.graded ? undefined : execution.retry;
  return { ...execution, retry, trace: others.length > 0 ? { steps, gaps: others } : { steps } };
}
