import { hashOf } from "../../base/hash.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import {
  byIndex,
  type CallResult,
  type Editor,
  interleave,
  latest,
  without,
  withSystemMessage,
  withTools,
} from "../editor.js";
import { type Field, isBlank, nonEmpty, object, objects, string } from "../fields.js";
import { sse } from "../write.js";
import { callEntries, isCall, readCall, StreamedCalls } from "./calls.js";
import { asksForAlternatives } from "./request.js";

/** Some vendors repeat these in every delta. */
const LABELS = new Set(["role", "type", "id", "format", "name", "channel"]);
const CALL_FIELDS = ["tool_calls", "function_call"];
const TEXTS = ["text", "summary", "thinking", "signature"];

/** Adds a delta to what has come so far. Vendors' own fields, such as `reasoning_details`, must be sent back whole. */
function joined(sofar: Field, delta: Json, field = ""): Json {
  if (typeof sofar === "string" && typeof delta === "string") return LABELS.has(field) ? delta : sofar + delta;
  if (isObject(sofar) && isObject(delta)) {
    for (const [key, value] of Object.entries(without(delta, "__proto__"))) sofar[key] = joined(sofar[key], value, key);
    return sofar;
  }
  if (!Array.isArray(sofar) || !Array.isArray(delta)) return delta || (sofar ?? delta);
  for (const item of delta) {
    const [last, piece] = [object(sofar.at(-1)), object(item)];
    const goesOn = TEXTS.some((text) => text in piece) && last.type === piece.type && last.index === piece.index;
    if (goesOn && sofar.length > 0) joined(last, piece);
    else sofar.push(item);
  }
  return sofar;
}

function gatherChoice(pieces: JsonObject[], index: number): JsonObject {
  const calls = new StreamedCalls();
  const message: JsonObject = { role: "assistant" };
  for (const piece of pieces) {
    calls.add(object(piece.delta), object(piece.message));
    joined(message, without(object(piece.delta), ...CALL_FIELDS));
  }
  const whole = without(latest(pieces.map((piece) => object(piece.message))), ...CALL_FIELDS);
  const said = message.content ? { ...whole, ...message } : { ...message, ...whole };
  return { ...without(latest(pieces), "delta"), index, message: { ...said, ...calls.message() } };
}

/** Some servers answer without a stream, and still call the message a delta. */
const messageField = (choice: JsonObject): string => (isBlank(choice.message) && choice.delta ? "delta" : "message");
const messageOf = (choice: JsonObject): JsonObject => object(choice[messageField(choice)]);

function resultMessage({ call, text }: CallResult): JsonObject {
  if (call.id === undefined) return { role: "function", name: call.name, content: text };
  return { role: "tool", tool_call_id: call.id, content: text };
}

const toolName = (tool: JsonObject): string =>
  string(object(tool.function).name || object(tool.custom).name || tool.type);

export const chatEditor: Editor = {
  history: "messages",
  isModels: ({ role }) => role === "assistant",
  thinkingFields: ["thinking_blocks", "reasoning_details"],

  gather: (events) => ({
    ...latest(events),
    choices: byIndex(events.map(({ choices }) => choices)).map(gatherChoice),
  }),

  stream({ choices, usage, ...head }) {
    const chunks = objects(choices).flatMap(({ message, ...choice }): object[] => {
      const calls = objects(object(message).tool_calls).map((entry, index) => ({ ...entry, index }));
      const delta = { ...object(message), tool_calls: calls.length > 0 ? calls : undefined };
      return [
        { ...head, choices: [{ index: choice.index, delta, finish_reason: null }] },
        { ...head, choices: [{ ...choice, delta: {} }], usage },
      ];
    });
    // Usage rides on the last chunk alone, since a client that did not ask for it cannot take an empty `choices`.
    const framed = chunks.map((chunk, at) => sse(at === chunks.length - 1 ? chunk : { ...chunk, usage: undefined }));
    return `${framed.join("")}data: [DONE]\n\n`;
  },

  calls: (reply) =>
    objects(reply.choices).flatMap((one, choice) => {
      const whole = messageOf(one);
      // A result needs an id to name, and a replay needs the same one each time.
      for (const [at, entry] of objects(whole.tool_calls).filter(isCall).entries())
        entry.id ||= `call_${hashOf([reply.id, choice, at, entry]).slice(0, 24)}`;
      return callEntries(whole).map((entry) => ({
        call: readCall(entry),
        native: entry.id ? entry : object(whole.function_call),
        inFirstChoice: choice === 0,
      }));
    }),

  withoutCalls: (reply, natives) => ({
    ...reply,
    choices: objects(reply.choices).map((choice) => {
      const [field, whole] = [messageField(choice), messageOf(choice)];
      const entries = objects(whole.tool_calls).filter(isCall);
      if (![...entries, object(whole.function_call)].some((native) => natives.has(native))) return choice;
      const message = without(whole, ...CALL_FIELDS);
      const kept = entries.filter((entry) => !natives.has(entry));
      if (kept.length > 0) return { ...choice, [field]: { ...message, tool_calls: kept } };
      return { ...choice, [field]: { ...message, content: message.content ?? "" }, finish_reason: "stop" };
    }),
  }),

  turn({ choices }, request) {
    const messages = objects(choices)
      .slice(0, asksForAlternatives(request) ? 1 : undefined)
      .map(messageOf);
    // Strict vendors refuse the fields that only a reply has.
    const said = without(latest(messages.toReversed()), "annotations", "refusal", "audio", "index", ...CALL_FIELDS);
    const entries = messages.flatMap(callEntries);
    const calls = entries.filter(({ id }) => id).map((entry) => without(entry, "index"));
    const function_call = entries.find(({ id }) => !id)?.function;
    const content = messages.map((message) => message.content).find(Boolean) ?? null;
    return [
      {
        role: "assistant",
        ...said,
        content,
        ...(calls.length > 0 && { tool_calls: calls }),
        ...(function_call && { function_call }),
      },
    ];
  },

  withResults: (following, results) => interleave(following, ({ role }) => role === "tool", results, resultMessage),

  withInstructions: (request, text) => ({ ...request, messages: withSystemMessage(objects(request.messages), text) }),

  withoutTool(request, isGone) {
    const tools = objects(request.tools).filter((tool) => !isGone(toolName(tool)));
    const functions = objects(request.functions).filter(({ name }) => !isGone(string(name)));
    const rest = isGone("web_search") ? without(request, "web_search_options") : request;
    return withTools(withTools(rest, tools), functions, "functions");
  },

  forced({ tool_choice, function_call }) {
    const name = nonEmpty(object(object(tool_choice).function ?? object(tool_choice).custom ?? function_call).name);
    const mode = object(object(tool_choice).allowed_tools).mode ?? tool_choice;
    return name !== undefined || mode === "required" || mode === "any" ? { name } : undefined;
  },

  unforced: (request) => without(request, "tool_choice", "function_call"),
};
