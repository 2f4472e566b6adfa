import { createGateway, generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { expect, test, vi } from "vitest";
import { PriceList } from "../../src/gateway/prices.js";
import { routeByAddress } from "../../src/gateway/routing.js";
import { AI_GATEWAY, withModelStringsAt } from "../../src/host/bypass/model-strings.js";
import { providerAddress } from "../../src/host/bypass/provider-address.js";
import { isModelCall } from "../../src/host/bypass/reroute.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { answered, DIALECTS, readWholeReply, writeReply } from "../../src/wire/index.js";
import { attempt } from "../gateway/in-process.js";
import { events, readJson } from "./support.js";

const { editor } = DIALECTS["ai-sdk"];

test("the SDK's default address is caught in a host and in a command, and gets its own key", async () => {
  // Nothing is sent: each `fetch` here is a mock.
  const mock = vi.fn(async () => new Response("{}", { status: 400 }));
  await generateText({ model: createGateway({ apiKey: "dummy", fetch: mock })("a/b"), prompt: "Hi" }).catch(() => {});
  const [url, init] = mock.mock.calls[0] as never as [string, RequestInit];
  expect(providerAddress([], isModelCall, url, init)).toBe(`${AI_GATEWAY}/v3/ai/language-model`);
  const { upstream, path } = routeByAddress(resolveUpstreams({}, { AI_GATEWAY_API_KEY: "real-key" }), url, {});
  expect([upstream.name, [...upstream.keys.values()], path]).toEqual(["vercel", ["real-key"], "/v3/ai/language-model"]);
  await withModelStringsAt("http://127.0.0.1:1/vercel", mock)(url, init);
  expect(mock).toHaveBeenLastCalledWith("http://127.0.0.1:1/vercel/v3/ai/language-model", init);
});

test.each([false, true])("a hidden round is sent as the SDK would send it (stream: %s)", async (streams) => {
  const providerMetadata = { anthropic: { signature: "s" } };
  const content = [
    { type: "reasoning", text: "Hm", providerMetadata },
    { type: "text", text: "One moment" },
    { type: "tool-call", toolCallId: "c", toolName: "pay", input: '{"id":"7"}', providerMetadata },
  ];
  const first = { content, finishReason: { unified: "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} } };
  const last = writeReply("ai-sdk", { text: "Done", toolCalls: [], usage: null }, streams).chunks.join("");
  const bodies = [streams ? editor.stream(first) : JSON.stringify(first), last];
  const sent = [];
  const fetch = async (_url, { body }) => new Response(bodies[sent.push(JSON.parse(body)) - 1]);
  const model = createGateway({ apiKey: "dummy", baseURL: "http://127.0.0.1:1", fetch })("a/b");
  const tools = { pay: tool({ inputSchema: jsonSchema({}), execute: async () => "Paid" }) };
  const result = await (streams ? streamText : generateText)({ model, tools, prompt: "Hi", stopWhen: stepCountIs(2) });
  expect(await result.text).toBe("Done");

  const { native, calls } = readWholeReply(editor, Buffer.from(bodies[0]));
  const { prompt } = answered(editor, sent[0], native, [{ call: calls[0].call, at: 0, text: "Paid", failed: false }]);
  expect(sent[1].prompt).toMatchObject(prompt);
  expect(prompt[1]).toEqual(sent[1].prompt[1]);
  expect(editor.thinkingSignature(prompt[1].content[0])).toBe("s");
});

test("a reply of the protocol's version 2 is read, with the list price that the gateway states", () => {
  const reply = readJson("ai-sdk", {
    content: [{ type: "text", text: "Hi" }],
    finishReason: "length",
    usage: { inputTokens: 10, outputTokens: 5, cachedInputTokens: 4 },
    providerMetadata: { gateway: { cost: "0", marketCost: "0.002" } },
  });
  expect(reply).toMatchObject({ finish: "length", usage: { inputTokens: 10, cachedTokens: 4 }, reportedUsd: 0.002 });
  expect(readJson("ai-sdk", { content: [], finishReason: { unified: "error" } }).error.kind).toBe("outage");
});

test("a model string has its maker's price", async () => {
  const prices = new PriceList({});
  await prices.load();
  const usage = { inputTokens: 1000, outputTokens: 10, cachedTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };
  expect(prices.usd("vercel", ["openai/gpt-5-mini"], usage)).toBe(prices.usd("openai", ["gpt-5-mini"], usage));
  expect(prices.usd("vercel", ["openai/gpt-5-mini"], usage)).toBeGreaterThan(0);
});

test.each([
  [{ id: "openai.web_search", name: "search" }, undefined],
  [{ id: "anthropic.bash_20250124", name: "bash" }, undefined],
  [{ id: "openai.mcp", name: "crm" }, "shadow.hosted-tool"],
])("a shadow run and the provider's tool %j", async (declared, code) => {
  const { send, session } = await attempt("ai-sdk", [events({ type: "finish", finishReason: "stop" })]);
  await send({ tools: [{ type: "provider", args: {}, ...declared }] });
  expect(session.attemptError?.halt.code).toBe(code);
});
