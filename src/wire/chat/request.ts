import type { JsonObject } from "../../base/json.js";
import {
  assistant,
  contentText,
  defined,
  nonEmpty,
  object,
  objects,
  readArgs,
  resultText,
  string,
  toolSpec,
} from "../fields.js";
import { modelInPath } from "../paths.js";
import type { Message, ModelRequest, ToolCall, ToolSpec } from "../types.js";

/** A message's calls or their deltas, with the older `function_call` in the newer form. */
export function callEntries(message: JsonObject): JsonObject[] {
  const calls = objects(message.tool_calls);
  return calls.length === 0 && message.function_call ? [{ index: 0, function: message.function_call }] : calls;
}

export function readCall(entry: JsonObject): ToolCall {
  const id = nonEmpty(entry.id);
  if (entry.custom) {
    const { name, input } = object(entry.custom);
    return defined({ id, name: string(name), args: string(input), type: "custom_tool_call" });
  }
  const { name, arguments: args } = object(entry.function);
  return defined({ id, name: string(name), args: readArgs(args) });
}

function readMessage(message: JsonObject): Message {
  const { role, content } = message;
  if (role === "assistant") {
    const text = contentText(content, "") + string(message.refusal);
    return assistant({ text, toolCalls: callEntries(message).map(readCall) });
  }
  if (role === "tool" || role === "function") {
    const callId = nonEmpty(message.tool_call_id);
    return defined({ role: "tool", text: resultText(content), callId, name: nonEmpty(message.name) });
  }
  return { role: role === "system" || role === "developer" ? "system" : "user", text: contentText(content) };
}

function readTool(tool: JsonObject): ToolSpec {
  if (!tool.function && !tool.custom) return { name: string(tool.type), hosted: true };
  const declared = object(tool.function ?? tool.custom);
  return toolSpec(declared, declared.parameters);
}

export function readChatRequest(body: JsonObject, path: string): ModelRequest {
  const functions = objects(body.functions).map((declared) => ({ function: declared }));
  const search = body.web_search_options ? [{ type: "web_search" }] : [];
  return {
    model: nonEmpty(body.model) ?? modelInPath(path) ?? "",
    stream: body.stream === true,
    messages: objects(body.messages).map(readMessage),
    tools: [...objects(body.tools), ...functions, ...search].map(readTool),
  };
}
