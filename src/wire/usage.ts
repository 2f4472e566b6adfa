import type { Json, JsonObject } from "../base/json.js";
import { amount, defined, type Field, nonEmpty, object, objects } from "./fields.js";
import type { Usage } from "./types.js";

const XAI_TICKS_PER_USD = 1e10;

/** Reads both of OpenAI's spellings, and those of the vendors that imitate it. */
export function openAiUsage(field: Field): Usage | null {
  const usage = object(field);
  const total = amount(usage.total_tokens);
  const listedOutput = amount(usage.completion_tokens ?? usage.output_tokens) ?? 0;
  const inputTokens = amount(usage.prompt_tokens ?? usage.input_tokens) ?? amount(total && total - listedOutput);
  if (inputTokens === undefined) return null;
  const input = object(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const output = object(usage.completion_tokens_details ?? usage.output_tokens_details);
  // xAI and Google count reasoning in the total alone.
  const unlisted = Math.max(0, (total ?? 0) - inputTokens - listedOutput);
  const outputTokens = listedOutput + unlisted;
  const cached = input.cached_tokens || usage.prompt_cache_hit_tokens || usage.num_cached_tokens || usage.cached_tokens;
  return {
    inputTokens,
    cachedTokens: amount(cached) ?? 0,
    cacheWriteTokens: amount(input.cache_write_tokens ?? usage.cache_creation_input_tokens) ?? 0,
    outputTokens,
    // OpenRouter's estimate of reasoning can exceed the output that it bills.
    reasoningTokens: Math.min(outputTokens, amount(output.reasoning_tokens) || unlisted),
  };
}

export function reportedUsd(field: Field): number | undefined {
  const usage = object(field);
  const ticks = amount(usage.cost_in_usd_ticks);
  if (ticks !== undefined) return ticks / XAI_TICKS_PER_USD;
  const cost = amount(usage.cost);
  if (cost === undefined || usage.is_byok !== true) return cost;
  // With the user's own key, OpenRouter's cost is only its fee.
  const upstream = amount(object(usage.cost_details).upstream_inference_cost);
  return upstream === undefined ? undefined : cost + upstream;
}

export function anthropicUsage(usage: JsonObject): Usage | null {
  if (amount(usage.input_tokens) === undefined) return null;
  // Compaction is billed, but left out of the top-level counts.
  const billed = [usage, ...objects(usage.iterations).filter(({ type }) => type === "compaction")];
  const sum = (key: string): number => billed.reduce((total, part) => total + (amount(part[key]) ?? 0), 0);
  const cachedTokens = sum("cache_read_input_tokens");
  const cacheWriteTokens = sum("cache_creation_input_tokens");
  return {
    inputTokens: sum("input_tokens") + cachedTokens + cacheWriteTokens,
    cachedTokens,
    cacheWriteTokens,
    outputTokens: sum("output_tokens"),
    reasoningTokens: amount(object(usage.output_tokens_details).thinking_tokens) ?? 0,
  };
}

export function geminiUsage(field: Field): Usage | null {
  const usage = object(field);
  if (amount(usage.promptTokenCount) === undefined) return null;
  const count = (key: string): number => amount(usage[key]) ?? 0;
  return {
    inputTokens: count("promptTokenCount") + count("toolUsePromptTokenCount"),
    cachedTokens: count("cachedContentTokenCount"),
    cacheWriteTokens: 0,
    outputTokens: count("candidatesTokenCount") + count("thoughtsTokenCount"),
    reasoningTokens: count("thoughtsTokenCount"),
  };
}

/** The model and tokens of a call that is no conversation, such as one for embeddings. */
export function readOtherReply(body: Json): { model?: string; usage: Usage | null } {
  const { model, modelVersion, usage, usageMetadata } = object(body);
  return defined({ model: nonEmpty(model ?? modelVersion), usage: openAiUsage(usage) ?? geminiUsage(usageMetadata) });
}
