import type { JsonObject } from "../../base/json.js";
import { assistant, defined, instructions, jsonText, nonEmpty, object, objects, string, toolSpec } from "../fields.js";
import { withMedia } from "../media.js";
import type { Message, ModelRequest, ToolSpec } from "../types.js";
import { partsText, readMedia, readTurn } from "./parts.js";

/** A provider defines these tools, but the client runs them. */
const CLIENT_TOOL = /\.(bash_|text_editor_|computer|memory_|local_shell|apply_patch|custom)/;

function readResult({ toolCallId, toolName, output }: JsonObject): Message {
  const { type, value, reason } = object(output);
  const result: Message = defined({
    role: "tool",
    text: type === "content" ? partsText(value) : jsonText(value ?? reason),
    callId: nonEmpty(toolCallId),
    name: nonEmpty(toolName),
    failed: /^(error|execution-denied)/.test(string(type)) || undefined,
  });
  return type === "content" ? withMedia(result, readMedia(value)) : result;
}

function readMessage({ role, content }: JsonObject): Message[] {
  if (role === "system") return instructions(partsText(content));
  if (role === "assistant") return [assistant(readTurn(objects(content)))];
  if (role !== "tool") return [withMedia({ role: "user", text: partsText(content) }, readMedia(content))];
  return objects(content)
    .filter(({ type }) => type === "tool-result")
    .map(readResult);
}

function readTool(tool: JsonObject): ToolSpec {
  const spec = toolSpec(tool, tool.inputSchema);
  // OpenAI's shell runs at the client unless it is given a container.
  const isLocalShell =
    tool.id === "openai.shell" && (object(object(tool.args).environment).type ?? "local") === "local";
  const isHosted = string(tool.type).startsWith("provider") && !CLIENT_TOOL.test(string(tool.id)) && !isLocalShell;
  return isHosted ? { ...spec, hosted: true } : spec;
}

/** `model` and `stream` come from the headers. */
export function readAiSdkRequest(body: JsonObject): ModelRequest {
  const { previousResponseId, conversation } = object(object(body.providerOptions).openai);
  return defined({
    model: string(body.model),
    stream: body.stream === "true",
    messages: objects(body.prompt).flatMap(readMessage),
    tools: objects(body.tools).map(readTool),
    previousId: nonEmpty(previousResponseId ?? conversation),
  });
}
