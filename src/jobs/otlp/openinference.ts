/** The OpenInference conventions. */
import type { JsonObject } from "../../base/json.js";
import { type Field, nonEmpty, object, string } from "../../wire/index.js";
import { structured } from "../messages.js";
import { finishOf, flattened, messagesIn, nonEmptyObject, replyIn } from "./attributes.js";
import type { Attributes, SpanFields } from "./span.js";

const KINDS = new Map<string, SpanFields["kind"]>([
  ["LLM", "model"],
  ["EMBEDDING", "request"],
  ["TOOL", "tool"],
  ["RETRIEVER", "retrieval"],
  ["RERANKER", "retrieval"],
  ["GUARDRAIL", "guardrail"],
  // An evaluator's model calls judge the answer, and are no part of it.
  ["EVALUATOR", "guardrail"],
  ["AGENT", "agent"],
  ["CHAIN", "chain"],
]);

/** What stands for content that the library was told to hide. */
const HIDDEN = "__REDACTED__";

export function readOpenInference(own: Attributes): SpanFields | undefined {
  const kind = KINDS.get(string(own["openinference.span.kind"]).toUpperCase());
  if (!kind) return undefined;
  const context = nonEmptyObject(structured(own.metadata));
  if (kind === "model" || kind === "request") return { kind, ...readCall(own), context };
  const value = (written: Field, type: Field): Field =>
    written === HIDDEN ? undefined : type === "text/plain" ? written : structured(written);
  const documents = (kind === "retrieval" ? ["retrieval.documents.", "reranker.output_documents."] : [])
    .flatMap((list) => flattened(own, list))
    .map((document) => document["document.content"] ?? null);
  return {
    kind,
    name: nonEmpty(own["tool.name"]),
    callId: nonEmpty(own["tool.id"] ?? own["tool_call.id"]),
    input: value(own["input.value"] ?? own["reranker.query"], own["input.mime_type"]),
    output: documents.length > 0 ? documents : value(own["output.value"], own["output.mime_type"]),
    context,
  };
}

function readCall(own: Attributes): SpanFields {
  const conversation = (list: string, texts: string, field: string, role: string): JsonObject[] => {
    const [messages, plain] = [flattened(own, list), flattened(own, texts)];
    if ([...messages, ...plain].some(hidesText)) return [];
    return [...messages.map(chatMessage), ...plain.map((item) => ({ role, content: item[field] ?? null }))];
  };
  const settings = object(structured(own["llm.invocation_parameters"]));
  return {
    provider: nonEmpty(own["llm.provider"] ?? own["llm.system"]),
    model: nonEmpty(own["llm.response.model_name"] ?? own["llm.model_name"] ?? own["embedding.model_name"]),
    requestedModel: nonEmpty(own["llm.request.model_name"] ?? settings.model),
    messages: messagesIn(conversation("llm.input_messages.", "llm.prompts.", "prompt.text", "user")),
    reply: replyIn(conversation("llm.output_messages.", "llm.choices.", "completion.text", "assistant"), settings.n),
    // The body of the reply begins with its id, by which two instrumentations' spans of one call are known.
    replyId: /^\{"id": ?"([^"]+)"/.exec(string(own["output.value"]))?.[1],
    finish: finishOf(own["llm.finish_reason"]),
  };
}

function hidesText(flat: JsonObject): boolean {
  for (const key in flat) if (flat[key] === HIDDEN && /(content|text)$/.test(key)) return true;
  return false;
}

function chatMessage(flat: JsonObject): JsonObject {
  const parts = flattened(flat, "message.contents.");
  const listed = flattened(flat, "message.tool_calls.");
  const calls = listed.length > 0 ? listed : parts.filter((part) => "tool_call.function.name" in part);
  const { "message.function_call_name": name, "message.function_call_arguments_json": args = null } = flat;
  return {
    role: flat["message.role"] ?? "assistant",
    name: flat["message.name"] ?? null,
    tool_call_id: flat["message.tool_call_id"] ?? null,
    content:
      flat["message.content"] ??
      parts
        .filter((part) => part["message_content.type"] !== "tool_use")
        .map((part) => ({ type: part["message_content.type"] ?? "text", text: part["message_content.text"] ?? null })),
    function_call: name ? { name, arguments: args } : null,
    tool_calls: calls.map((call) => ({
      id: call["tool_call.id"] ?? null,
      function: {
        name: call["tool_call.function.name"] ?? null,
        arguments: call["tool_call.function.arguments"] ?? null,
      },
    })),
  };
}
