import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { type Field, nonEmpty, object, objects, string } from "../fields.js";
import type { ModelReply } from "../types.js";
import { openAiUsage, reportedUsd } from "../usage.js";
import { readItems } from "./items.js";

const TERMINAL = /^response\.(?:completed|incomplete|failed)$/;

/** The item that a delta belongs to, and the field that it extends until the finished item replaces both. */
const DELTAS = new Map<Field, [item: JsonObject, field: string]>([
  ["response.output_text.delta", [{ role: "assistant" }, "content"]],
  ["response.refusal.delta", [{ role: "assistant" }, "content"]],
  ["response.reasoning_text.delta", [{ type: "reasoning" }, "content"]],
  ["response.reasoning_summary_text.delta", [{ type: "reasoning" }, "summary"]],
  ["response.function_call_arguments.delta", [{ type: "function_call" }, "arguments"]],
  ["response.custom_tool_call_input.delta", [{ type: "custom_tool_call" }, "input"]],
]);

function reasoningOf({ content, summary }: JsonObject): string[] {
  return [content, summary].flatMap((parts) => [string(parts), ...objects(parts).map(({ text }) => string(text))]);
}

export class ResponsesAssembler implements Assembler {
  state: Assembler["state"] = "open";
  #response: JsonObject = {};
  readonly #items = new Map<Field, JsonObject>();

  whole(body: JsonObject): boolean {
    this.#response = body;
    return Array.isArray(body.output);
  }

  event(data: JsonObject): void {
    const key = data.output_index ?? data.item_id ?? object(data.item).id;
    const delta = DELTAS.get(data.type);
    if (delta) {
      const [blank, field] = delta;
      const item = this.#items.get(key) ?? { ...blank };
      item[field] = string(item[field]) + string(data.delta);
      this.#items.set(key, item);
    } else if (data.item) {
      this.#items.set(key, object(data.item));
    } else if (data.response) {
      this.#response = {
        ...this.#response,
        status: string(data.type).slice("response.".length),
        ...object(data.response),
      };
      if (TERMINAL.test(string(data.type))) this.state = "finished";
    }
  }

  reply(): ModelReply {
    const { id, model, usage, output } = this.#response;
    // Some servers leave the output out of the terminal event.
    const items = objects(output).length > 0 ? objects(output) : [...this.#items.values()];
    const turns = readItems(items).filter((message) => message.role === "assistant");
    const toolCalls = turns.flatMap((turn) => turn.toolCalls ?? []);
    const thoughts = items.filter(({ type }) => type === "reasoning").flatMap(reasoningOf);
    return {
      id: nonEmpty(id),
      model: nonEmpty(model),
      text: turns.map(({ text }) => text).join(""),
      reasoning: thoughts.filter(Boolean).join("\n\n") || undefined,
      toolCalls,
      finish: this.#finish(
        items,
        toolCalls.some((call) => !call.hosted),
      ),
      usage: openAiUsage(usage),
      reportedUsd: reportedUsd(usage),
    };
  }

  #finish(items: JsonObject[], callsTools: boolean): ModelReply["finish"] {
    const { status = "completed", incomplete_details } = this.#response;
    if (status === "incomplete") return object(incomplete_details).reason === "content_filter" ? "filtered" : "length";
    if (status !== "completed" || !(this.state === "finished" || this.#response.output)) return undefined;
    if (items.some(({ content }) => objects(content).some(({ type }) => type === "refusal"))) return "refusal";
    return callsTools ? "tool-calls" : "stop";
  }
}
