/** OpenTelemetry's GenAI conventions, with the forms that came before them. */
import type { JsonObject } from "../../base/json.js";
import { type Field, instructions, nonEmpty, object, objects, readRequest, string } from "../../wire/index.js";
import { numberOf, readMessages, structured } from "../messages.js";
import { finishOf, flattened, messagesIn, replyIn } from "./attributes.js";
import { type Attributes, fill, type SpanEvent, type SpanFields } from "./span.js";

const KINDS = new Map<Field, SpanFields["kind"]>([
  ["chat", "model"],
  ["generate_content", "model"],
  ["text_completion", "model"],
  ["completion", "model"],
  ["embeddings", "request"],
  ["embedding", "request"],
  ["execute_tool", "tool"],
  ["tool", "tool"],
  ["retrieval", "retrieval"],
  ["invoke_agent", "agent"],
  ["agent", "agent"],
  ["invoke_workflow", "chain"],
  ["workflow", "chain"],
  ["task", "chain"],
]);
const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;
/** A list of messages that the SDK's limit on an attribute's length has cut. */
const CUT_SHORT = /^\s*\[\s*\{/;
/** Google's ADK adds a span of this name to those of parallel calls. */
const NO_TOOL = "(merged tools)";

export function readGenAi(own: Attributes, events: SpanEvent[], spanName: string): SpanFields | undefined {
  const operation = own["gen_ai.operation.name"] ?? own["llm.request.type"] ?? own["traceloop.span.kind"];
  const requestedModel = nonEmpty(own["gen_ai.request.model"]);
  const tool = nonEmpty(own["gen_ai.tool.name"]);
  const kind = operation === undefined ? (tool && "tool") || (requestedModel && "model") : kindOf(operation, own);
  if (!kind || tool === NO_TOOL) return undefined;
  if (kind === "tool") {
    return {
      kind,
      name: tool ?? nonEmpty(own["traceloop.entity.name"]) ?? spanName.replace(/^execute_tool /, ""),
      callId: nonEmpty(own["gen_ai.tool.call.id"]),
      input: structured(
        own["gen_ai.tool.call.arguments"] ??
          own["gcp.vertex.agent.tool_call_args"] ??
          own.tool_arguments ??
          own["traceloop.entity.input"],
      ),
      output: structured(
        own["gen_ai.tool.call.result"] ??
          own["gcp.vertex.agent.tool_response"] ??
          own.tool_response ??
          own["traceloop.entity.output"],
      ),
    };
  }
  if (kind === "retrieval")
    return { kind, input: own["gen_ai.retrieval.query.text"], output: structured(own["gen_ai.retrieval.documents"]) };
  const reading: SpanFields = {
    kind,
    provider: nonEmpty(own["gen_ai.provider.name"] ?? own["gen_ai.system"]),
    model: nonEmpty(own["gen_ai.response.model"]),
    requestedModel,
    replyId: nonEmpty(own["gen_ai.response.id"]),
    finish: finishOf(structured(own["gen_ai.response.finish_reasons"])),
    output: structured(own.final_result),
  };
  // Pydantic AI once kept its events in an attribute.
  const listed = objects(structured(own.events)).map((event) => ({
    name: string(event["event.name"]),
    attributes: event,
  }));
  fill(reading, readContent(own));
  if (!reading.messages || !reading.reply) fill(fill(reading, readEvents([...events, ...listed])), readAdk(own));
  return reading;
}

/** A system may have its own name for a model call. Operations around calls, or on earlier ones, may repeat their tokens. */
function kindOf(operation: Field, own: Attributes): SpanFields["kind"] {
  const isCall = (): boolean =>
    own["gen_ai.request.model"] !== undefined &&
    own["gen_ai.usage.output_tokens"] !== undefined &&
    !/agent|plan|step|fetch|memory/.test(string(operation));
  return KINDS.get(operation) ?? (isCall() ? "model" : undefined);
}

/** As attributes of a span or of an event: today's lists of parts, the first conventions' JSON, or flattened. */
function readContent(attributes: Attributes): SpanFields {
  const asked = attributes["gen_ai.input.messages"] ?? attributes["gen_ai.prompt"];
  const said = structured(attributes["gen_ai.output.messages"] ?? attributes["gen_ai.completion"]);
  const orText = (written: Field, role: string, prefix: string): Field => {
    if (written === undefined) return flattened(attributes, prefix).map((flat) => chatMessage(flat, role));
    const value = structured(written);
    if (typeof value !== "string") return object(value).messages ?? value;
    return CUT_SHORT.test(value) ? undefined : [{ role, content: value }];
  };
  const messages = messagesIn(orText(asked, "user", "gen_ai.prompt."));
  const parts = structured(attributes["gen_ai.system_instructions"]);
  if (parts && messages && messages[0]?.role !== "system")
    messages.unshift(...(typeof parts === "string" ? instructions(parts) : readMessages({ role: "system", parts })));
  const reply = replyIn(orText(said, "assistant", "gen_ai.completion."), attributes["gen_ai.request.choice.count"]);
  return { messages, reply, finish: finishOf(objects(said)[0]?.finish_reason) };
}

function chatMessage(flat: JsonObject, role: string): JsonObject {
  const calls = flattened(flat, "tool_calls.").map((call) => ({ id: call.id ?? null, function: call }));
  return { role, ...flat, content: partsOrText(flat.content), tool_calls: calls };
}

/** Flat attributes hold a list of parts as JSON text. Any other JSON is what the message says. */
function partsOrText(content: Field): NonNullable<Field> | null {
  const parts = structured(content);
  return (Array.isArray(parts) && typeof object(parts[0]).type === "string" ? parts : content) ?? null;
}

/** Span events and log records: one that holds all the content, or one for each message. */
export function readEvents(events: SpanEvent[]): SpanFields {
  const reading: SpanFields = {};
  const asked: JsonObject[] = [];
  for (const { name, attributes } of events) {
    const role = MESSAGE_EVENT.exec(name)?.[1];
    const body = { ...(attributes as JsonObject), ...object(structured(attributes["gen_ai.event.content"])) };
    // Content is opt-in, and the events come without it too.
    if (role) {
      if (body.content != null || role === "tool" || body.tool_calls) asked.push({ ...eventMessage(body), role });
    } else if (name === "gen_ai.choice") {
      if (numberOf(body.index) > 0) continue;
      const message = structured(body.message);
      const fields = typeof message === "string" || Array.isArray(message) ? { content: message } : object(message);
      const said = eventMessage({ tool_calls: body.tool_calls ?? null, ...fields });
      if (said.content !== null || said.tool_calls) reading.reply ??= replyIn({ ...said, role: "assistant" });
      reading.finish ??= finishOf(body.finish_reason);
    } else if (name.startsWith("gen_ai.")) fill(reading, readContent(attributes));
  }
  return fill(reading, { messages: messagesIn(asked) });
}

function eventMessage({ content, tool_calls, id }: JsonObject): JsonObject {
  return { content: partsOrText(content), tool_calls: structured(tool_calls) ?? null, tool_call_id: id ?? null };
}

/** Google's ADK keeps the request and the reply in Gemini's dialect. */
function readAdk(own: Attributes): SpanFields {
  const { contents, config } = object(structured(own["gcp.vertex.agent.llm_request"]));
  const { content } = object(structured(own["gcp.vertex.agent.llm_response"]));
  const request = contents && { contents, systemInstruction: object(config).system_instruction ?? null };
  return { messages: request ? readRequest("gemini", "", request).messages : undefined, reply: replyIn(content) };
}
