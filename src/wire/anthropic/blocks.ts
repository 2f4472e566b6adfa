import type { JsonObject } from "../../base/json.js";
import { defined, type Field, nonEmpty, object, readArgs, string } from "../fields.js";
import type { ToolCall } from "../types.js";

/** Reads the content blocks of the model's turn, in a reply or echoed in a request. */
export function readTurn(blocks: JsonObject[]): { text: string; reasoning: string; toolCalls: ToolCall[] } {
  const turn = { text: "", reasoning: "", toolCalls: [] as ToolCall[] };
  const hosted = new Map<Field, ToolCall>();
  for (const block of blocks) {
    const type = string(block.type);
    if (type === "text") turn.text += string(block.text);
    else if (type === "thinking") turn.reasoning += string(block.thinking);
    else if (type.endsWith("tool_use")) {
      const args = readArgs(block.partial_json || block.input);
      const call: ToolCall = defined({ id: nonEmpty(block.id), name: string(block.name), args });
      turn.toolCalls.push(call);
      if (type === "tool_use") continue;
      call.hosted = { failed: false };
      hosted.set(block.id, call);
    } else if (type.endsWith("tool_result")) {
      const call = hosted.get(block.tool_use_id);
      const failed = block.is_error === true || string(object(block.content).type).endsWith("_error");
      if (call) call.hosted = defined({ result: block.content, failed });
    }
  }
  return turn;
}
