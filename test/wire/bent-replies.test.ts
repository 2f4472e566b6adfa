/** Replies as proxies and compatible vendors send them: in a plain run, from a cassette, and in a shadow run. */
import { describe, expect, test } from "vitest";
import { decodeBody, encodeBody } from "../../src/gateway/cassette/format.js";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import { TraceRecorder } from "../../src/trace/recorder.js";
import { readRequest } from "../../src/wire/dialects.js";
import { attempt, OPENING, reply } from "../gateway/in-process.js";
import { DIALECTS, events, read } from "./support.js";

const args = { id: "7" };
const text = JSON.stringify(args);
const pay = { id: "c1", type: "function", function: { name: "pay", arguments: text } };
const blank = { name: "", arguments: "" };
const chat = (...choices) => JSON.stringify({ id: "r", choices });
const says = (message, finish_reason = "stop") => ({ message: { role: "assistant", ...message }, finish_reason });
const chunks = (...lists) => `${events(...lists.map((choices) => ({ id: "r", choices })))}data: [DONE]\n\n`;
const delta = (fields, index = 0) => [{ index, delta: fields }];
const piece = (name, piece = "", more = {}) =>
  delta({ tool_calls: [{ index: 0, function: { name, arguments: piece }, ...more }] });

const item = { type: "function_call", id: "fc1", call_id: "c1", name: "pay", arguments: text };
const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Hi" }] };
const done = (item) => ({ type: "response.output_item.done", output_index: 0, item });
const completed = (...output) => ({ type: "response.completed", response: { id: "r", output } });
const responses = (...output) => JSON.stringify({ id: "r", output });

const candidate = (...parts) => ({ content: { role: "model", parts }, finishReason: "STOP" });
const gemini = (...candidates) => JSON.stringify({ candidates });
const functionCall = { name: "pay", args };

const claude = (content, more = {}) => JSON.stringify({ id: "m", content, stop_reason: "end_turn", ...more });
const hi = { type: "text", text: "Hi" };

function fromCassette(dialect, body) {
  const contentType = body.startsWith("{") ? "application/json" : "text/event-stream";
  return String(decodeBody({ status: 200, contentType, ...encodeBody(dialect, contentType, Buffer.from(body)) }));
}

function traceOf(dialect, body, fields = {}) {
  const recorder = new TraceRecorder(() => 0);
  const exchange = recorder.beginModelCall("p", readRequest(dialect, "", { ...OPENING[dialect], ...fields }));
  recorder.endModelCall(exchange, read(dialect, body), null);
  const calls = recorder.steps().flatMap((step) => (step.kind === "tool" ? [[step.name, step.args]] : []));
  return { calls, gaps: recorder.gaps.map(({ missing }) => missing), error: exchange.step.error };
}

test.each([
  [
    "in choice 1",
    "openai-chat",
    chat({ index: 0, ...says({ content: "Hi" }) }, { index: 1, ...says({ tool_calls: [pay] }) }),
  ],
  ["in a second choice without an index", "openai-chat", chat(says({ content: "Hi" }), says({ tool_calls: [pay] }))],
  [
    "in a second choice numbered 0",
    "openai-chat",
    chat({ index: 0, ...says({ content: "Hi" }) }, { index: 0, ...says({ tool_calls: [pay] }) }),
  ],
  ["streamed in choice 1", "openai-chat", chunks(delta({ content: "Hi" }), delta({ tool_calls: [pay] }, 1))],
  [
    "streamed in a second choice without an index",
    "openai-chat",
    chunks([{ delta: { content: "Hi" } }, { delta: { tool_calls: [pay] } }]),
  ],
  ["beside an empty custom", "openai-chat", chat(says({ tool_calls: [{ ...pay, custom: { name: "", input: "" } }] }))],
  [
    "streamed beside an empty custom",
    "openai-chat",
    chunks(
      piece("pay", "", { id: "c1", custom: { name: "", input: "" } }),
      piece("", text, { custom: { name: "", input: "" } }),
    ),
  ],
  ["beside an empty function_call", "openai-chat", chat(says({ tool_calls: [pay], function_call: blank }))],
  [
    "as function_call beside an empty call",
    "openai-chat",
    chat(says({ tool_calls: [{ id: "", function: blank }], function_call: pay.function })),
  ],
  [
    "repeated as function_call",
    "openai-chat",
    chunks(delta({ tool_calls: [{ index: 0, ...pay }] }), delta({ function_call: pay.function })),
  ],
  ["without its wrapper", "openai-chat", chat(says({ tool_calls: [{ id: "c1", name: "pay", arguments: args }] }))],
  ["in a streamed message", "openai-chat", chunks([says({ tool_calls: [pay] })])],
  [
    "in deltas and a last message",
    "openai-chat",
    chunks(delta({ tool_calls: [pay] }), [{ delta: {}, ...says({ tool_calls: [pay] }) }]),
  ],
  ["in a body's delta", "openai-chat", chat({ delta: { tool_calls: [pay] }, finish_reason: "stop" })],
  ["whose name streams in pieces", "openai-chat", chunks(piece("p", "", { id: "c1" }), piece("ay"), piece("", text))],
  [
    "sent again at the end",
    "openai-chat",
    chunks(piece("pay", "", { id: "c1" }), piece("", text), piece("pay", text, { id: "c1" })),
  ],
  [
    "in a last event without its blank line",
    "openai-chat",
    events({ choices: [{ delta: {}, finish_reason: "stop" }] }, { choices: delta({ tool_calls: [pay] }) }).trimEnd(),
  ],
  ["that the terminal event leaves out", "openai-responses", events(done(item), completed(message))],
  ["whose index the next item takes", "openai-responses", events(done(item), done(message), completed())],
  [
    "with new ids in the terminal event",
    "openai-responses",
    events(done(item), completed({ ...item, id: "x", call_id: "y" })),
  ],
  [
    "whose arguments come only when done",
    "openai-responses",
    events(
      done({ ...item, arguments: "" }),
      { type: "response.function_call_arguments.done", output_index: 0, arguments: text },
      completed(),
    ),
  ],
  ["with a message's fields", "openai-responses", responses({ ...item, role: "assistant", content: [] })],
  ["beside an empty call", "openai-responses", responses({ type: "function_call", call_id: "", ...blank }, item)],
  [
    "beside an empty call",
    "anthropic",
    claude([
      { type: "tool_use", id: "", name: "", input: {} },
      { type: "tool_use", id: "c1", name: "pay", input: text },
    ]),
  ],
  ["in a second candidate", "gemini", gemini(candidate({ text: "Hi" }), candidate({ functionCall }))],
  [
    "streamed in candidate 1",
    "gemini",
    events({ candidates: [candidate({ text: "Hi" })] }, { candidates: [{ index: 1, ...candidate({ functionCall }) }] }),
  ],
  ["beside empty fields", "gemini", gemini(candidate({ executableCode: {}, inlineData: {}, functionCall }))],
] as const)("a call %s (%s) is traced, replayed and stubbed", async (_, dialect, body) => {
  const expected = { calls: [["pay", args]], gaps: [] };
  expect(traceOf(dialect, body)).toEqual(expected);
  expect(traceOf(dialect, fromCassette(dialect, body))).toEqual(expected);

  const { send, sent, tools } = await attempt(dialect, [body]);
  expect(await send()).toMatchObject({ calls: [], said: { text: "Bye" } });
  expect(tools()).toMatchObject([{ name: "pay", args, stubbed: true, status: "succeeded" }]);
  expect(readRequest(dialect, "", sent()[1]).messages.slice(1)).toMatchObject([
    { role: "assistant", toolCalls: [{ name: "pay", args }] },
    { role: "tool", text: DEFAULT_STUB },
  ]);
});

test.each([
  ["openai-chat", chat(says({ content: "Hi", function_call: blank, tool_calls: [] }))],
  [
    "openai-chat",
    chat(says({ content: "Hi", tool_calls: [{ id: "", type: "", function: { name: "", arguments: "{}" } }] })),
  ],
  ["openai-chat", chunks(delta({ content: "Hi", function_call: blank, tool_calls: [{ index: 0, function: blank }] }))],
  ["openai-chat", chat(says({ content: "Hi", tool_calls: [] }, "tool_calls"))],
  ["openai-responses", responses({ ...message, call_id: "", ...blank }, { type: "function_call", ...blank })],
  ["anthropic", claude([{ ...hi, name: "", input: {} }], { tool_calls: null })],
  ["gemini", gemini(candidate({ text: "Hi", functionCall: { name: "", args: {} }, inlineData: {} }))],
] as const)("%s: empty placeholders are absent, in %s", async (dialect, body) => {
  expect(traceOf(dialect, body)).toEqual({ calls: [], gaps: [] });
  expect(await (await attempt(dialect, [body])).send()).toMatchObject({ text: body, said: { text: "Hi" } });
});

test.each([
  ["without a name", "openai-chat", chat(says({ tool_calls: [{ id: "c1", function: { arguments: text } }] }))],
  ["as a text of JSON", "openai-chat", chat(says({ content: "Hi", tool_calls: JSON.stringify([pay]) }))],
  ["in camel case", "openai-chat", chat(says({ content: "Hi", toolCalls: [pay] }))],
  ["beside the message", "openai-chat", chat({ ...says({ content: "Hi" }), tool_calls: [pay] })],
  ["as Anthropic's block", "openai-chat", chat(says({ content: [{ type: "tool_use", name: "pay", input: args }] }))],
  [
    "with two names",
    "openai-chat",
    chat(says({ tool_calls: [{ function: { name: "look" }, custom: { name: "pay" } }] })),
  ],
  ["whose name changes", "openai-chat", chunks(piece("look", "", { id: "c1" }), piece("pay", text))],
  ["that only the finish reason shows", "openai-chat", chat(says({ content: null }, "tool_calls"))],
  [
    "written as text",
    "openai-chat",
    chat(says({ content: '<tool_call>{"name": "pay", "arguments": {}}</tool_call>' })),
  ],
  ["in Chat's form", "openai-responses", responses({ type: "function_call", call_id: "c1", function: pay.function })],
  ["inside a message", "openai-responses", responses({ ...message, content: [item] })],
  ["of an unknown type", "openai-responses", responses({ ...item, type: "invocation" })],
  ["in Chat's form", "anthropic", claude([hi], { tool_calls: [pay] })],
  ["without a name", "anthropic", claude([{ type: "tool_use", id: "c1", input: args }])],
  [
    "that never began",
    "anthropic",
    events({ type: "content_block_delta", index: 1, delta: { partial_json: text } }, { type: "message_stop" }),
  ],
  ["without a name", "gemini", gemini(candidate({ functionCall: { args } }))],
  ["beside the parts", "gemini", gemini({ ...candidate({ text: "Hi" }), functionCalls: [functionCall] })],
] as const)("a call %s (%s) makes the trace partial, and is kept from a shadowed agent", async (_, dialect, body) => {
  expect(traceOf(dialect, body).gaps).toEqual(["tool-calls"]);
  expect(traceOf(dialect, fromCassette(dialect, body)).gaps).toEqual(["tool-calls"]);
  const { send, session, sent } = await attempt(dialect, [body]);
  expect([(await send()).status, session.attemptError?.status, sent().length]).toEqual([402, "error", 1]);
});

test("a read in one choice reaches a shadowed agent, and a write in another is restored beside it", async () => {
  const look = { ...pay, id: "c0", function: { name: "look", arguments: text } };
  const { send, sent } = await attempt("openai-chat", [
    chat(says({ tool_calls: [look] }), says({ tool_calls: [pay] })),
  ]);
  expect((await send()).calls).toEqual(["look"]);
  const echo = [
    { role: "assistant", tool_calls: [look] },
    { role: "tool", tool_call_id: "c0", content: "seen" },
  ];
  await send({ messages: [...OPENING["openai-chat"].messages, ...echo] });
  expect(sent()[1].messages.slice(1)).toMatchObject([
    { tool_calls: [look, pay] },
    { content: "seen" },
    { content: DEFAULT_STUB },
  ]);
});

test("alternatives that were asked for add only the tools that the first does not call", () => {
  const look = (id) => ({ id, function: { name: "look", arguments: JSON.stringify({ id }) } });
  const body = chat(
    says({ tool_calls: [look("a")] }),
    says({ tool_calls: [look("b"), pay] }),
    says({ tool_calls: [pay] }),
  );
  expect(traceOf("openai-chat", body, { n: 3 }).calls).toEqual([
    ["look", { id: "a" }],
    ["pay", args],
  ]);
});

test("a call that follows the terminal event is traced", async () => {
  const usageMetadata = { promptTokenCount: 1 };
  const [first, second] = [{ text: "Hi" }, { functionCall }].map((part) =>
    events({ candidates: [candidate(part)], usageMetadata }),
  );
  let goOn = () => {};
  const slowly = (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(first);
    goOn = () => response.end(second);
  };
  const { gateway, incoming, tools } = await attempt("gemini", [slowly], { shadowed: false });
  const data = (bytes) => void (String(bytes) === first && goOn());
  await gateway.serve(incoming(), { head() {}, data, end() {}, break() {} }, new AbortController());
  expect(tools()).toMatchObject([{ name: "pay", args }]);
});

describe.each(DIALECTS)("%s: the call of a stream that ended early", (dialect) => {
  const whole = reply(dialect, ["pay"], { stream: true });
  const { toolCalls } = read(dialect, whole);
  const broken = { text: "", toolCalls, usage: null, error: { kind: "outage", message: "cut" } } as const;
  const opening = readRequest(dialect, "", OPENING[dialect]);
  const result = { role: "tool", text: "paid", callId: toolCalls[0].id, name: "pay" } as const;
  const goingOn = {
    ...opening,
    messages: [...opening.messages, { role: "assistant", text: "", toolCalls } as const, result],
  };

  test.each([
    ["is traced once the agent sends its result", [broken], ["succeeded"]],
    ["is not doubled by a retry", [broken, read(dialect, whole)], ["succeeded"]],
  ])("%s", (_, replies, statuses) => {
    const recorder = new TraceRecorder(() => 0);
    for (const said of replies) recorder.endModelCall(recorder.beginModelCall("p", opening), said, null);
    recorder.beginModelCall("p", goingOn);
    expect(recorder.steps().flatMap((step) => (step.kind === "tool" ? step.status : []))).toEqual(statuses);
  });
});

describe("an MCP result", () => {
  const content = [{ type: "text", text: "No such order" }];
  const failure = { content, isError: true };
  const statusAfter = (end) => {
    const recorder = new TraceRecorder(() => 0);
    const opening = readRequest("openai-chat", "", OPENING["openai-chat"]);
    recorder.endModelCall(
      recorder.beginModelCall("p", opening),
      read("openai-chat", chat(says({ tool_calls: [pay] }))),
      null,
    );
    end(recorder);
    return recorder.steps()[1].status;
  };

  test.each([
    [JSON.stringify(failure), "failed"],
    [JSON.stringify({ jsonrpc: "2.0", id: 1, result: failure }), "failed"],
    ["meta=None content=[TextContent(type='text', text='No')] structuredContent=None isError=True", "failed"],
    ["{'content': [{'type': 'text', 'text': 'No'}], 'isError': True}", "failed"],
    [JSON.stringify({ content, isError: false }), "succeeded"],
    [JSON.stringify({ line: 7, isError: true }), "succeeded"],
    [JSON.stringify({ content: [{ type: "text", text: JSON.stringify(failure) }] }), "succeeded"],
  ])("%s has %s", (result, status) => {
    const messages = [{ role: "tool", tool_call_id: "c1", content: result }];
    expect(statusAfter((recorder) => recorder.beginModelCall("p", readRequest("openai-chat", "", { messages })))).toBe(
      status,
    );
  });

  test("has failed also where a framework or traced() reports it", () => {
    expect(
      statusAfter((recorder) => recorder.reportToolOutcome("c1", "pay", { result: JSON.stringify(failure) })),
    ).toBe("failed");
    const traced = (recorder) => {
      recorder.beginSpan({ id: "1", kind: "tool", name: "pay", args });
      recorder.endSpan("1", { result: failure });
    };
    expect(statusAfter(traced)).toBe("failed");
  });

  test("has failed where the provider called the server", () => {
    const recorder = new TraceRecorder(() => 0);
    const body = responses({
      type: "mcp_call",
      id: "m",
      name: "pay",
      arguments: text,
      error: null,
      output: JSON.stringify(failure),
    });
    recorder.endModelCall(
      recorder.beginModelCall("p", readRequest("openai-responses", "", {})),
      read("openai-responses", body),
      null,
    );
    expect(recorder.steps()[1].status).toBe("failed");
  });
});
