/** Token counts for the budget, where the provider has given none. */
import { stringifyJson } from "../base/json.js";
import type { ModelReply, Usage } from "../wire/index.js";
import { amount, object } from "../wire/index.js";
import type { GatewayCall } from "./call.js";

const BYTES_PER_TOKEN = 4;
/** Digits, code and most scripts other than Latin take more tokens than English prose. */
const MIN_BYTES_PER_TOKEN = 2;
/** For a request that sets no limit. */
const MAX_OUTPUT_TOKENS = 32_000;
/** For files, stored conversations and hosted tools, whose tokens a request's size does not tell. */
const MAX_UNSEEN_TOKENS = 100_000;
/** Matched in pieces, which keeps the stack of the regular expression small. */
const INLINE_FILE = /[A-Za-z\d+/]{500}/g;

const usageOf = (inputTokens: number, outputTokens: number): Usage => ({
  inputTokens: Math.ceil(inputTokens),
  outputTokens: Math.ceil(outputTokens),
  cachedTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
});

/** For a call that ended without its counts. */
export function likelyUsage({ body }: GatewayCall, { text, reasoning = "", toolCalls }: ModelReply): Usage {
  const written = text.length + reasoning.length + stringifyJson(toolCalls).length;
  return usageOf(body.length / BYTES_PER_TOKEN, written / BYTES_PER_TOKEN);
}

/** The most that a call is expected to use, before it is made. */
export function largestUsage({ json, body, conversation }: GatewayCall): Usage {
  if (!json || !conversation) return usageOf(body.length / MIN_BYTES_PER_TOKEN, 0);
  const { messages, previousId, tools } = conversation.request;
  const config = object(json.generationConfig ?? json.generation_config ?? json.inferenceConfig);
  const limit =
    json.max_completion_tokens ?? json.max_output_tokens ?? json.max_tokens ?? json.maxOutputTokens ?? config.maxTokens;
  const outputTokens = amount(limit ?? config.maxOutputTokens ?? config.max_output_tokens) || MAX_OUTPUT_TOKENS;
  const choices = amount(json.n ?? config.candidateCount ?? config.candidate_count) || 1;
  const hasUnseen =
    previousId !== undefined ||
    json.cachedContent !== undefined ||
    tools.some(({ hosted }) => hosted) ||
    messages.some(({ text }) => /\[(image|file)\]/.test(text ?? ""));
  const bytes = Buffer.byteLength(stringifyJson(json).replace(INLINE_FILE, ""));
  return usageOf(bytes / MIN_BYTES_PER_TOKEN + (hasUnseen ? MAX_UNSEEN_TOKENS : 0), outputTokens * choices);
}
