/** What only several calls together show, and bodies that come in unusual forms. */
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { outline } from "../trace/support.js";
import { DIALECTS } from "../wire/support.js";
import { attempt, reply } from "./in-process.js";

const plain = { shadowed: false, prices: { m: { input: 1, output: 0 } } };
const user = (content: unknown) => ({ role: "user", content });
const queued = { id: "resp_1", status: "queued", output: [] };

test("a reply in the background is traced and charged once, when it is fetched", async () => {
  const output = [{ type: "function_call", call_id: "1", name: "pay", arguments: "{}" }];
  const done = { id: "resp_1", status: "completed", output, usage: { input_tokens: 1e6, output_tokens: 0 } };
  const busy = (response) => response.writeHead(503).end();
  const { send, session } = await attempt("openai-responses", [queued, queued, busy, done, done], plain);
  await send({ background: true });
  for (let polls = 0; polls < 4; polls++) await send({}, { method: "GET", path: "/v1/responses/resp_1" });
  const { trace, usd, attemptError } = await session.observe(false, true);
  expect([usd, attemptError]).toEqual([1, undefined]);
  expect(trace.steps.filter(({ inputTokens }) => inputTokens)).toMatchObject([{ kind: "model", finish: "tool-calls" }]);
  expect(trace.steps.filter(({ kind }) => kind === "tool")).toMatchObject([{ name: "pay" }]);
});

test("one that is never fetched has no known cost", async () => {
  const { send, steps } = await attempt("openai-responses", [queued], plain);
  await send({ background: true });
  expect(await steps()).toMatchObject([{ usd: null, error: expect.stringContaining("never fetched") }]);
});

test("a hosted call ends with its result, though that comes a reply later", async () => {
  const asked = [{ type: "mcp_tool_use", id: "a", name: "send", input: {} }];
  const ended = [{ type: "mcp_tool_result", tool_use_id: "a", is_error: true, content: "Bounced" }];
  const { send, tools } = await attempt("anthropic", [{ content: asked }, { content: ended }], plain);
  await send();
  expect(tools()).toMatchObject([{ status: "requested" }]);
  await send({ messages: [user("Hi"), { role: "assistant", content: asked }] });
  expect(tools()).toMatchObject([{ status: "failed", result: "Bounced" }]);
});

test("an approved MCP call is one step, and so is a program that waits for a tool", async () => {
  const mcp = { name: "send", arguments: "{}" };
  const first = [
    { type: "mcp_approval_request", id: "a", ...mcp },
    { type: "program", call_id: "p", code: "go()" },
  ];
  const second = [
    { type: "mcp_call", id: "b", approval_request_id: "a", output: "Sent", ...mcp },
    { type: "program_output", call_id: "p", result: "Gone" },
  ];
  const { send, tools } = await attempt("openai-responses", [{ id: "r", output: first }, { output: second }], plain);
  await send();
  const input = [{ type: "mcp_approval_response", approval_request_id: "a", approve: true }];
  await send({ previous_response_id: "r", input });
  expect(tools()).toMatchObject([
    { name: "send", status: "succeeded", result: "Sent" },
    { name: "program", args: { code: "go()" }, status: "succeeded", result: "Gone" },
  ]);
});

test("the result of a tool that runs on goes to its own call", async () => {
  const turn = (name: string) => ({ role: "assistant", content: [{ type: "tool_use", id: name, name, input: {} }] });
  const result = (tool_use_id: string, status: string) => ({
    type: "tool_result",
    tool_use_id,
    status,
    content: status,
  });
  const { send, tools } = await attempt("anthropic", [turn("pay"), turn("wait")], plain);
  const messages = [user("Hi"), turn("pay"), user([result("pay", "running")])];
  await send();
  await send({ messages });
  expect(tools()[0].status).toBe("requested");
  await send({ messages: [...messages, turn("wait"), user([result("pay", "failed"), result("wait", "completed")])] });
  expect(tools().map(({ name, status }) => `${name} ${status}`)).toEqual(["pay failed", "wait succeeded"]);
});

test("a client that hangs up at the finish reason has had its reply", async () => {
  const [body] = reply("openai-chat", ["pay"], { stream: true }).split("data: [DONE]");
  const { gateway, session, steps, incoming } = await attempt(
    "openai-chat",
    [(response) => response.write(body)],
    plain,
  );
  const control = new AbortController();
  const data = (piece) => void (String(piece).includes('"finish_reason":"tool_calls"') && control.abort());
  await gateway.serve(incoming({ stream: true }), { head() {}, data, end() {}, break() {} }, control);
  expect([outline({ steps: await steps() }), session.attemptError]).toEqual(["model pay:requested", undefined]);
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a request and a reply in %s are read", async (encoding, encode) => {
  const headers = { "content-encoding": encoding };
  const answer = (response) => response.writeHead(200, headers).end(encode(reply("anthropic", ["pay"])));
  const { send, sent, tools } = await attempt("anthropic", [answer]);
  expect((await send({}, { headers, encode })).said.text).toBe("Bye");
  expect([sent()[0].model, tools()[0].stubbed]).toEqual(["m", true]);
  expect((await send({}, { headers })).status).toBe(502);
});

test("Claude on Vertex AI is read, and its token counts are not", async () => {
  const { send, steps } = await attempt("anthropic", [reply("anthropic", ["pay"]), {}], plain);
  const models = "/v1/projects/p/locations/global/publishers/anthropic/models";
  await send({ model: undefined }, { path: `${models}/claude-haiku-4-5@20251001:streamRawPredict` });
  await send({}, { path: `${models}/count-tokens:rawPredict` });
  expect(await steps()).toMatchObject([
    { requestedModel: "claude-haiku-4-5@20251001" },
    { name: "pay" },
    { kind: "request", usd: 0 },
  ]);
});

test.each(DIALECTS)("%s: arguments nested 100,000 deep leave a trace that can be written", async (dialect) => {
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  const body = reply(dialect, [{ name: "look", args: { id: 424_242 } }]).replace("424242", deep);
  const { send, steps } = await attempt(dialect, [body], plain);
  expect((await send()).status).toBe(200);
  expect(JSON.stringify(await steps())).toContain('"name":"look"');
});
