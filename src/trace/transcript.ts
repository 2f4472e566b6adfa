import type { Message } from "../wire/index.js";
import type { CodeOutcome, TraceRecorder } from "./recorder.js";

const outcomeOf = ({ failed, text }: Extract<Message, { role: "tool" }>): CodeOutcome =>
  failed ? { error: text } : { result: text };

/** Records a finished conversation as if its calls had been observed. Tokens and cost stay unknown. */
export function recordTranscript(recorder: TraceRecorder, messages: Message[], model = "unknown"): void {
  let from = 0;
  messages.forEach((message, index) => {
    if (message.role === "tool")
      recorder.reportToolOutcome(message.callId ?? "", message.name ?? "", outcomeOf(message));
    if (message.role !== "assistant") return;
    const request = { model, stream: false, tools: [], messages: messages.slice(from, index) };
    const exchange = recorder.beginModelCall("reported", request);
    recorder.endModelCall(exchange, { text: message.text, toolCalls: message.toolCalls ?? [], usage: null }, null);
    from = index;
  });
}

/** For a turn whose model calls were observed. Those lack the results of its last step, and may not say that a tool failed. */
export function recordToolOutcomes(recorder: TraceRecorder, messages: Message[]): void {
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  const lastStep = messages.findLastIndex(({ role }) => role !== "tool");
  messages.forEach((message, index) => {
    if (message.role !== "tool") return;
    const call = calls.find(({ id }) => id === message.callId);
    if (!call) return;
    if (index > lastStep) recorder.reportToolOutcome(call.id ?? "", call.name, outcomeOf(message));
    else if (message.failed) recorder.reportToolFailure(call, message.text);
  });
}
