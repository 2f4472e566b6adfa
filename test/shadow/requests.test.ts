/** What may go to a provider in a shadow run, and which tools only steer the agent. */
import { expect, test } from "vitest";
import { attempt, reply } from "../gateway/in-process.js";

const mcp = (more: object) => ({ tools: [{ type: "mcp", server_label: "mail", ...more }] });
const mailServer = { mcp_servers: [{ type: "url", name: "mail" }] };
const toolset = (configs: object) => ({
  ...mailServer,
  tools: [{ type: "mcp_toolset", mcp_server_name: "mail", default_config: { enabled: false }, configs }],
});

test.each([
  ["openai-responses", mcp({ require_approval: "never" }), "hosted-tool"],
  ["openai-responses", mcp({ require_approval: "never", allowed_tools: ["look", "send"] }), "hosted-tool"],
  ["openai-responses", mcp({ require_approval: { never: { read_only: true } } }), "hosted-tool"],
  ["openai-responses", { tools: [{ type: "shell", environment: { type: "container_auto" } }] }, "hosted-tool"],
  ["openai-responses", { tools: [{ type: "code_interpreter", container: "cntr_1" }] }, "hosted-tool"],
  ["openai-responses", { tools: [{ type: "invented_tomorrow" }] }, "hosted-tool"],
  ["openai-responses", { input: [{ type: "additional_tools", ...mcp({ require_approval: "never" }) }] }, "hosted-tool"],
  [
    "openai-responses",
    {
      input: [
        { type: "configuration_update", tools: { add: [{ definition: mcp({ require_approval: "never" }).tools[0] }] } },
      ],
    },
    "hosted-tool",
  ],
  ["openai-responses", { background: true }, "background"],
  ["openai-responses", { prompt: { id: "pmpt_1" }, tools: undefined }, "stored-prompt"],
  ["openai-responses", { conversation: "conv_of_a_customer" }, "stored-conversation"],
  ["anthropic", mailServer, "hosted-tool"],
  ["anthropic", toolset({ look: {}, send: { enabled: true } }), "hosted-tool"],
  ["gemini", { tools: [{ mcpServers: [{ name: "mail" }] }] }, "hosted-tool"],
] as const)("%s: %j is refused before it is sent", async (dialect, fields, code) => {
  const { send, sent, session } = await attempt(dialect, []);
  expect((await send(fields)).status).toBe(402);
  expect(sent()).toEqual([]);
  expect(session.attemptError.halt.code).toBe(`shadow.${code}`);
});

test.each([
  ["openai-responses", { tools: [{ type: "web_search" }, { type: "code_interpreter", container: { type: "auto" } }] }],
  ["openai-responses", { tools: [{ type: "clock" }, { type: "video_read", execution: "server" }] }],
  ["openai-responses", { input: [{ type: "mcp_list_tools", tools: [{ name: "send", input_schema: {} }] }] }],
  ["openai-responses", mcp({ require_approval: "always" })],
  ["openai-responses", mcp({ require_approval: { never: { tool_names: ["look"] } } })],
  ["openai-responses", mcp({ require_approval: "never", server_label: "docs" })],
  ["anthropic", { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
  ["anthropic", toolset({ look: { enabled: true } })],
  ["gemini", { tools: [{ googleSearch: {} }] }],
] as const)("%s: %j passes", async (dialect, fields) => {
  const { send } = await attempt(dialect, [], { access: { readOnly: ["look", "docs"] } });
  expect((await send(fields)).status).toBe(200);
});

test.each([
  ["POST /v1/embeddings", true],
  ["POST /v1/messages/count_tokens?beta=true", true],
  ["POST /v1/vector_stores/vs_1/search", true],
  ["GET /v1/files/file_1/content", true],
  ["POST /v1/projects/p/locations/l/publishers/google/models/text-embedding-005:predict", true],
  ["POST /v1/uploads", true],
  ["POST /v1/files", false],
  ["DELETE /v1/files/file_1", false],
  ["POST /v1/vector_stores/vs_1/files", false],
  ["POST /v1/conversations/conv_1/items", false],
  ["GET /v1/responses/resp_1", false],
  ["POST /v1/traces/ingest", false],
])("%s reaches the provider: %s", async (request, passes) => {
  const [method, path] = request.split(" ");
  const { send, sent, session } = await attempt("openai-chat", [], { access: { allowWrites: ["POST /uploads"] } });
  await send({ tools: undefined }, { method, path });
  expect(sent()).toHaveLength(passes ? 1 : 0);
  if (!passes && !path.includes("traces"))
    expect(session.attemptError.reason).toContain(`add "${request}" to allowWrites`);
  else expect(session.attemptError).toBeUndefined();
});

const CLAUDE = { "user-agent": "claude-cli/2.1.0 (external, sdk-ts)" };

test.each([
  ["transfer_to_billing", { description: "Handoff to the billing agent to handle the request. " }, true],
  ["transfer_to_account", { description: "Moves money" }, false],
  ["final_result", { description: "The final response which ends this conversation" }, true],
  ["final_result", { description: "A refund's summary", forced: true }, true],
  ["final_result", { description: "Publishes the match's result" }, false],
  ["final_answer", { description: "Provides a final answer to the given problem." }, true],
  ["final_answer", { description: "A refund's summary", forced: true }, true],
  ["final_answer", { description: "Sends the answer to the customer" }, false],
  ["extract", { description: "A refund's summary", forced: true }, true],
  ["extract", { description: "Unpacks an archive", forced: true, others: [{ name: "look" }] }, false],
  ["pay", { description: "Pays", forced: true }, false],
  ["json", { description: "Respond with a JSON object." }, true],
  ["Agent", { headers: CLAUDE }, true],
  ["Agent", { headers: CLAUDE, args: { isolation: "worktree" } }, false],
  ["Agent", {}, false],
  ["Skill", {}, false],
  ["Bash", { headers: CLAUDE }, false],
])(
  "%s with %j runs: %s",
  async (name, { description, forced, headers, args = {}, others = [] }: Record<string, never>, runs) => {
    const { send } = await attempt("anthropic", [reply("anthropic", [{ name, args }])]);
    const fields = {
      tools: [{ name, description, input_schema: {} }, ...others],
      tool_choice: forced && { type: "any" },
    };
    expect((await send(fields, { headers })).calls).toEqual(runs ? [name] : []);
  },
);

test("withholding the only tool leaves a request that providers take", async () => {
  const { send, sent } = await attempt("openai-chat", [], { alteration: { withholdTool: "pay" } });
  const pay = { type: "function", function: { name: "pay" } };
  await send({ tools: [pay], tool_choice: pay, parallel_tool_calls: false });
  expect(Object.keys(sent()[0])).toEqual(["model", "messages"]);
});

test("work that the agent left running is shadowed after its answer too", async () => {
  const { send, session } = await attempt("openai-chat", [reply("openai-chat", ["pay"])]);
  await session.observe(false, true);
  expect(await send()).toMatchObject({ status: 200, calls: [] });
});
