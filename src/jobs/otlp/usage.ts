/** A span's tokens and cost, under every convention's names. */

import type { Usage } from "../../wire/index.js";
import { amount, anthropicUsage, inputWithCache, knownUsage, object, reportedUsd } from "../../wire/index.js";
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
  [
    "cache_read.input_tokens",
    "cache_read_input_tokens",
    "input_tokens.cached",
    "details.cache_read_tokens",
    "cached_tokens",
    "cached_input_tokens",
    "cache_read_tokens",
  ],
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
    "cache_write_tokens",
  ],
  "prompt_details.cache_write",
  ["inputTokenDetails.cacheWriteTokens"],
);
const REASONING = keys(["reasoning.output_tokens", "reasoning_tokens"], "completion_details.reasoning", [
  "outputTokenDetails.reasoningTokens",
  "reasoningTokens",
]);

const COST = [
  "llm.cost.total",
  "gen_ai.usage.cost",
  "gen_ai.usage.total_cost",
  "gen_ai.cost.total_cost",
  "operation.cost",
];

/** Libraries write 0 for a model whose price they lack, so that is no cost. */
export function costOf(attributes: Attributes): number | undefined {
  const { openrouter, gateway } = object(structured(attributes["ai.response.providerMetadata"]));
  const stated = [
    ...COST.map((key) => attributes[key]),
    numberOf(attributes["llm.cost.prompt"]) + numberOf(attributes["llm.cost.completion"]),
    reportedUsd(object(openrouter).usage),
    object(gateway).cost,
  ];
  return stated.map((cost) => amount(numberOf(cost))).find(Boolean);
}

/** `answers` is false for a call that has no output tokens, such as one for embeddings. */
export function usageOf(attributes: Attributes, answers: boolean): Usage | undefined {
  const count = (names: string[]): number | undefined => {
    const number = amount(numberOf(firstOf(attributes, names)));
    return Number.isSafeInteger(number) ? number : undefined;
  };
  const [input, output = answers ? undefined : 0] = [count(INPUT), count(OUTPUT)];
  if (input === undefined || output === undefined) return undefined;
  // A span does not always hold its answer, so any answer counts as a long one.
  const outputChars = answers ? Infinity : 0;
  // Before version 6 the AI SDK reports Anthropic's fresh tokens alone, and the rest in its metadata.
  const metadata = object(structured(attributes["ai.response.providerMetadata"]));
  const anthropic = anthropicUsage(object(object(metadata.anthropic).usage));
  if (anthropic) return knownUsage({ ...anthropic, outputTokens: output }, outputChars) ?? undefined;

  const [cachedTokens = 0, cacheWriteTokens = 0, total = 0] = [count(CACHED), count(WRITTEN), count(TOTAL)];
  const inputTokens = inputWithCache(input, cachedTokens + cacheWriteTokens, output, total);
  // Some count reasoning in the total alone.
  const outputTokens = Math.max(output, total - inputTokens);
  const reasoningTokens = Math.min(outputTokens, count(REASONING) ?? outputTokens - output);
  return (
    knownUsage({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens, reasoningTokens }, outputChars) ?? undefined
  );
}
