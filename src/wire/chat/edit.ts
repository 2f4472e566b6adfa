import { hashOf } from "../../base/hash.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { byIndex, type CallResult, type Editor, latest, weave, without, withTools } from "../editor.js";
import { type Field, nonEmpty, object, objects, string } from "../fields.js";
import { sse } from "../write.js";
import { ChatAssembler } from "./reply.js";
import { callEntries, readCall } from "./request.js";

/** Some vendors repeat these in every delta. */
const LABELS = new Set(["role", "type", "id", "format", "name", "channel"]);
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
  const assembler = new ChatAssembler();
  const message: JsonObject = { role: "assistant" };
  for (const piece of pieces) {
    const delta = object(piece.delta ?? piece.message);
    assembler.event({ choices: [{ delta }] });
    joined(message, without(delta, "tool_calls", "function_call"));
  }
  const entries = assembler.entries();
  if (pieces.some(({ delta }) => object(delta).function_call)) message.function_call = entries[0]?.function ?? null;
  else if (entries.length > 0) message.tool_calls = entries;
  return { ...without(latest(pieces), "delta"), index, message };
}

function resultMessage({ call, text }: CallResult): JsonObject {
  if (call.id === undefined) return { role: "function", name: call.name, content: text };
  return { role: "tool", tool_call_id: call.id, content: text };
}

const toolName = (tool: JsonObject): string => string(object(tool.function ?? tool.custom).name ?? tool.type);

export const chatEditor: Editor = {
  history: "messages",
  isModels: ({ role }) => role === "assistant",

  gather: (events) => ({
    ...latest(events),
    choices: byIndex(events.flatMap(({ choices }) => objects(choices))).map(gatherChoice),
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
    objects(reply.choices).flatMap(({ message }, choice) => {
      const whole = object(message);
      // A result needs an id to name, and a replay needs the same one each time.
      for (const [at, entry] of objects(whole.tool_calls).entries())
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
      const whole = object(choice.message);
      const entries = objects(whole.tool_calls);
      if (![...entries, object(whole.function_call)].some((native) => natives.has(native))) return choice;
      const message = without(whole, "tool_calls", "function_call");
      const kept = entries.filter((entry) => !natives.has(entry));
      if (kept.length > 0) return { ...choice, message: { ...message, tool_calls: kept } };
      return { ...choice, message: { ...message, content: message.content ?? "" }, finish_reason: "stop" };
    }),
  }),

  turn({ choices }) {
    const message = object(objects(choices)[0]?.message);
    // Strict vendors refuse the fields that only a reply has.
    const said = without(latest([message]), "annotations", "refusal", "audio", "index", "tool_calls");
    const calls = objects(message.tool_calls).map((entry) => without(entry, "index"));
    return [{ ...said, content: message.content || null, ...(calls.length > 0 && { tool_calls: calls }) }];
  },

  withResults: (following, results) => weave(following, ({ role }) => role === "tool", results, resultMessage),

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
