import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { amount, type Field, nonEmpty, object, objects, string } from "../fields.js";
import type { HostedRun, ModelReply } from "../types.js";
import { openAiUsage, reportedUsd, withExtras } from "../usage.js";
import { readItems, runsOnClient } from "./items.js";

const TERMINAL = /^response\.(?:completed|incomplete|failed)$/;

/** The item that a delta belongs to, and the field that it extends until the finished item replaces both. No delta begins a call. */
const DELTAS = new Map<Field, [item: JsonObject, field: string]>([
  ["response.output_text.delta", [{ role: "assistant" }, "content"]],
  ["response.refusal.delta", [{ role: "assistant" }, "content"]],
  ["response.reasoning_text.delta", [{ type: "reasoning" }, "content"]],
  ["response.reasoning_summary_text.delta", [{ type: "reasoning" }, "summary"]],
  ["response.function_call_arguments.delta", [{}, "arguments"]],
  ["response.custom_tool_call_input.delta", [{}, "input"]],
]);

const PAID_CALL = /^(web_search|file_search|code_interpreter|shell|image_generation|x_search)_call$/;

function feesOf(items: JsonObject[], toolUsage: Field): Record<string, Field> {
  const fees: Record<string, number> = {};
  for (const item of items) {
    const name = PAID_CALL.exec(string(item.type))?.[1];
    // Opening a page and finding text in it are free.
    const free = /^(open_page|find)/.test(string(object(item.action).type)) || item.status === "failed";
    if (name && !free && !runsOnClient(item)) fees[name] = (fees[name] ?? 0) + 1;
  }
  return { ...fees, web_search: amount(object(object(toolUsage).web_search).num_requests) ?? fees.web_search };
}

function reasoningOf({ content, summary }: JsonObject): string[] {
  return [content, summary].flatMap((parts) => [string(parts), ...objects(parts).map(({ text }) => string(text))]);
}

export class ResponsesAssembler implements Assembler {
  state: Assembler["state"] = "open";
  #response: JsonObject = {};
  #whole = false;
  readonly #items = new Map<Field, JsonObject>();

  whole(body: JsonObject): boolean {
    this.#response = body;
    this.#whole = Array.isArray(body.output);
    return this.#whole;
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
    const { id, model, usage, output, status, service_tier, tool_usage } = this.#response;
    // Some servers leave the output out of the terminal event.
    const items = objects(output).length > 0 ? objects(output) : [...this.#items.values()];
    const messages = readItems(items);
    const turns = messages.filter((message) => message.role === "assistant");
    const lateResults = messages
      .filter((message) => message.role === "tool")
      .map(({ callId = "", text, failed = false }): [string, HostedRun] => [callId, { result: text, failed }]);
    const toolCalls = turns.flatMap((turn) => turn.toolCalls ?? []);
    const thoughts = items.filter(({ type }) => type === "reasoning").flatMap(reasoningOf);
    return {
      id: nonEmpty(id),
      model: nonEmpty(model),
      text: turns.map(({ text }) => text).join(""),
      reasoning: thoughts.filter(Boolean).join("\n\n") || undefined,
      toolCalls,
      lateResults: lateResults.length > 0 ? lateResults : undefined,
      pending: (this.#whole && (status === "queued" || status === "in_progress")) || undefined,
      finish: this.#finish(
        items,
        toolCalls.some((call) => !call.hosted),
      ),
      usage: withExtras(openAiUsage(usage, service_tier), { fees: feesOf(items, tool_usage) }),
      reportedUsd: reportedUsd(usage),
    };
  }

  #finish(items: JsonObject[], callsTools: boolean): ModelReply["finish"] {
    const { status = "completed", incomplete_details } = this.#response;
    if (status === "incomplete") return object(incomplete_details).reason === "content_filter" ? "filtered" : "length";
    if (status !== "completed" || !(this.state === "finished" || this.#whole)) return undefined;
    if (items.some(({ content }) => objects(content).some(({ type }) => type === "refusal"))) return "refusal";
    return callsTools ? "tool-calls" : "stop";
  }
}
