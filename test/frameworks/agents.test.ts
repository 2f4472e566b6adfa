/** Each agent against the scripted model alone, so that a fault here is not taken for one of Stillpass. */
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../../src/testing/index.js";
import script from "./script.js";
import { agentPath, hasFrameworks, hasPython, python, quietEnv } from "./support.js";

async function drive(program: string, args: string[], stdin = "") {
  const model = await startScriptedModel(script);
  const home = mkdtempSync(join(tmpdir(), "stillpass-agent-"));
  onTestFinished(async () => {
    await model.close();
    rmSync(home, { recursive: true, force: true });
  });
  const running = promisify(execFile)(program, args, {
    cwd: home,
    env: { ...quietEnv(home), ...model.env },
    timeout: 50_000,
  });
  running.child.stdin?.end(stdin);
  const { stdout } = await running;
  const calls = model.requests.flatMap(({ messages }) => messages.flatMap((message) => message.toolCalls ?? []));
  return { stdout: stdout.trim(), requests: model.requests, tools: [...new Set(calls.map(({ name }) => name))].sort() };
}

const evaluate = (code: string) => drive(process.execPath, ["--input-type=module", "--eval", code]);
const from = (file: string) => `from ${JSON.stringify(agentPath(file))}`;
const SHOP = ["get_order", "refund"];
const MCP = SHOP.map((name) => `mcp__shop__${name}`);

// plain-fetch.js and the AI SDK's two Gemini agents are left out: outside Stillpass they would call the real hosts.
describe.skipIf(!hasFrameworks)("JavaScript agents (need test/frameworks/node_modules)", () => {
  test.each([
    ["ai-sdk.js", "responses", "openai-responses", false, 3, SHOP],
    ["ai-sdk.js", "responsesStreamed", "openai-responses", true, 3, SHOP],
    ["ai-sdk.js", "chat", "openai-chat", false, 3, SHOP],
    ["ai-sdk.js", "chatStreamed", "openai-chat", true, 3, SHOP],
    ["ai-sdk.js", "claude", "anthropic", false, 3, SHOP],
    ["ai-sdk.js", "claudeStreamed", "anthropic", true, 3, SHOP],
    ["openai-agents.js", "single", "openai-responses", false, 3, SHOP],
    ["openai-agents.js", "withHandoff", "openai-responses", false, 4, [...SHOP, "transfer_to_refunds"]],
    ["openai-agents.js", "withAgentTool", "openai-responses", false, 5, ["ask_refunds", ...SHOP]],
    ["langgraph.js", "plain", "openai-chat", false, 3, SHOP],
    ["langgraph.js", "limited", "openai-chat", false, 3, SHOP],
    ["claude-agent-sdk.js", "single", "anthropic", true, 4, ["ToolSearch", ...MCP]],
    ["claude-agent-sdk.js", "withSubagent", "anthropic", true, 5, ["Agent", ...MCP]],
    ["claude-agent-sdk.js", "withBackgroundSubagent", "anthropic", true, 6, ["Agent", ...MCP]],
    ["claude-agent-sdk.js", "withSkill", "anthropic", true, 5, ["Skill", "ToolSearch", ...MCP]],
  ])("%s %s", async (file, name, dialect, stream, modelCalls, tools) => {
    const seen = await evaluate(`import { ${name} } ${from(file)}; console.log(await ${name}("Refund order 7"));`);
    expect(seen).toMatchObject({
      stdout: "Refunded order 7.",
      tools,
      requests: Array(modelCalls).fill({ dialect, stream }),
    });
  });

  test.each(["generating", "streaming"])("the AI SDK %s on Gemini, given a base URL", async (make) => {
    const seen = await evaluate(`
      import { createGoogleGenerativeAI } ${from("../node_modules/@ai-sdk/google/dist/index.mjs")};
      import { ${make} } ${from("ai-sdk.js")};
      const google = createGoogleGenerativeAI({ baseURL: process.env.GOOGLE_GEMINI_BASE_URL + "/v1beta" });
      console.log(await ${make}(google("gemini-2.5-flash"))("Refund order 7"));`);
    expect(seen).toMatchObject({
      stdout: "Refunded order 7.",
      tools: SHOP,
      requests: Array(3).fill({ dialect: "gemini" }),
    });
  });
});

describe.skipIf(!hasPython).each([
  ["openai:gpt-5-mini", "openai-responses"],
  ["google:gemini-2.5-flash", "gemini"],
])("Pydantic AI on %s (needs test/frameworks/.venv)", (model, dialect) => {
  test("one-shot", async () => {
    const seen = await drive(python, [agentPath("pydantic_once.py"), model], "Refund order 7");
    expect(seen).toMatchObject({ stdout: "Refunded order 7.", tools: SHOP, requests: Array(3).fill({ dialect }) });
  });

  test("persistent, over two turns of one thread", async () => {
    const turns = [7, 8].map((id) => ({ id, input: `Refund order ${id}`, history: [], context: {}, threadId: "a" }));
    const lines = turns.map((turn) => `${JSON.stringify(turn)}\n`).join("");
    const { stdout, requests } = await drive(python, [agentPath("pydantic_persistent.py"), model], lines);
    expect(stdout.split("\n").map((line) => JSON.parse(line))).toEqual(
      turns.map(({ id }) => ({ id, output: `Refunded order ${id}.` })),
    );
    expect(requests.at(-1).messages).toContainEqual({ role: "user", text: "Refund order 7" });
  });
});
