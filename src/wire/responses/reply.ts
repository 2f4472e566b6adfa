import { canonicalJson, type JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { amount, type Field, isBlank, nonEmpty, object, objects, readArgs, string } from "../fields.js";
import type { HostedRun, ModelReply } from "../types.js";
import { hasForeignCall, hasForeignPart, NAMELESS_CALL, UNKNOWN_CALL } from "../uncertain-calls.js";
import { openAiUsage, reportedUsd, withExtras } from "../usage.js";
import { isUnknownCall, lacksName, readCall, readItems, runsOnClient } from "./items.js";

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

function isSameItem(one: JsonObject, other: JsonObject): boolean {
  const hasOtherName = one.name && other.name && one.name !== other.name;
  const field = one.call_id && other.call_id ? "call_id" : "id";
  return one.type === other.type && !hasOtherName && one[field] === other[field];
}

/** Some proxies make up new ids for the terminal event. */
function isSameCall(one: JsonObject, other: JsonObject): boolean {
  return one.type === other.type && canonicalJson(readCall(one).args) === canonicalJson(readCall(other).args);
}

function unreadableCall(items: JsonObject[], hasCalls: boolean): string | undefined {
  const hasArguments = (item: JsonObject): boolean =>
    !isBlank([readArgs(item.arguments || item.input), item.function ?? null]);
  // Arguments that streamed without an item belong to a call that another event names, if any does.
  const isStray = (item: JsonObject): boolean => !item.type && !item.role && !hasCalls;
  if (items.some((item) => (lacksName(item) || isStray(item)) && hasArguments(item))) return NAMELESS_CALL;
  const isForeign = (item: JsonObject): boolean =>
    (isUnknownCall(item) && !string(item.type).endsWith("_call")) ||
    hasForeignCall(item) ||
    hasForeignPart(item.content);
  return items.some(isForeign) || hasForeignPart(items, "function_call") ? UNKNOWN_CALL : undefined;
}

export class ResponsesAssembler implements Assembler {
  state: Assembler["state"] = "open";
  #response: JsonObject = {};
  #whole = false;
  readonly #streamed: JsonObject[] = [];
  /** The place among those of the item that an index or an id now names. */
  readonly #places = new Map<Field, number>();

  /** Clients act on the items' own events, which some servers leave out of the terminal one. */
  get items(): JsonObject[] {
    const output = objects(this.#response.output);
    if (output.length === 0) return this.#streamed;
    const isListed = (item: JsonObject): boolean =>
      output.some((listed) => listed.name === item.name && (isSameItem(listed, item) || isSameCall(listed, item)));
    const mayBeCall = (item: JsonObject): boolean => runsOnClient(item) || isUnknownCall(item);
    return [...output, ...this.#streamed.filter((item) => mayBeCall(item) && !isListed(item))];
  }

  whole(body: JsonObject): boolean {
    this.#response = body;
    this.#whole = Array.isArray(body.output);
    return this.#whole;
  }

  event(data: JsonObject): void {
    const key = data.output_index ?? data.item_id ?? object(data.item).id;
    const place = this.#places.get(key);
    const known = place === undefined ? undefined : this.#streamed[place];
    const delta = DELTAS.get(data.type);
    if (delta) {
      const [blank, field] = delta;
      const item = known ?? this.#begin(key, { ...blank });
      item[field] = string(item[field]) + string(data.delta);
    } else if (data.type === "response.function_call_arguments.done") {
      if (data.arguments) (known ?? this.#begin(key, {})).arguments = data.arguments;
    } else if (data.item) {
      this.#putItem(key, object(data.item), place);
    } else if (data.response) {
      this.#response = {
        ...this.#response,
        status: string(data.type).slice("response.".length),
        ...object(data.response),
      };
      if (TERMINAL.test(string(data.type))) this.state = "finished";
    }
  }

  #begin(key: Field, item: JsonObject): JsonObject {
    this.#places.set(key, this.#streamed.push(item) - 1);
    return item;
  }

  /** Some proxies give every item one index, and a call must not be lost to the item after it. */
  #putItem(key: Field, item: JsonObject, place = -1): void {
    const known = this.#streamed[place];
    const isAnother = known && runsOnClient(known) && !isSameItem(known, item);
    const at = known && !isAnother ? place : this.#streamed.findIndex((one) => one.call_id && isSameItem(one, item));
    const earlier = this.#streamed[at];
    if (!earlier) this.#begin(key, item);
    else this.#streamed[at] = earlier.arguments && !item.arguments ? { ...item, arguments: earlier.arguments } : item;
  }

  reply(): ModelReply {
    const { id, model, usage, status, service_tier, tool_usage } = this.#response;
    const { items } = this;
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
      unreadableCall: unreadableCall(items, toolCalls.length > 0),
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
