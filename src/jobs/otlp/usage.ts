/** A span's tokens, under every convention's names. */
import { amount, object } from "../../wire/fields.js";
import type { Usage } from "../../wire/types.js";
import { anthropicUsage } from "../../wire/usage.js";
import { numberOf, structured } from "../messages.js";
import { firstOf } from "./attributes.js";
import type { Attributes } from "./span.js";

const keys = (genAi: string[], openInference: string, aiSdk: string[]): string[] => [
  ...genAi.map((name) => `gen_ai.usage.${name}`),
  `llm.token_count.${openInference}`,
  ...aiSdk.map((name) => `ai.usage.${name}`),
];

const INPUT = keys(["input_tokens", "prompt_tokens"], "prompt", ["inputTokens", "promptTokens", "tokens"]);
const OUTPUT = keys(["output_tokens", "completion_tokens"], "completion", ["outputTokens", "completionTokens"]);
const TOTAL = [...keys(["total_tokens"], "total", ["totalTokens"]), "llm.usage.total_tokens"];
const CACHED = keys(
  ["cache_read.input_tokens", "cache_read_input_tokens", "input_tokens.cached", "details.cache_read_tokens"],
  "prompt_details.cache_read",
  ["inputTokenDetails.cacheReadTokens", "cachedInputTokens"],
);
const WRITTEN = keys(
  [
    "cache_creation.input_tokens",
    "cache_write.input_tokens",
    "cache_creation_input_tokens",
    "cache_write_input_tokens",
    "details.cache_write_tokens",
  ],
  "prompt_details.cache_write",
  ["inputTokenDetails.cacheWriteTokens"],
);
const REASONING = keys(["reasoning.output_tokens", "reasoning_tokens"], "completion_details.reasoning", [
  "outputTokenDetails.reasoningTokens",
  "reasoningTokens",
]);

/** `answers` is false for a call that has no output tokens, such as one for embeddings. */
export function usageOf(attributes: Attributes, answers: boolean): Usage | undefined {
  const count = (names: string[]): number | undefined => {
    const number = amount(numberOf(firstOf(attributes, names)));
    return Number.isSafeInteger(number) ? number : undefined;
  };
  const [input, output = answers ? undefined : 0] = [count(INPUT), count(OUTPUT)];
  if (input === undefined || output === undefined) return undefined;
  // Before version 6 the AI SDK reports Anthropic's fresh tokens alone, and the rest in its metadata.
  const metadata = object(structured(attributes["ai.response.providerMetadata"]));
  const anthropic = anthropicUsage(object(object(metadata.anthropic).usage));
  if (anthropic) return { ...anthropic, outputTokens: output };

  const [cachedTokens = 0, cacheWriteTokens = 0, total = 0] = [count(CACHED), count(WRITTEN), count(TOTAL)];
  const cache = cachedTokens + cacheWriteTokens;
  // The conventions count cached tokens as input, but some libraries pass Anthropic's count on, which does not.
  const inputTokens = input < cache || total === input + cache + output ? input + cache : input;
  // Some count reasoning in the total alone.
  const outputTokens = Math.max(output, total - inputTokens);
  const reasoningTokens = Math.min(outputTokens, count(REASONING) ?? outputTokens - output);
  return { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, reasoningTokens };
}
