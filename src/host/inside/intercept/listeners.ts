/** What a host listens for beside `fetch`. */
import { asText } from "../../../base/json.js";
import { messageOf } from "../../../base/text.js";
import type { CodeOutcome } from "../../../trace/recorder.js";
import { CURRENT_ORIGIN, type GuardGlobal } from "../../bypass/protocol.js";
import { writeOrigin } from "../../traced/origin.js";
import { toJson } from "../../traced/values.js";
import type { AsyncScope, RunnerConnection } from "../connection.js";

/** Lets the guard in this thread tell the runner whose code is making a call. */
export function shareOrigin(connection: RunnerConnection): void {
  (globalThis as GuardGlobal)[CURRENT_ORIGIN] = () => {
    const { attempt, isHarness } = connection.here() ?? {};
    if (attempt) attempt.observed = true;
    return writeOrigin({ attempt: attempt?.order.id, isHarness });
  };
}

/** In a shared host, a call is misplaced when it has no running attempt, or quotes another attempt's input and not its own. */
export function checkAttribution(connection: RunnerConnection, place: AsyncScope | undefined, body: Buffer): void {
  if (!connection.shared || connection.running.size === 0 || place?.attempt.tainted) return;
  const quotes = ({ order }: AsyncScope["attempt"], shortest: number): boolean => {
    const [input] = order.case.turns;
    return typeof input === "string" && input.length >= shortest && body.includes(JSON.stringify(input));
  };
  const running = place !== undefined && connection.running.has(place.attempt.order.id);
  if (running && (body.includes(asText(place.attempt.order.case.turns[0])) || quotes(place.attempt, 0))) return;
  if (!running || [...connection.running.values()].some((other) => quotes(other, 4)))
    connection.report({ type: "misplaced" }, place);
}

interface ToolEndEvent {
  toolCall: { toolCallId: string; toolName: string };
  success?: boolean;
  output?: unknown;
  error?: unknown;
  toolOutput?: { type: string; output?: unknown; error?: unknown };
}

/** The AI SDK tells its global integrations how each tool call ended, which the wire never shows for the last step. */
export function listenToAiSdk(report: (callId: string, name: string, outcome: CodeOutcome) => void): void {
  const onEnd = (event: ToolEndEvent): void => {
    const { toolCall, toolOutput } = event;
    const failed = event.success === false || toolOutput?.type === "tool-error";
    const { output, error } = toolOutput ?? event;
    const outcome = failed ? { error: messageOf(error) } : { result: asText(toJson(output)) };
    report(toolCall.toolCallId, toolCall.toolName, outcome);
  };
  const shared = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: object[] };
  shared.AI_SDK_TELEMETRY_INTEGRATIONS ??= [];
  // The hook has one name in version 6, and another from 7 on.
  shared.AI_SDK_TELEMETRY_INTEGRATIONS.push({ onToolCallFinish: onEnd, onToolExecutionEnd: onEnd });
}
