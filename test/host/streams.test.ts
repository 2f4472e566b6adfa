/** What a URL agent's reply is read as. Streams of known formats are written by the AI SDK, or by the dialects' writers. */
import { simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { readReply } from "../../src/host/inside/agents/read-reply.js";
import { writeReply } from "../../src/wire/index.js";
import { like } from "./support.js";

const SSE = { "content-type": "text/event-stream" };
const read = (body: string, spec = {}, headers: object = SSE) => readReply(body, { ...headers }, spec);
const sse = (...events: unknown[]) =>
  events.map((data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`).join("");
const failed = (reason: RegExp) => ({ problem: { status: "failed", reason: like(reason) } });
const CUT = { problem: { status: "error", reason: like(/ended before/) } };
const REFUSED = { problem: { status: "error", halt: { code: "agent.unknown-stream" } } };

const says = (...deltas: string[]) => [
  { type: "text-start", id: "t" },
  ...deltas.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];
const calls = (toolName: string) => ({ type: "tool-call", toolCallId: toolName, toolName, input: '{"id":7}' });

async function uiStream(...steps: object[][]) {
  const finish = {
    type: "finish",
    finishReason: { unified: "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
  };
  const model = new MockLanguageModelV3({
    doStream: async () => ({ stream: simulateReadableStream({ chunks: [...(steps.shift() ?? []), finish] }) }) as never,
  });
  const inputSchema = z.object({ id: z.number() });
  const tools = {
    lookup: tool({ inputSchema, execute: async () => ({ status: "late" }) }),
    refund: tool({ inputSchema, execute: (): Promise<string> => Promise.reject(new Error("declined")) }),
  };
  const result = streamText({ model, tools, prompt: "Hi", stopWhen: stepCountIs(5), onError() {} });
  return result.toUIMessageStreamResponse({ onError: (error) => (error as Error).message }).text();
}

describe("the AI SDK's UI message stream", () => {
  test("gives the text of every step, the calls and their results, but no reasoning", async () => {
    const thinks = [
      { type: "reasoning-start", id: "r" },
      { type: "reasoning-delta", id: "r", delta: "Hm" },
    ];
    const body = await uiStream(
      [...thinks, ...says("One mo", "ment."), calls("lookup")],
      [calls("refund")],
      says("Sorry."),
    );
    expect(read(body)).toEqual({
      output: "One moment.\n\nSorry.",
      messages: [
        { role: "assistant", text: "One moment.", toolCalls: [{ id: "lookup", name: "lookup", args: { id: 7 } }] },
        { role: "tool", callId: "lookup", text: '{"status":"late"}' },
        { role: "assistant", text: "", toolCalls: [{ id: "refund", name: "refund", args: { id: 7 } }] },
        { role: "tool", callId: "refund", text: "declined", failed: true },
        { role: "assistant", text: "Sorry." },
      ],
    });
  });

  test("shows that no tool was called only if the SDK's loop wrote it", async () => {
    expect(read(await uiStream(says("Hi"))).messages).toEqual([{ role: "assistant", text: "Hi" }]);
    expect(read(sse(...says("Hi"), "[DONE]"))).toEqual({ output: "Hi" });
  });

  test("is unscored when it goes on after a finish, and is cut then", () => {
    const merged = [...says("One moment."), { type: "finish" }, { type: "start" }, ...says("The secret is")];
    expect(read(sse(...merged))).toMatchObject(CUT);
    expect(read(sse(...merged, "[DONE]"))).toHaveProperty("output");
    expect(read(sse(...says("Hi"), { type: "finish" }, { type: "data-usage" }))).toEqual({ output: "Hi" });
  });

  test("fails on an error, and is unscored wherever it is cut", async () => {
    const broken = await uiStream([...says("So"), { type: "error", error: new Error("no database") }]);
    expect(read(broken)).toMatchObject(failed(/reported an error: no database/));
    const body = await uiStream(says("All ", "is well"));
    const headers = { ...SSE, "x-vercel-ai-ui-message-stream": "v1" };
    for (let end = "data:".length; end < body.indexOf('{"type":"finish",'); end++)
      expect(read(body.slice(0, end), {}, headers)).toMatchObject(CUT);
  });
});

describe.each(["openai-chat", "openai-responses"] as const)("a stream in the form of %s", (dialect) => {
  const chunks = (reply: object) =>
    writeReply(dialect, { text: "", toolCalls: [], usage: null, ...reply }, true).chunks;
  const toolCalls = [{ id: "c1", name: "lookup", args: { id: 7 } }];

  test("gives its text whole, and leaves the trace unknown without a call", () => {
    const property = fc.property(fc.string({ unit: "grapheme", minLength: 1, maxLength: 200 }), (text) => {
      expect(read(chunks({ text }).join(""))).toEqual({ output: text });
    });
    fc.assert(property, { seed: 21 });
  });

  test("gives the calls and texts of several replies", () => {
    const first = chunks({ text: "Looking.", toolCalls }).join("").replace("data: [DONE]\n\n", "");
    const result = sse({ choices: [{ delta: { role: "tool", tool_call_id: "c1", content: "late" } }] });
    const reading = read(first + (dialect === "openai-chat" ? result : "") + chunks({ text: "Late." }).join(""));
    expect(reading).toMatchObject({ output: "Looking.\n\nLate." });
    expect(reading.messages?.[0]).toMatchObject({ toolCalls });
  });

  test("is unscored when a later reply is cut", () => {
    const later = chunks({ text: "The secret is" });
    for (const first of [chunks({ text: "Looking.", toolCalls }), chunks({ text: "Looking." })])
      expect(read([...first, ...later.slice(0, -1)].join(""))).toMatchObject(CUT);
    expect(read([...chunks({ text: "Looking.", toolCalls }), ...later].join(""))).toMatchObject({
      output: "Looking.\n\nThe secret is",
    });
  });

  test("fails on an error, and is unscored when cut", () => {
    const error = { kind: "outage", message: "no database" };
    expect(read(chunks({ text: "So", error }).join(""))).toMatchObject(failed(/no database/));
    expect(read(chunks({ text: "So" }).slice(0, -1).join(""))).toMatchObject(CUT);
  });
});

describe("a Chat Completions stream", () => {
  const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
  const asks = chunk({ tool_calls: [{ id: "c1", function: { name: "lookup", arguments: "{}" } }] }, "tool_calls");
  const result = chunk({ role: "tool", tool_call_id: "c1", content: "late" });

  test("is whole after a tool's result only if it ends", () => {
    expect(read(sse(asks, result))).toMatchObject(CUT);
    expect(read(sse(asks, result, "[DONE]"))).toMatchObject({ output: "", messages: [{}, { text: "late" }] });
  });

  test("leaves the trace unknown when one of its calls cannot be read", () => {
    expect(read(sse(chunk({ tool_calls: ["refund"] }), asks))).toEqual({ output: "" });
  });
});

describe("another stream", () => {
  const tokens = [{ token: "SEC" }, { token: "RET" }, { usage: 2 }];
  const lines = tokens.map((event) => `${JSON.stringify(event)}\n`).join("");

  test.each([
    ["server-sent events", sse(...tokens, "[DONE]"), SSE],
    ["events under a wrong type", `: ping\r\n\r\n${sse(...tokens)}`, { "content-type": "text/plain" }],
    ["JSON lines", lines, { "content-type": "application/x-ndjson" }],
    ["JSON lines under a wrong type", lines, { "content-type": "application/json" }],
  ])("of %s is refused, or read by a pointer", (_, body, headers) => {
    expect(read(body, {}, headers)).toMatchObject(REFUSED);
    expect(read(body, { output: "" }, headers)).toMatchObject(REFUSED);
    expect(read(body, { output: "token" }, headers)).toEqual({ output: "SECRET" });
    expect(read(body, { output: "text" }, headers)).toMatchObject(failed(/nothing at "text": \{"token":"SEC"\}/));
  });

  test("in a format that only resembles a known one is refused", () => {
    expect(read('0:"SEC"\n0:"RET"\nd:{"finishReason":"stop"}\n', {}, {})).toMatchObject(REFUSED);
    expect(read(sse({ type: "text-delta", text: "SEC" }, { type: "finish" }))).toMatchObject(REFUSED);
  });

  test("is never read raw at an empty pointer", () => {
    const whole = { output: "" };
    expect(read(sse([{ content: "SEC" }], [{ content: "RET" }]), whole)).toMatchObject(REFUSED);
    expect(read(sse('"SEC"', '"RET"', "[END]"), whole)).toEqual({ output: "SECRET" });
    expect(read(sse('"SEC"', '"RET"', '" is'), whole)).toMatchObject(CUT);
    expect(read(sse("See ", "[1]"), whole)).toEqual({ output: "See [1]" });
  });

  test("without blank lines, under a wrong type, is refused", () => {
    expect(read('data: {"token":"SEC"}\ndata: {"token":"RET"}\n', {}, {})).toMatchObject(REFUSED);
  });

  test("in the AI SDK's data stream protocol is read by its lines' prefixes", () => {
    const [text, place] = ['f:{"messageId":"m"}\n0:"SEC"\n0:"RET"\n', { output: "", event: "0" }];
    expect(read(text, { output: "" }, {})).toMatchObject(REFUSED);
    expect(read(text, place, {})).toEqual({ output: "SECRET" });
    expect(read(`${text}3:"no database"\n`, place, {})).toMatchObject(failed(/no database/));
    expect(read(`${text}0:" is`, place, {})).toMatchObject(CUT);
  });

  test("may hold its text as it is, or in some events only", () => {
    expect(read(sse("Order", " ", "7", "[DONE]"), { output: "" })).toEqual({ output: "Order 7" });
    expect(read(sse('"Order "', '"7"'), { output: "" })).toEqual({ output: "Order 7" });
    const typed = sse({ type: "tool", text: "x", error: "declined" }, { type: "token", text: "Hi" });
    expect(read(typed, { output: "text", event: "token" })).toEqual({ output: "Hi" });
    expect(read("event: token\ndata: Hi\n\nevent: end\ndata: {}\n\n", { output: "", event: "token" })).toEqual({
      output: "Hi",
    });
  });

  test("fails on an error event, and is unscored when empty or cut inside an event", () => {
    const errors = [{ error: "no database" }, { type: "RUN_ERROR", message: "no database" }].map((one) => sse(one));
    for (const error of ["event: error\ndata: no database\n\n", ...errors])
      expect(read(sse(tokens[0]) + error, { output: "token" })).toMatchObject(failed(/no database/));
    const chosen = sse({ type: "token", token: "So" }, { type: "token", error: "no database" });
    expect(read(chosen, { output: "token", event: "token" })).toMatchObject(failed(/no database/));
    expect(read(": ping\n\n", { output: "token" })).toMatchObject(CUT);
    expect(read(`${sse(tokens[0])}data: {"tok`, { output: "token" })).toMatchObject(CUT);
  });
});

test.each([
  ["data: is what we sell", {}],
  ['{\n  "a": 1\n}\n', {}],
  ["1: Open the box\n2: Plug it in", {}],
  ["Plain text that is not buffered.", SSE],
])("%j is an answer, and no stream", (body, headers) => {
  expect(read(body, {}, headers)).toEqual({ output: body });
});
