import type { JsonObject } from "../../base/json.js";
import {
  assistant,
  contentText,
  defined,
  instructions,
  nonEmpty,
  object,
  objects,
  resultText,
  string,
  toolSpec,
  withAdded,
} from "../fields.js";
import { withMedia } from "../media.js";
import { modelInPath } from "../paths.js";
import type { Message, ModelRequest, ToolSpec } from "../types.js";
import { readTurn } from "./blocks.js";
import { readMedia } from "./media.js";

/** Anthropic defines these tools, but the client runs them. Any other versioned type runs at Anthropic. */
const CLIENT_TOOL = /^(?:$|custom|bash_\d|text_editor_\d|computer_|browser_|memory_|wait_\d)/;

/** The Claude Agent SDK appends notes for the model to what a tool returned. */
function withoutTrailingReminders(text: string): string {
  let kept = text;
  while (kept.trimEnd().endsWith("</system-reminder>")) {
    const start = kept.lastIndexOf("<system-reminder>");
    if (start < 0) break;
    kept = kept.slice(0, start).trimEnd();
  }
  return kept;
}

function readResult(block: JsonObject): Message {
  return defined({
    role: "tool",
    text: withoutTrailingReminders(resultText(block.content)),
    callId: nonEmpty(block.tool_use_id),
    failed: block.is_error === true || block.status === "failed" || undefined,
    running: block.status === "running" || undefined,
  });
}

function readMessage({ role, content }: JsonObject): Message[] {
  const blocks = objects(content);
  if (role === "system") return instructions(contentText(content));
  if (role === "assistant")
    return [typeof content === "string" ? { role, text: content } : assistant(readTurn(blocks))];
  const results = blocks
    .filter(({ type }) => type === "tool_result")
    .map((block) => withMedia(readResult(block), readMedia(block.content)));
  const said = (text: string): Message => withMedia({ role: "user", text }, readMedia(blocks));
  if (results.length === 0) return [said(contentText(content))];
  const text = withoutTrailingReminders(contentText(blocks.filter(({ type }) => type !== "tool_result")));
  return text === "" ? results : [...results, said(text)];
}

function readTool(tool: JsonObject): ToolSpec {
  const spec = toolSpec({ ...tool, name: tool.name ?? tool.mcp_server_name ?? string(tool.type) }, tool.input_schema);
  return CLIENT_TOOL.test(string(tool.type)) ? spec : { ...spec, hosted: true };
}

/** The tools that system messages and compactions add to a conversation. */
export function addedTools({ messages }: JsonObject): JsonObject[] {
  return objects(messages)
    .filter(({ role }) => role !== "user")
    .flatMap(({ content }) => objects(content))
    .flatMap((block) => (block.type === "compaction" ? objects(block.tool_changes) : [block]))
    .flatMap(({ tool }) => objects(object(tool).definition));
}

export function readAnthropicRequest(body: JsonObject, path: string): ModelRequest {
  const tools = withAdded(objects(body.tools).map(readTool), addedTools(body).map(readTool));
  const servers = objects(body.mcp_servers).map(({ name }) => ({ name: string(name), hosted: true }));
  const named = new Set(tools.filter(({ hosted }) => hosted).map(({ name }) => name));
  return defined({
    model: nonEmpty(body.model) ?? modelInPath(path) ?? "",
    stream: body.stream === true,
    messages: [...instructions(contentText(body.system)), ...objects(body.messages).flatMap(readMessage)],
    tools: [...tools, ...servers.filter(({ name }) => !named.has(name))],
    previousId: nonEmpty(object(body.thread).previous_message_id),
  });
}
