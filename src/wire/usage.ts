import type { Json, JsonObject } from "../base/json.js";
import { amount, defined, type Field, nonEmpty, object, objects, string } from "./fields.js";
import type { Extras, Usage } from "./types.js";

const XAI_TICKS_PER_USD = 1e10;
const STANDARD_TIER = /^(|auto|default|on_demand|global|not_available|.*standard|.*unspecified)$/;

type Counts = Record<string, Field>;

function positive(counts: Counts): Record<string, number> | undefined {
  const kept = Object.entries(counts).filter((entry): entry is [string, number] => Boolean(amount(entry[1])));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Adds those extras that are present. `tiers` are the provider's words for how it served the call. */
export function withExtras(
  usage: Usage | null,
  more: { tokens?: Counts; fees?: Counts; tiers?: Field[]; others?: Extras["others"] },
): Usage | null {
  const tiers = (more.tiers ?? [])
    .map((tier) => string(tier).toLowerCase())
    .filter((tier) => !STANDARD_TIER.test(tier));
  const extras = defined({
    tokens: positive(more.tokens ?? {}),
    fees: positive(more.fees ?? {}),
    tier: tiers.join(", ") || undefined,
    others: more.others?.length ? more.others : undefined,
  });
  return usage && Object.keys(extras).length > 0 ? { ...usage, extras: { ...usage.extras, ...extras } } : usage;
}

/** An answer of a few words changes no cost by much, whatever its count. */
const MAX_UNCOUNTED_CHARS = 100;

/** Proxies fill in zeros for counts that they do not have. Every call has input tokens, and so has a real answer. */
export function knownUsage(usage: Usage | null, outputChars = 0): Usage | null {
  return usage?.inputTokens && (usage.outputTokens > 0 || outputChars <= MAX_UNCOUNTED_CHARS) ? usage : null;
}

/** Input includes cached tokens by OpenAI's convention, but some pass Anthropic's count on, which does not. */
export function inputWithCache(input: number, cache: number, output: number, total: number | undefined): number {
  return input < cache || total === input + cache + output ? input + cache : input;
}

const firstPositive = (...fields: Field[]): number => fields.map(amount).find(Boolean) ?? 0;

/** Reads both of OpenAI's spellings, and those of the vendors that imitate it. */
export function openAiUsage(field: Field, tier?: Field): Usage | null {
  const usage = object(field);
  const total = amount(usage.total_tokens);
  const listedOutput = amount(usage.completion_tokens ?? usage.output_tokens);
  const listedInput = amount(usage.prompt_tokens ?? usage.input_tokens) ?? amount(total && total - (listedOutput ?? 0));
  if (listedInput === undefined) return null;
  const input = object(usage.prompt_tokens_details ?? usage.input_tokens_details ?? usage.input_token_details);
  const output = object(usage.completion_tokens_details ?? usage.output_tokens_details);
  const cachedTokens = firstPositive(
    input.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.num_cached_tokens,
    usage.cached_tokens,
    usage.cache_read_input_tokens,
  );
  const cacheWriteTokens = firstPositive(
    input.cache_write_tokens,
    input.cache_creation_tokens,
    input.cache_creation_input_tokens,
    usage.cache_creation_input_tokens,
  );
  const inputTokens = inputWithCache(listedInput, cachedTokens + cacheWriteTokens, listedOutput ?? 0, total);
  // xAI and Google count reasoning in the total alone.
  const unlisted = Math.max(0, (total ?? 0) - inputTokens - (listedOutput ?? 0));
  const outputTokens = (listedOutput ?? 0) + unlisted;
  const counts = {
    inputTokens,
    cachedTokens,
    cacheWriteTokens,
    outputTokens,
    // OpenRouter's estimate of reasoning can exceed the output that it bills.
    reasoningTokens: Math.min(outputTokens, amount(output.reasoning_tokens) || unlisted),
  };
  const tokens = {
    input_audio_tokens: input.audio_tokens,
    input_image_tokens: input.image_tokens,
    output_audio_tokens: output.audio_tokens,
    output_image_tokens: output.image_tokens,
  };
  const longCache = object(input.cache_write_tokens_details).ttl_12h_tokens ? "12-hour cache" : undefined;
  return withExtras(counts, { tokens, tiers: [tier, longCache] });
}

export function reportedUsd(field: Field): number | undefined {
  const usage = object(field);
  const ticks = amount(usage.cost_in_usd_ticks);
  if (ticks !== undefined) return ticks / XAI_TICKS_PER_USD;
  // As OpenRouter, Perplexity and DeepInfra spell it.
  const cost = amount(usage.cost) ?? amount(object(usage.cost).total_cost ?? usage.total_cost ?? usage.estimated_cost);
  if (cost === undefined || usage.is_byok !== true) return cost;
  // With the user's own key, OpenRouter's cost is only its fee.
  const upstream = amount(object(usage.cost_details).upstream_inference_cost);
  return upstream === undefined ? undefined : cost + upstream;
}

export function anthropicUsage(usage: JsonObject, fees: Counts = {}): Usage | null {
  if (amount(usage.input_tokens) === undefined) return null;
  const iterations = objects(usage.iterations);
  // Compaction is billed, but left out of the top-level counts.
  const billed = [usage, ...iterations.filter(({ type }) => type === "compaction")];
  const sum = (read: (part: JsonObject) => Field): number =>
    billed.reduce((total, part) => total + (amount(read(part)) ?? 0), 0);
  const cachedTokens = sum((part) => part.cache_read_input_tokens);
  const cacheWriteTokens = sum((part) => part.cache_creation_input_tokens);
  const counts = {
    inputTokens: sum((part) => part.input_tokens) + cachedTokens + cacheWriteTokens,
    cachedTokens,
    cacheWriteTokens,
    outputTokens: sum((part) => part.output_tokens),
    reasoningTokens: amount(object(usage.output_tokens_details).thinking_tokens) ?? 0,
  };
  return withExtras(counts, {
    tokens: { cache_write_1h_tokens: sum((part) => object(part.cache_creation).ephemeral_1h_input_tokens) },
    fees: { ...fees, web_search: object(usage.server_tool_use).web_search_requests },
    tiers: [usage.service_tier, usage.speed, usage.inference_geo],
    others: otherModels(iterations),
  });
}

/** An advisor, and a model that had begun to answer before its fallback took over. */
function otherModels(iterations: JsonObject[]): Extras["others"] {
  const served = iterations.find(({ type }) => type === "fallback_message");
  return iterations.flatMap((part) => {
    const declined = served && part.type === "message" && part.model !== served.model && part.output_tokens;
    const usage = declined || part.type === "advisor_message" ? anthropicUsage({ ...part, iterations: null }) : null;
    return usage ? [{ model: string(part.model), usage }] : [];
  });
}

export function geminiUsage(field: Field): Usage | null {
  const usage = object(field);
  if (amount(usage.promptTokenCount) === undefined) return null;
  const count = (key: string): number => amount(usage[key]) ?? 0;
  const tokens: Record<string, number> = {};
  const details = { prompt: "input_%", toolUsePrompt: "input_%", cache: "cache_%_read", candidates: "output_%" };
  for (const [part, unit] of Object.entries(details)) {
    for (const { modality, tokenCount } of objects(usage[`${part}TokensDetails`])) {
      const kind = string(modality).toLowerCase().replace("document", "image");
      const name = `${unit.replace("%", kind)}_tokens`;
      if (/^(audio|image|video)$/.test(kind)) tokens[name] = (tokens[name] ?? 0) + (amount(tokenCount) ?? 0);
    }
  }
  const counts = {
    inputTokens: count("promptTokenCount") + count("toolUsePromptTokenCount"),
    cachedTokens: count("cachedContentTokenCount"),
    cacheWriteTokens: 0,
    outputTokens: count("candidatesTokenCount") + count("thoughtsTokenCount"),
    reasoningTokens: count("thoughtsTokenCount"),
  };
  return withExtras(counts, { tokens, tiers: [usage.serviceTier, usage.trafficType] });
}

/** The model and tokens of a call that is no conversation, such as one for embeddings. */
export function readOtherReply(body: Json): { model?: string; usage: Usage | null; reportedUsd?: number } {
  const { model, modelVersion, usage, usageMetadata, service_tier, inputTextTokenCount } = object(body);
  // The embeddings of Amazon and of the AI SDK count so.
  const tokens = inputTextTokenCount ?? object(usage).tokens;
  const counts = tokens === undefined ? usage : { input_tokens: tokens };
  return defined({
    model: nonEmpty(model ?? modelVersion),
    usage: knownUsage(openAiUsage(counts, service_tier) ?? geminiUsage(usageMetadata)),
    reportedUsd: reportedUsd(usage),
  });
}
