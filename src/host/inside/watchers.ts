/** What a host listens for beside `fetch`. */
import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type { Socket } from "node:net";
import { asText } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import { CUT_OFF } from "../../gateway/shadow/process-guard.js";
import type { CodeOutcome } from "../../trace/recorder.js";
import { MODEL_PATH } from "../../wire/paths.js";
import { toJson } from "../traced/values.js";
import type { Link, Place } from "./link.js";
import { shadowedAttempt } from "./stubs.js";

export interface UndiciRequest {
  method: string;
  origin: string | URL;
  path: string;
  headers: string | string[];
}

export function callsModel(address: string, headers: unknown): boolean {
  // Services that send text messages have Anthropic's path too, but not its header.
  return MODEL_PATH.test(address) || (address.endsWith("/messages") && /anthropic-version/i.test(String(headers)));
}

/** A model call that went around the shim would leave a trace that looks whole and is not. */
export function watchForBypass(link: Link, door: string, addresses: string[]): void {
  /** Returns whether the call must be cut off: in a shadow run, its reply could ask for a write. */
  const inspect = (method: string, origin: string, path: string, headers: unknown): boolean => {
    const address = origin + path.split("?")[0];
    if (method !== "POST" || address.startsWith(door)) return false;
    if (!callsModel(address, headers) && !addresses.some((known) => address.startsWith(`${known}/`))) return false;
    link.report({ type: "bypass", address });
    return shadowedAttempt(link) !== undefined;
  };
  const cutOff = new WeakSet<UndiciRequest>();
  subscribe("undici:request:create", (message) => {
    const { request } = message as { request: UndiciRequest };
    const { method, origin, path, headers } = request;
    if (inspect(method, String(origin).replace(/\/$/, ""), path, headers)) cutOff.add(request);
  });
  subscribe("undici:client:sendHeaders", (message) => {
    const { request, socket } = message as { request: UndiciRequest; socket: Socket };
    if (cutOff.has(request)) socket.destroy(new Error(CUT_OFF));
  });
  subscribe("http.client.request.start", (message) => {
    const { request } = message as { request: ClientRequest };
    const mustEnd = inspect(
      request.method,
      request.path.startsWith("/") ? `${request.protocol}//${request.getHeader("host")}` : "",
      request.path,
      request.getHeaderNames(),
    );
    if (mustEnd) request.destroy(new Error(CUT_OFF));
  });
}

/** In a shared host, a call is misplaced when it has no running attempt, or quotes another attempt's input and not its own. */
export function vetPlacement(link: Link, place: Place | undefined, body: Buffer): void {
  if (!link.shared || link.running.size === 0 || place?.attempt.spoilt) return;
  const quotes = ({ order }: Place["attempt"], shortest: number): boolean => {
    const [input] = order.case.turns;
    return typeof input === "string" && input.length >= shortest && body.includes(JSON.stringify(input));
  };
  const running = place !== undefined && link.running.has(place.attempt.order.id);
  if (running && (body.includes(asText(place.attempt.order.case.turns[0])) || quotes(place.attempt, 0))) return;
  if (!running || [...link.running.values()].some((other) => quotes(other, 4)))
    link.report({ type: "misplaced" }, place);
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
