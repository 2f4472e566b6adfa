import type { Message } from "../wire/index.js";
import type { TraceRecorder } from "./recorder.js";

/** Records a finished conversation as if its calls had been observed. Tokens and cost stay unknown. */
export function recordTranscript(recorder: TraceRecorder, messages: Message[], model = "unknown"): void {
  let from = 0;
  messages.forEach((message, index) => {
    if (message.role === "tool") {
      const outcome = message.failed ? { error: message.text } : { result: message.text };
      recorder.reportToolOutcome(message.callId ?? "", message.name ?? "", outcome);
    }
    if (message.role !== "assistant") return;
    const request = { model, stream: false, tools: [], messages: messages.slice(from, index) };
    const exchange = recorder.beginModelCall("reported", request);
    recorder.endModelCall(exchange, { text: message.text, toolCalls: message.toolCalls ?? [], usage: null }, null);
    from = index;
  });
}
