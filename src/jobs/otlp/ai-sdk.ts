/** The AI SDK's own `ai.*` spans. */
import { parseJson } from "../../base/json.js";
import { type Field, nonEmpty, object, objects, string } from "../../wire/index.js";
import { readCall, structured } from "../messages.js";
import { finishOf, messagesIn, nonEmptyObject, under } from "./attributes.js";
import type { Attributes, SpanFields } from "./span.js";

export function readAiSdk(own: Attributes): SpanFields | undefined {
  const operation = string(own["ai.operationId"]);
  if (operation === "") return undefined;
  if (operation === "ai.toolCall") {
    return {
      kind: "tool",
      name: nonEmpty(own["ai.toolCall.name"]),
      callId: nonEmpty(own["ai.toolCall.id"]),
      input: structured(own["ai.toolCall.args"] ?? own["ai.toolCall.input"]),
      output: resultOf(own["ai.toolCall.result"] ?? own["ai.toolCall.output"]),
    };
  }
  const named = {
    // As in `openai.responses`.
    provider: nonEmpty(own["ai.model.provider"])?.split(".")[0],
    requestedModel: nonEmpty(own["ai.model.id"]),
    model: nonEmpty(own["ai.response.model"]),
  };
  if (/embed|rerank/i.test(operation)) return operation.includes(".do") ? { kind: "request", ...named } : {};

  const text = own["ai.response.text"] ?? own["ai.response.object"];
  if (!operation.includes(".do")) {
    const { prompt, messages = prompt } = object(structured(own["ai.prompt"]));
    return {
      kind: "agent",
      ...named,
      messages: messagesIn(typeof messages === "string" ? { role: "user", content: messages } : messages),
      output: own["ai.response.text"] ?? structured(text),
      context: nonEmptyObject(under(own, "ai.telemetry.metadata.")),
    };
  }
  const toolCalls = objects(structured(own["ai.response.toolCalls"])).map(readCall);
  const reply = { text: string(text), toolCalls, reasoning: nonEmpty(own["ai.response.reasoning"]) };
  return {
    kind: "model",
    ...named,
    messages: messagesIn(own["ai.prompt.messages"]),
    reply: text !== undefined || toolCalls.length > 0 ? reply : undefined,
    replyId: nonEmpty(own["ai.response.id"]),
    finish: finishOf(own["ai.response.finishReason"]),
  };
}

/** Even text is written as JSON here. */
function resultOf(written: Field): Field {
  return typeof written === "string" ? (parseJson(written) ?? written) : written;
}
