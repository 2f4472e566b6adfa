import type { JsonObject } from "../../base/json.js";
import { defined, isBlank, nonEmpty, object, readArgs, shallow, string } from "../fields.js";
import type { HostedRun, ToolCall } from "../types.js";

interface AnthropicTurn {
  text: string;
  reasoning: string;
  toolCalls: ToolCall[];
  lateResults: [id: string, run: HostedRun][];
}

/** With arguments that streamed into a block which never began as a call. */
export function isNamelessCall({ type, name, input, partial_json }: JsonObject): boolean {
  const isCall = string(type).endsWith("tool_use");
  return !(isCall && nonEmpty(name)) && !isBlank(readArgs(partial_json || (isCall ? input : null)));
}

/** Reads the content blocks of the model's turn, in a reply or echoed in a request. */
export function readTurn(blocks: JsonObject[]): AnthropicTurn {
  const turn: AnthropicTurn = { text: "", reasoning: "", toolCalls: [], lateResults: [] };
  const hosted = new Map<string, ToolCall>();
  for (const block of blocks) {
    const type = string(block.type);
    if (type === "text") turn.text += string(block.text);
    else if (type === "thinking") turn.reasoning += string(block.thinking);
    else if (type.endsWith("tool_use") && nonEmpty(block.name)) {
      const call: ToolCall = defined({
        id: nonEmpty(block.id),
        name: string(block.name),
        args: readArgs(block.partial_json || block.input),
        namespace: nonEmpty(block.toolset_name),
      });
      turn.toolCalls.push(call);
      if (type === "tool_use") continue;
      call.hosted = { failed: false, pending: true };
      hosted.set(string(block.id), call);
    } else if (type.endsWith("tool_result")) {
      const failed = block.is_error === true || string(object(block.content).type).endsWith("_error");
      const [id, run] = [string(block.tool_use_id), defined({ result: shallow(block.content), failed })];
      const call = hosted.get(id);
      if (call) call.hosted = run;
      else turn.lateResults.push([id, run]);
    }
  }
  return turn;
}
