import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { type Field, nonEmpty, object, objects, string } from "../fields.js";
import type { ModelReply, ToolCall } from "../types.js";
import { anthropicUsage } from "../usage.js";
import { readTurn } from "./blocks.js";

/** A turn that is paused, or whose output broke its schema, has no finish. */
const FINISH = new Map<Field, ModelReply["finish"]>([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool-calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["server_timeout", "length"],
  ["refusal", "refusal"],
]);

/** Code that runs beside a web search or fetch is free. */
function paidCodeRuns(calls: ToolCall[]): number {
  const hosted = calls.filter((call) => call.hosted);
  if (hosted.some(({ name }) => name === "web_search" || name === "web_fetch")) return 0;
  return hosted.filter(({ name }) => name.endsWith("code_execution")).length;
}

export class AnthropicAssembler implements Assembler {
  state: Assembler["state"] = "open";
  #message: JsonObject = {};
  #usage: JsonObject = {};
  readonly #blocks = new Map<Field, JsonObject>();

  whole(body: JsonObject): boolean {
    this.#message = body;
    this.#usage = object(body.usage);
    for (const [index, block] of objects(body.content).entries()) this.#blocks.set(index, block);
    return Array.isArray(body.content);
  }

  event(data: JsonObject): void {
    const delta = object(data.delta);
    switch (data.type) {
      case "message_start":
        this.whole(object(data.message));
        break;
      case "content_block_start": {
        const block = object(data.content_block);
        this.#blocks.set(data.index, block);
        if (block.type === "fallback") this.#message.model = object(block.to).model ?? null;
        break;
      }
      case "content_block_stop":
        if (data.incomplete === true) this.#blocks.delete(data.index);
        break;
      case "content_block_delta": {
        const block = this.#blocks.get(data.index) ?? {};
        for (const field of ["text", "thinking", "partial_json"]) {
          if (field in delta) block[field] = string(block[field]) + string(delta[field]);
        }
        break;
      }
      case "message_delta": {
        this.#message.stop_reason = delta.stop_reason ?? null;
        // The counts are running totals, and a null one leaves the earlier count standing.
        const counts = Object.entries(object(data.usage)).filter(([, count]) => count !== null);
        this.#usage = { ...this.#usage, ...Object.fromEntries(counts) };
        break;
      }
      case "message_stop":
        this.state = "finished";
    }
  }

  reply(): ModelReply {
    const { id, model, stop_reason } = this.#message;
    const { text, reasoning, toolCalls, lateResults } = readTurn([...this.#blocks.values()]);
    return {
      id: nonEmpty(id),
      model: nonEmpty(model),
      text,
      reasoning: reasoning || undefined,
      toolCalls,
      lateResults: lateResults.length > 0 ? lateResults : undefined,
      finish: FINISH.get(stop_reason),
      usage: anthropicUsage(this.#usage, { code_execution: paidCodeRuns(toolCalls) }),
    };
  }
}
