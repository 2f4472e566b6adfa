import { createOpenAI } from "@ai-sdk/openai";
import { embedMany, generateText, stepCountIs, streamText, tool } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { defineScript, startScriptedModel } from "../../src/testing/index.js";
import { dialectOf } from "../../src/wire/dialects.js";
import { read } from "../wire/support.js";

async function start(...args: Parameters<typeof startScriptedModel>) {
  const model = await startScriptedModel(...args);
  onTestFinished(model.close);
  const post = (path: string, body: unknown) => fetch(model.url + path, { method: "POST", body: JSON.stringify(body) });
  const ask = async (path: string, body: object = {}) => {
    const response = await post(path, body);
    const head = { status: response.status, contentType: response.headers.get("content-type") ?? "" };
    return read(dialectOf(path) ?? "openai-chat", await response.text(), head);
  };
  const openai = createOpenAI({ baseURL: model.env.OPENAI_BASE_URL, apiKey: model.env.OPENAI_API_KEY });
  return { ...model, post, ask, openai };
}

const weather = defineScript(({ lastUser, toolResults: [result] }) =>
  result
    ? `${result.name} says ${result.text}`
    : { text: "Checking.", reasoning: "Needs a tool.", toolCalls: [{ name: "weather", args: { city: lastUser } }] },
);

describe.each(["chat", "responses"] as const)("the AI SDK over %s", (api) => {
  test.each([
    ["generateText", generateText],
    ["streamText", streamText],
  ] as const)("%s runs a tool loop", async (_, run) => {
    const { openai, requests } = await start(weather);
    const tools = {
      weather: tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => `rain in ${city}` }),
    };
    const result = await run({
      model: openai[api]("gpt-5"),
      system: "Be brief.",
      prompt: "Zürich",
      tools,
      stopWhen: stepCountIs(3),
    });
    expect(await result.text).toBe("weather says rain in Zürich");
    expect((await result.usage).inputTokens).toBeGreaterThan(0);
    expect(requests.map(({ index }) => index)).toEqual([0, 1]);
    expect(requests[1]?.messages.map(({ text }) => text)).toEqual([
      "Be brief.",
      "Zürich",
      "Checking.",
      "rain in Zürich",
    ]);
  });
});

const user = (content: string) => [{ role: "user", content }];
const counted = { stream: true, stream_options: { include_usage: true } };

describe.each([
  ["/v1/chat/completions", {}],
  ["/any/prefix/chat/completions", counted],
  ["/v1/responses", {}],
  ["/v1/responses", { stream: true }],
  ["/v1/messages?beta=true", {}],
  ["/messages", { stream: true }],
  ["/v1beta/models/m:generateContent", {}],
  ["/v1beta/models/m:streamGenerateContent?alt=sse", { stream: true }],
  ["/v1beta/models/m:streamGenerateContent", { stream: true }],
])("%s %j", (path, body) => {
  test("carries the whole reply", async () => {
    const usage = { inputTokens: 90, cachedTokens: 40, outputTokens: 20, reasoningTokens: 5 };
    const reply = { text: "Hi 😀", reasoning: "Hmm", model: "m-2", toolCalls: [{ name: "f", args: { a: 1 } }], usage };
    const { ask } = await start({ ...reply, delayMs: 1, chunkDelayMs: 1 });
    const seen = await ask(path, body);
    expect(seen).toMatchObject({ ...reply, finish: "tool-calls" });
    expect(seen.error).toBeUndefined();
  });

  test("is cut", async () => {
    const { ask } = await start({ text: "word ".repeat(50), cut: true });
    if ("stream" in body)
      expect(await ask(path, body)).toMatchObject({ text: expect.stringMatching(/^word/), error: { kind: "outage" } });
    else await expect(ask(path, body)).rejects.toThrow("fetch failed");
  });

  test("fails", async () => {
    const { ask, post } = await start({ error: { status: 429, code: "insufficient_quota", retryAfterSeconds: 2 } });
    expect((await ask(path, body)).error).toEqual({ kind: "quota", status: 429, message: "Too Many Requests" });
    expect((await post(path, body)).headers.get("retry-after")).toBe("2");
  });
});

test("a Chat stream has usage only when asked", async () => {
  const { ask, requests } = await start("12345678", { keepRequests: false });
  expect(await ask("/chat/completions", { stream: true, model: "m" })).toMatchObject({ model: "m", usage: null });
  expect((await ask("/chat/completions", counted)).usage?.outputTokens).toBe(2);
  expect(requests).toEqual([]);
});

describe("stored conversations", () => {
  const echo = defineScript(
    ({ messages, tools }) => `(${[...tools.map(({ name }) => name), ...messages.map(({ text }) => text)]})`,
  );

  test("previous_response_id brings the messages, but not the instructions", async () => {
    const { ask } = await start(echo);
    const { id } = await ask("/responses", { instructions: "S", input: "a" });
    expect((await ask("/responses", { previous_response_id: id, input: "b" })).text).toBe("(a,(S,a),b)");
    expect((await ask("/responses", { previous_response_id: id, input: "c" })).text).toBe("(a,(S,a),c)");
  });

  test("a conversation grows", async () => {
    const { ask, post } = await start(echo);
    const { id } = await (await post("/v1/conversations", {})).json();
    await ask("/responses", { conversation: id, input: "a" });
    expect((await ask("/responses", { conversation: { id }, input: "b" })).text).toBe("(a,(a),b)");
  });

  test("an Anthropic thread keeps its instructions and tools", async () => {
    const { ask } = await start(echo);
    const { id } = await ask("/messages", {
      thread: { type: "create" },
      system: "S",
      tools: [{ name: "f" }],
      messages: user("a"),
    });
    const next = await ask("/messages", { thread: { type: "continue", previous_message_id: id }, messages: user("b") });
    expect(next.text).toBe("(f,S,a,(f,S,a),b)");
  });

  test("what was never stored is a 404", async () => {
    const { ask } = await start(echo);
    const { id } = await ask("/responses", { store: false, input: "a" });
    expect((await ask("/responses", { previous_response_id: id })).error?.status).toBe(404);
    expect((await ask("/responses", { input: [{ type: "item_reference", id: "x" }] })).error?.status).toBe(404);
  });
});

test("lastUser leaves reminders out", async () => {
  const { ask } = await start(({ lastUser }) => lastUser);
  expect((await ask("/messages", { messages: user("<system-reminder>\nSkills\n</system-reminder>\nHi") })).text).toBe(
    "Hi",
  );
});

test.each([
  [() => Promise.reject(new Error("Out of lines")), "Out of lines"],
  [() => undefined, "returned nothing"],
  [() => ({ content: "Hi" }), 'no field "content"'],
  [() => ({ text: { a: 1 } }), "JSON.stringify"],
  [() => ({ toolCalls: ["f"] }), "list of { name, args }"],
  [() => ({ error: "Down" }), "needs a status"],
])("a faulty script gives a 500 that says why (%#)", async (script, message) => {
  const { ask } = await start(script);
  expect((await ask("/messages")).error).toMatchObject({ status: 500, message: expect.stringContaining(message) });
});

test("embeddings, token counts and the model list bypass the script", async () => {
  const { openai, post, url, requests } = await start("");
  const { embeddings } = await embedMany({ model: openai.embedding("e"), values: ["a", "b", "a"] });
  expect(embeddings[0]).toEqual(embeddings[2]);
  expect(embeddings[0]).not.toEqual(embeddings[1]);
  expect(Math.hypot(...embeddings[0])).toBeCloseTo(1);
  expect(await (await post("/v1/messages/count_tokens", { messages: user("12345678") })).json()).toEqual({
    input_tokens: 2,
  });
  expect(await (await post("/v1/responses/input_tokens", { input: "1234" })).json()).toEqual({ input_tokens: 1 });
  const contents = [{ parts: [{ text: "1234" }] }];
  expect(await (await post("/v1beta/models/m:countTokens", { contents })).json()).toEqual({ totalTokens: 1 });
  expect(await (await fetch(`${url}/v1/models`)).json()).toMatchObject({ data: [{ id: "scripted" }] });
  expect((await post("/v1/files", {})).status).toBe(404);
  expect((await post("/v1/messages", [])).status).toBe(400);
  expect(requests).toEqual([]);
});

test("close drops a call that would never end, and a taken port is refused", async () => {
  const { ask, close, requests, url } = await start({ delayMs: Number.POSITIVE_INFINITY });
  await expect(startScriptedModel("", { port: Number(new URL(url).port) })).rejects.toThrow("EADDRINUSE");
  const dropped = expect(ask("/messages")).rejects.toThrow("fetch failed");
  await vi.waitFor(() => expect(requests).toHaveLength(1), 30_000);
  await close();
  await dropped;
});
