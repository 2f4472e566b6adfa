/** Which requests count as model calls, and what each mode does about one that the trace cannot show. */
import { expect, test } from "vitest";
import { Budget } from "../../src/gateway/budget.js";
import { isModelRequest, meteredRequests, openRules } from "../../src/wire/model-requests.js";
import { attempt } from "../gateway/in-process.js";

const CHAT = '{"model": "m", "messages": []}';
const SOCKET = { upgrade: "websocket" };

test.each([
  ["POST /openai/deployments/d/chat/completions?api-version=1", true],
  ["POST /v1/messages/batches", true, { "anthropic-version": "1" }],
  ["POST /v1beta/models/m%3AstreamGenerateContent?alt=sse", true],
  ["POST /v1beta/interactions", true],
  ["POST /v1/threads/thread_1/runs/run_1/submit_tool_outputs", true],
  ["POST /v1/batches", true, {}, '{"input_file_id": "f"}'],
  ["POST /model/arn%3Aaws%3Abedrock%2Fclaude/converse-stream", true],
  ["POST /agents/A/agentAliases/B/sessions/s-1/text", true],
  ["POST /agents/s-1", true, {}, '{"foundationModel": "m"}'],
  ["POST /flows/F/aliases/A", true, {}, '{"inputs": [{"nodeName": "FlowInputNode"}]}'],
  ["POST /agents/7", false, {}, '{"name": "Ann"}'],
  ["POST /v3/ai/language-model", true],
  ["POST /api/chat/", true, {}, CHAT],
  ["GET /v1/realtime?model=m", true, SOCKET],
  ["GET /ws/google.ai.GenerativeService.BidiGenerateContent?key=k", true, SOCKET],
  ["POST /api/chat", false, {}, '{"messages": []}'],
  ["POST /v1/messages", false, {}, '{"to": "1", "model": "iPhone"}'],
  ["POST /crm/v1/interactions", false, {}, '{"input": "called"}'],
  ["POST /v1/batches", false, {}, '{"parcels": []}'],
  ["POST /model/amazon.titan-embed-text-v2/invoke", false],
  ["POST /v1/embeddings", false, {}, '{"model": "m", "input": "a"}'],
  ["GET /v1/realtime?project=p", false, SOCKET],
  ["GET /v1/responses", false],
])("%s is a model call: %s", (request, expected, headers = {}, body = "") => {
  const [method, path] = request.split(" ");
  expect(isModelRequest(method, `https://host.test${path}`, headers, body)).toBe(expected);
});

test.each([
  ["https://llm.test/v1/embeddings", 1],
  ["https://llm.test/v1/traces/ingest", 0],
  ["https://llm-test/v1/embeddings", 0],
])("a provider's paid endpoint: %s", (address, count) => {
  expect(openRules([meteredRequests(["https://llm.test/v1"])], "POST", address)).toHaveLength(count);
});

const bypass = { address: "https://host.test/v1/responses", hasPlaceholderKey: false, isHarness: false };

test.each([
  ["a plain run", { shadowed: false }, undefined],
  ["a shadow run", {}, "shadow.unobserved"],
  ["a budget", { shadowed: false, budget: new Budget(5) }, "budget.unobserved"],
  ["chaos", { shadowed: false, chaos: { rate: 0, seed: 1, failures: ["timeout"] } }, "chaos.unobserved"],
])("a call around the gateway, under %s", async (_, mode, code) => {
  const { gateway, session, send } = await attempt("openai-chat", [], mode);
  await send();
  expect(gateway.admitBypass(session, bypass) === undefined).toBe(code === undefined);
  const { trace, usd, attemptError } = await session.observe(false, true);
  expect([trace.gaps[0].missing, usd, attemptError?.halt.code]).toEqual(["model-calls", null, code]);
});

test("after a shadowed agent's answer, only the suite's own code may call around the gateway", async () => {
  const { gateway, session } = await attempt("openai-chat", []);
  await session.observe(false, true);
  expect(gateway.admitBypass(session, { ...bypass, isHarness: true })).toBeUndefined();
  expect(gateway.admitBypass(session, bypass)).toContain("bypassed the gateway");
});

test.each([
  ["/model/meta.llama3/invoke", { tools: undefined }],
  ["/v1/threads/t_1/runs", { tools: undefined, assistant_id: "asst_1" }],
  ["/api/chat", { tools: undefined }],
  ["/v9/unheard-of", {}],
])("an unread model API at %s makes the trace partial, and nothing lets it into a shadow run", async (path, fields) => {
  const plain = await attempt("openai-chat", [], { shadowed: false });
  expect((await plain.send(fields, { path })).status).toBe(200);
  expect((await plain.session.observe(false, true)).trace.gaps[0].reason).toContain(`POST ${path}`);

  for (const mode of [{ access: { allowWrites: [`POST ${path}`] } }, { shadowed: false, budget: new Budget(5) }]) {
    const { send, sent, session } = await attempt("openai-chat", [], mode);
    await send(fields, { path });
    expect(sent()).toEqual([]);
    expect(session.attemptError.halt.code).toMatch(/\.unobserved$/);
    expect(JSON.stringify(session.attemptError)).not.toContain("allowWrites");
  }
});

test.each(["/v1/messages/count_tokens", "/v1beta/cachedContents"])(
  "%s takes tools, and is no model call",
  async (path) => {
    const { send, session } = await attempt("openai-chat", [], { shadowed: false });
    await send({}, { path });
    expect(session.recorder.gaps).toEqual([]);
  },
);
