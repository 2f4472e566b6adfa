/** The AI SDK's UI message stream, which `useChat` reads. */
import { asText, type JsonObject } from "../../../../base/json.js";
import { assistant, type Message, object, readArgs, string, type ToolCall } from "../../../../wire/index.js";
import { type AgentEvent, hasEnded, type StreamedTurn } from "./events.js";

const isFinish = ({ type }: JsonObject): boolean => type === "finish";
const isPart = ({ type }: JsonObject): boolean => /^(start|text-|tool-|reasoning-)/.test(string(type));

/** One model call, and the results of its tools. */
class Step {
  /** By id, since the deltas of two parts may alternate. */
  readonly texts = new Map<string, string>();
  readonly calls = new Map<string, ToolCall>();
  readonly results: Message[] = [];

  add(chunk: JsonObject): void {
    const [id, callId] = [string(chunk.id), string(chunk.toolCallId)];
    switch (chunk.type) {
      case "text-delta":
        this.texts.set(id, (this.texts.get(id) ?? "") + string(chunk.delta));
        break;
      case "tool-input-start":
      case "tool-input-available":
      case "tool-input-error":
        this.calls.set(callId, { id: callId, name: string(chunk.toolName), args: readArgs(chunk.input) });
        break;
      case "tool-output-available":
        if (!chunk.preliminary) this.results.push({ role: "tool", callId, text: asText(chunk.output) });
    }
    if (chunk.type === "tool-input-error" || chunk.type === "tool-output-error")
      this.results.push({ role: "tool", callId, text: string(chunk.errorText), failed: true });
  }

  messages(): Message[] {
    const said = { text: [...this.texts.values()].join(""), toolCalls: [...this.calls.values()] };
    return said.text === "" && said.toolCalls.length === 0 ? this.results : [assistant(said), ...this.results];
  }
}

/** `undefined` when the events are in another format. `isDeclared`: the response has the protocol's header. */
export function readUiMessages(events: AgentEvent[], isDeclared: boolean): StreamedTurn | undefined {
  const chunks = events.map(({ json }) => object(json));
  const deltas = chunks.filter(({ type }) => type === "text-delta");
  // The SDK's `fullStream` has events of the same names, with the text in another field.
  if (deltas.some(({ delta }) => typeof delta !== "string")) return undefined;
  const has = (...types: string[]): boolean => chunks.some(({ type }) => types.includes(string(type)));
  if (!isDeclared && deltas.length === 0 && !has("tool-input-available")) return undefined;

  const steps = [new Step()];
  for (const chunk of chunks) {
    if (chunk.type === "start-step") steps.push(new Step());
    else steps.at(-1)?.add(chunk);
  }
  return {
    messages: steps.flatMap((step) => step.messages()),
    isCut: has("abort") || !hasEnded(events, isFinish, isPart),
    // Steps come from the SDK's own loop, which sends every call. A server that writes the events itself may not.
    showsAllCalls: has("start-step") || steps.some(({ calls }) => calls.size > 0),
  };
}
