/** The expected costs are worked from the rates in the catalogue, in USD per million tokens. */
import { expect, test } from "vitest";
import { Budget } from "../../src/gateway/budget.js";
import { events } from "../wire/support.js";
import { attempt } from "./in-process.js";

const M = 1_000_000;
/** Too few to change a cost. With none at all, it would be unknown. */
const FEW = 1e-6;
const chat = (model: string, usage: object, more = {}) => ["openai-chat", { model, choices: [], usage, ...more }];
const responses = (output: object[], more = {}) => [
  "openai-responses",
  { model: "gpt-5", output, usage: { input_tokens: M, output_tokens: 0 }, ...more },
];
const claude = (usage: object, content: object[] = []) => [
  "anthropic",
  { model: "claude-haiku-4-5", content, usage: { input_tokens: FEW, output_tokens: 0, ...usage } },
];
const gemini = (modelVersion: string, usage: object, groundingMetadata = {}) => [
  "gemini",
  { modelVersion, candidates: [{ groundingMetadata }], usageMetadata: { promptTokenCount: FEW, ...usage } },
];
const search = (type: string) => ({ type: "web_search_call", action: { type } });
const grounded = { webSearchQueries: ["a", "", "b", "a"], groundingChunks: [{ web: {} }] };
const audio = (tokenCount: number) => [{ modality: "AUDIO", tokenCount }];
const serverUse = (name: string) => ({ type: "server_tool_use", id: name, name });
const OWN = { "gpt-5": { input: 2, output: 0 } };
const WITH_FEE = { "gpt-5": { input: 2, output: 0, fees: { code_interpreter: 0.03 } } };

async function costOf([dialect, body], options = {}) {
  const { send, steps } = await attempt(dialect, [body], { shadowed: false, ...options });
  await send(dialect === "openai-responses" ? { tools: [{ type: "web_search" }] } : {});
  return (await steps())[0].usd;
}

test.each([
  [
    "OpenAI's cached tokens",
    chat("gpt-4o", { prompt_tokens: 17_903, prompt_tokens_details: { cached_tokens: 17_817 } }),
    (86 * 2.5 + 17_817 * 1.25) / M,
  ],
  [
    "Anthropic's cached tokens",
    claude({ input_tokens: 5, cache_read_input_tokens: 128_955, cache_creation_input_tokens: 1253 }),
    (5 + 128_955 * 0.1 + 1253 * 1.25) / M,
  ],
  [
    "an hour's cache",
    claude({ cache_creation_input_tokens: 2 * M, cache_creation: { ephemeral_1h_input_tokens: M } }),
    1.25 + 2,
  ],
  ["the flex tier", chat("gpt-5", { prompt_tokens: M }, { service_tier: "flex" }), 0.625],
  ["the default tier", responses([], { service_tier: "default" }), 1.25],
  [
    "audio, partly cached",
    gemini("gemini-2.5-flash", {
      promptTokenCount: 4 * M,
      promptTokensDetails: audio(3 * M),
      cachedContentTokenCount: M,
      cacheTokensDetails: audio(M),
    }),
    0.3 + 2 * 1 + 0.1,
  ],
  [
    "audio beside cached text",
    gemini("gemini-2.5-flash", { promptTokenCount: 2 * M, promptTokensDetails: audio(M), cachedContentTokenCount: M }),
    1 + 0.03,
  ],
  ["OpenAI's searches", responses([search("search"), search("open_page"), { type: "file_search_call" }]), 1.2625],
  [
    "searches as OpenAI counts them",
    responses([search("search")], { tool_usage: { web_search: { num_requests: 3 } } }),
    1.28,
  ],
  [
    "Anthropic's searches, whose code is free",
    claude({ server_tool_use: { web_search_requests: 2 } }, [serverUse("web_search"), serverUse("code_execution")]),
    0.02,
  ],
  ["Gemini 2.5's searches, once", gemini("gemini-2.5-flash", {}, grounded), 0.035],
  ["Gemini 3's searches, each", gemini("gemini-3-flash-preview", {}, grounded), 0.028],
  [
    "an advisor",
    claude({ input_tokens: M, iterations: [{ type: "advisor_message", model: "claude-opus-4-6", input_tokens: M }] }),
    1 + 5,
  ],
  [
    "a stream that a fallback model took over",
    [
      "anthropic",
      events(
        { type: "message_start", message: { model: "claude-opus-4-6" } },
        {
          type: "content_block_start",
          index: 0,
          content_block: { type: "fallback", to: { model: "claude-haiku-4-5" } },
        },
        {
          type: "message_delta",
          usage: {
            input_tokens: M,
            iterations: [
              { type: "message", model: "claude-opus-4-6", input_tokens: 0, output_tokens: M },
              { type: "fallback_message", model: "claude-haiku-4-5", input_tokens: M },
            ],
          },
        },
        { type: "message_stop" },
      ),
    ],
    25 + 1,
  ],
  [
    "a price of one's own",
    chat("m", { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 }, completion_tokens: 100 }),
    (400 * 10 + 600 + 100 * 20) / M,
    { m: { input: 10, cachedInput: 1, output: 20 } },
  ],
  [
    "that price at any tier, with the catalogue's fee",
    responses([search("search")], { service_tier: "scale" }),
    2.01,
    OWN,
  ],
  ["a fee of one's own", responses([{ type: "code_interpreter_call" }]), 2.03, WITH_FEE],
])("%s", async (_, reply, usd, prices = {}) => {
  expect(await costOf(reply, { prices })).toBeCloseTo(usd, 9);
});

test.each([
  ["fees: { code_interpreter:", responses([{ type: "code_interpreter_call" }])],
  ["with code_execution", claude({}, [serverUse("bash_code_execution")])],
  ["with web_search", chat("gpt-4o-search-preview", { prompt_tokens: 1 })],
  ['tier "scale"', responses([], { service_tier: "scale" })],
  ['tier "fast"', claude({ speed: "fast" })],
  ['tier "on_demand_flex"', gemini("gemini-2.5-flash", { trafficType: "ON_DEMAND_FLEX" })],
  ['of "whisper-1" is unknown', chat("whisper-1", { prompt_tokens: 1 })],
])("what the catalogue has no rate for is unknown, and the budget says: %s", async (words, reply) => {
  const budget = new Budget(1);
  expect(await costOf(reply, { budget })).toBeNull();
  expect(`${budget.unpriced.message} ${budget.unpriced.hint}`).toContain(words);
});

test("a reply that chaos cuts short costs what the provider billed", async () => {
  const chaos = { rate: 1, seed: 1, failures: ["truncated-response"] };
  expect(await costOf(responses([search("search")]), { chaos })).toBeCloseTo(1.26, 9);
});
