import { expect, test } from "vitest";
import { readRequest } from "../../src/jobs/otlp/request.js";
import { request, span } from "./support.js";

function read(attributes: object) {
  const spans = [];
  const call = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o", ...attributes };
  readRequest(request([span(1, null, call)]) as never, { addSpan: (_, one) => spans.push(one), reject() {} });
  return spans[0];
}

const tokens = (input: number, output: number) => ({
  "gen_ai.usage.input_tokens": input,
  "gen_ai.usage.output_tokens": output,
});

test.each([
  [{ "gen_ai.cost.total_cost": 0.5 }],
  [{ "gen_ai.usage.total_cost": "0.5" }],
  [{ "llm.cost.prompt": 0.25, "llm.cost.completion": 0.25 }],
  [{ "gen_ai.usage.cost": 0, "operation.cost": 0.5 }],
  [{ "ai.response.providerMetadata": JSON.stringify({ openrouter: { usage: { cost: 0.5 } } }) }],
  [{ "ai.response.providerMetadata": JSON.stringify({ gateway: { cost: "0.5" } }) }],
])("a span states its cost as %j", (attributes) => {
  expect(read(attributes).usd).toBe(0.5);
});

test("zero tokens, a zero cost and half a cost are unknown", () => {
  const answer = { "gen_ai.completion.0.role": "assistant", "gen_ai.completion.0.content": "Hi" };
  expect(read({ ...tokens(0, 0), "gen_ai.usage.cost": 0 })).toMatchObject({ usage: undefined, usd: undefined });
  expect(read({ ...tokens(9, 0), ...answer }).usage).toBeUndefined();
  expect(read({ "llm.cost.prompt": 0.25 }).usd).toBeUndefined();
});

test.each(["cached_tokens", "cached_input_tokens", "cache_read_tokens"])("gen_ai.usage.%s counts", (name) => {
  expect(read({ ...tokens(100, 5), [`gen_ai.usage.${name}`]: 80 }).usage).toMatchObject({
    inputTokens: 100,
    cachedTokens: 80,
  });
});
