import { expect, test } from "vitest";
import { Budget } from "../../src/gateway/budget.js";
import { replyIn } from "../../src/gateway/call.js";
import { Meter } from "../../src/gateway/meter.js";
import { PriceList } from "../../src/gateway/prices.js";
import { Session } from "../../src/gateway/session.js";

const MILLION = { prompt_tokens: 1e6, completion_tokens: 1e6 };
const FREE = { input: 0, output: 0 };

/** What a Chat reply costs, and what a budget counts for it. */
async function cost({ asked = "gpt-4o", model = asked, usage = MILLION as object, own = {}, headers = {} }) {
  const [prices, budget] = [new PriceList(own), new Budget(1000)];
  await prices.load();
  const choices = [{ message: { content: "Hello. ".repeat(20) }, finish_reason: "stop" }];
  const reply = replyIn(
    "openai-chat",
    { status: 200, headers },
    Buffer.from(JSON.stringify({ model, choices, usage })),
  );
  const conversation = { request: { model: asked } };
  const call = { session: new Session(), upstream: { name: "proxy" }, conversation, body: Buffer.alloc(400) };
  const usd = new Meter(prices, budget, { onCharge() {}, onRateLimit() {} }).charge(call as never, reply, 200);
  return { usd, countedUsd: budget.spentUsd, usage: reply.usage };
}

test.each([
  { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
  { prompt_tokens: 0, completion_tokens: 0, cost: 0 },
  { prompt_tokens: 0, completion_tokens: 5 },
  { prompt_tokens: 5, completion_tokens: 0 },
])("the cost of an answer with the usage %j is unknown, and the budget counts an estimate", async (usage) => {
  const { usd, countedUsd } = await cost({ usage });
  expect([usd, countedUsd > 0]).toEqual([null, true]);
});

test.each([
  [{ asked: "meta-llama/llama-3.3-70b-instruct:free", model: "gpt-4o" }, 12.5],
  [{ asked: "meta-llama/llama-3.3-70b-instruct:free", model: "homemade" }, null],
  [{ asked: "gpt-4o-mini", model: "homemade" }, null],
  [{ asked: "local", model: "gpt-4o", own: { local: FREE } }, 12.5],
  [{ asked: "local", model: "homemade", own: { local: FREE } }, null],
  [{ asked: "gpt-4o-mini", model: "gpt-4o", own: { "gpt-4o-mini": { input: 1, output: 1 } } }, 12.5],
  [{ asked: "deployment", model: "gpt-4o", own: { deployment: { input: 1, output: 1 } } }, 2],
  [{ asked: "local", model: "acme/Local-2026-01-02", own: { local: FREE } }, 0],
])("the model that answers is priced: %j", async (call, usd) => {
  expect((await cost(call)).usd).toBe(usd);
});

test("a catalogue entry with no rates has no price", async () => {
  const { findProvider } = await import("@pydantic/genai-prices");
  const bare = findProvider({ providerId: "openrouter" }).models.filter(
    ({ prices }) => Object.keys(prices).length === 0,
  );
  const paid = bare.filter(({ id }) => !id.endsWith(":free"));
  const prices = new PriceList({});
  await prices.load();
  const usage = { inputTokens: 9, outputTokens: 9, cachedTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };
  expect(paid.length).toBeGreaterThan(0);
  expect(paid.filter(({ id }) => prices.usd("openrouter", [id], usage) === 0)).toEqual([]);
});

test("a model without a price counts at the assumed rate", async () => {
  expect(await cost({ asked: "homemade" })).toMatchObject({ usd: null, countedUsd: 90 });
});

test.each([
  { usage: { ...MILLION, cost: { total_cost: 0.5 } } },
  { usage: { ...MILLION, estimated_cost: 0.5 } },
  { usage: { prompt_tokens: 0, completion_tokens: 0, cost: 0.5 } },
  { headers: { "x-litellm-response-cost": "0.5" } },
])("a stated cost counts: %j", async (reply) => {
  expect((await cost({ asked: "homemade", ...reply })).usd).toBe(0.5);
});

test.each([
  [{ prompt_tokens: 100, cache_read_input_tokens: 80 }, { cachedTokens: 80 }],
  [{ prompt_tokens: 20, cache_read_input_tokens: 80, total_tokens: 105 }, { cachedTokens: 80 }],
  [{ prompt_tokens: 100, prompt_tokens_details: { cache_creation_tokens: 80 } }, { cacheWriteTokens: 80 }],
])("cached tokens count: %j", async (usage, counts) => {
  const read = await cost({ usage: { ...usage, completion_tokens: 5 } });
  expect(read.usage).toMatchObject({ inputTokens: 100, outputTokens: 5, ...counts });
});
