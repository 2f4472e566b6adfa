import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { list, nonEmpty, object, objects, string } from "../fields.js";
import type { ModelReply, ToolCall, Usage } from "../types.js";
import { geminiUsage } from "../usage.js";
import { readTurn } from "./parts.js";

const FILTERED = /SAFETY|RECITATION|BLOCK|PROHIBITED|SPII|LANGUAGE/;

export class GeminiAssembler implements Assembler {
  #id: string | undefined;
  #model: string | undefined;
  #finishReason = "";
  #usage: Usage | null = null;
  #search: ToolCall | undefined;
  readonly #parts: JsonObject[] = [];

  get state(): Assembler["state"] {
    if (this.#finishReason === "") return "open";
    return this.#usage ? "finished" : "answered";
  }

  whole(body: JsonObject): boolean {
    this.event(body);
    return Boolean(body.candidates ?? body.promptFeedback ?? body.usageMetadata);
  }

  event(data: JsonObject): void {
    const candidate = objects(data.candidates).find(({ index }) => !index) ?? {};
    this.#id ??= nonEmpty(data.responseId);
    this.#model ??= nonEmpty(data.modelVersion);
    this.#usage = geminiUsage(data.usageMetadata) ?? this.#usage;
    this.#finishReason ||= object(data.promptFeedback).blockReason ? "BLOCKED" : string(candidate.finishReason);
    for (const part of objects(object(candidate.content).parts)) this.#parts.push(part);
    const queries = list(object(candidate.groundingMetadata).webSearchQueries);
    if (queries.length > 0) this.#search = { name: "google_search", args: { queries }, hosted: { failed: false } };
  }

  reply(): ModelReply {
    const { text, reasoning, toolCalls } = readTurn(this.#parts);
    // A search leaves only its queries behind, unless the request asked to see the provider's own calls.
    if (this.#search && !toolCalls.some(({ name, hosted }) => hosted && name.startsWith("google_search"))) {
      toolCalls.unshift(this.#search);
    }
    return {
      id: this.#id,
      model: this.#model,
      text,
      reasoning: reasoning || undefined,
      toolCalls,
      finish: this.#finish(toolCalls),
      usage: this.#usage,
    };
  }

  #finish(toolCalls: ToolCall[]): ModelReply["finish"] {
    if (this.#finishReason === "STOP") return toolCalls.some((call) => !call.hosted) ? "tool-calls" : "stop";
    if (this.#finishReason === "MAX_TOKENS") return "length";
    return FILTERED.test(this.#finishReason) ? "filtered" : undefined;
  }
}
