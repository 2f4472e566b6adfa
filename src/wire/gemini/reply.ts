import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { type Field, list, nonEmpty, numbered, object, objects, string } from "../fields.js";
import type { ModelReply, ToolCall } from "../types.js";
import { hasForeignCall, hasForeignPart, NAMELESS_CALL, UNKNOWN_CALL } from "../uncertain-calls.js";
import { geminiUsage, withExtras } from "../usage.js";
import { withWholeCalls } from "./partial-args.js";
import { isNamelessCall, readTurn } from "./parts.js";

const FILTERED = /SAFETY|RECITATION|BLOCK|PROHIBITED|SPII|LANGUAGE|MODEL_ARMOR|ESCALATION|PUP_/;
/** These models bill once for a prompt whose search found a source. Later models bill each query. */
export const BILLS_PER_PROMPT = /gemini-[12][.-]/;

export class GeminiAssembler implements Assembler {
  #id: string | undefined;
  #model: string | undefined;
  #finishReason = "";
  #usage: Field;
  /** Most chunks count tokens, but only one that follows the end of every candidate counts them all. */
  #counted = false;
  #hasForeignCall = false;
  readonly #openCandidates = new Set<number>();
  readonly #parts = new Map<number, JsonObject[]>();
  /** What the provider's own tools left behind. */
  readonly #grounding: JsonObject = {};

  get state(): Assembler["state"] {
    if (this.#finishReason === "") return "open";
    return this.#counted ? "finished" : "answered";
  }

  whole(body: JsonObject): boolean {
    this.#read(body, [...objects(body.candidates).entries()]);
    return Boolean(body.candidates ?? body.promptFeedback ?? body.usageMetadata);
  }

  event(data: JsonObject): void {
    this.#read(data, numbered(data.candidates));
  }

  #read(data: JsonObject, candidates: [number, JsonObject][]): void {
    this.#id ??= nonEmpty(data.responseId);
    this.#model ??= nonEmpty(data.modelVersion);
    if (object(data.promptFeedback).blockReason) this.#finishReason = "BLOCKED";
    for (const [index, candidate] of candidates) {
      const { finishReason, content, groundingMetadata, urlContextMetadata } = candidate;
      const reason = string(finishReason).replace("FINISH_REASON_UNSPECIFIED", "");
      if (reason) this.#openCandidates.delete(index);
      else if (index) this.#openCandidates.add(index);
      const parts = this.#parts.get(index) ?? [];
      this.#parts.set(index, parts);
      for (const part of objects(object(content).parts)) parts.push(part);
      this.#hasForeignCall ||= hasForeignCall(candidate) || hasForeignCall(object(content));
      if (index !== Math.min(...this.#parts.keys())) continue;
      this.#finishReason ||= reason;
      Object.assign(this.#grounding, object(groundingMetadata), object(urlContextMetadata));
    }
    if (object(data.usageMetadata).promptTokenCount === undefined) return;
    this.#usage = data.usageMetadata;
    this.#counted = this.#finishReason !== "" && this.#openCandidates.size === 0;
  }

  reply(): ModelReply {
    const candidates = [...this.#parts].sort(([one], [other]) => one - other).map(([, parts]) => withWholeCalls(parts));
    const { text, reasoning, toolCalls: shown } = readTurn(candidates[0] ?? []);
    const later = candidates.slice(1).flatMap((parts) => readTurn(parts).toolCalls);
    // The provider's own calls are parts only where the request asked to see them.
    const implied = impliedCalls(this.#grounding).filter(
      ({ name }) => !shown.some((call) => call.hosted && call.name.startsWith(name)),
    );
    const toolCalls = [...implied, ...shown, ...later.map((call) => ({ ...call, laterChoice: true as const }))];
    return {
      id: this.#id,
      model: this.#model,
      text,
      reasoning: reasoning || undefined,
      toolCalls,
      unreadableCall: this.#unreadableCall(candidates.flat()),
      finish: this.#finish(toolCalls),
      usage: withExtras(geminiUsage(this.#usage), { fees: this.#fees(toolCalls.filter(({ hosted }) => hosted)) }),
    };
  }

  #unreadableCall(parts: JsonObject[]): string | undefined {
    if (parts.some(isNamelessCall)) return NAMELESS_CALL;
    const isForeign = (part: JsonObject): boolean => hasForeignCall(part, "functionCall", "function_call", "toolCall");
    return this.#hasForeignCall || parts.some(isForeign) || hasForeignPart(parts) ? UNKNOWN_CALL : undefined;
  }

  #fees(hosted: ToolCall[]): Record<string, number> {
    const named = (prefix: string): ToolCall[] => hosted.filter(({ name }) => name.startsWith(prefix));
    const queries = new Set(named("google_search").flatMap(({ args }) => list(object(args).queries).filter(Boolean)));
    const grounded = queries.size > 0 && objects(this.#grounding.groundingChunks).some(({ web }) => web);
    return {
      web_search: BILLS_PER_PROMPT.test(this.#model ?? "") ? Number(grounded) : queries.size,
      google_maps: named("google_maps").length,
      retrieval: named("retrieval").length,
    };
  }

  #finish(toolCalls: ToolCall[]): ModelReply["finish"] {
    if (this.#finishReason === "STOP") return toolCalls.some((call) => !call.hosted) ? "tool-calls" : "stop";
    if (this.#finishReason === "MAX_TOKENS" || this.#finishReason === "CONTINUATION") return "length";
    return FILTERED.test(this.#finishReason) ? "filtered" : undefined;
  }
}

function impliedCalls(grounding: JsonObject): ToolCall[] {
  const call = (name: string, field: string, values: Field[], failed = false): ToolCall[] =>
    values.length > 0 ? [{ name, args: { [field]: values.map(string) }, hosted: { failed } }] : [];
  const pages = objects(grounding.urlMetadata);
  const urls = pages.map(({ retrievedUrl }) => retrievedUrl);
  const unread = pages.every(({ urlRetrievalStatus }) => !string(urlRetrievalStatus).endsWith("SUCCESS"));
  const sources = objects(grounding.groundingChunks);
  const places = sources.flatMap(({ maps }) => objects(maps).map(({ title }) => title));
  const stores = new Set(sources.flatMap(({ retrievedContext }) => list(object(retrievedContext).fileSearchStore)));
  return [
    ...call("google_search", "queries", [...list(grounding.webSearchQueries), ...list(grounding.imageSearchQueries)]),
    ...call("google_maps", "places", places),
    ...call("file_search", "stores", [...stores]),
    ...call("retrieval", "queries", list(grounding.retrievalQueries)),
    ...call("url_context", "urls", urls, unread),
  ];
}
