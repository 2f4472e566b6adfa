/** Unmodified agents on real frameworks, run by the built CLI against the scripted model. */
import { describe, expect, test } from "vitest";
import type { Attempt } from "../../src/index.js";
import { outline, stepsOf } from "../trace/support.js";
import script from "./script.js";
import {
  AGENT_KINDS,
  hasFrameworks,
  hasPython,
  moduleAgent,
  pythonAgent,
  refundCase,
  refundProject,
} from "./support.js";

const SHOP = "model get_order model refund model";
const MCP = "model mcp__shop__get_order model mcp__shop__refund model";
const usage = { inputTokens: 1000, cachedTokens: 400, outputTokens: 50 };

function counted(request) {
  const reply = script(request);
  return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
}

function expectRefund(attempt: Attempt, orderId: string) {
  expect(attempt).toMatchObject({ status: "passed" });
  const calls = stepsOf(attempt, "tool").filter(({ name }) => /(get_order|refund)$/.test(name));
  expect(calls.slice(-2).map(({ args, result }) => [args, JSON.parse(result as string)])).toEqual([
    [{ orderId }, { orderId, status: "delivered" }],
    [{ orderId }, { orderId, refunded: true }],
  ]);
}

/** Runs the agent once, holds its steps against what the provider saw, and returns their outline. */
async function traceOf(agent: object, wire = {}) {
  const { run, provider } = await refundProject(agent, {}, counted);
  const [attempt] = (await run()).attempts;
  expectRefund(attempt, "7");
  expect(provider.requests).toMatchObject(provider.requests.map(() => wire));
  expect(stepsOf(attempt, "model")).toMatchObject(provider.requests.map(({ model }) => ({ model, ...usage })));
  expect(attempt.usd).toBeGreaterThan(0);
  return outline(attempt.trace);
}

for (const { kind, agent, installed } of AGENT_KINDS) {
  test.skipIf(!installed)(`${kind} (needs its packages in test/frameworks)`, async () => {
    expect(await traceOf(agent)).toBe(kind === "Claude Agent SDK" ? `model ToolSearch ${MCP}` : SHOP);
  });
}

describe.skipIf(!hasFrameworks)("JavaScript agents (need test/frameworks/node_modules)", () => {
  test.each([
    ["responsesStreamed", "openai-responses", true],
    ["chat", "openai-chat", false],
    ["chatStreamed", "openai-chat", true],
    ["claude", "anthropic", false],
    ["claudeStreamed", "anthropic", true],
    ["gemini", "gemini", false],
    ["geminiStreamed", "gemini", true],
  ])("AI SDK: %s", async (name, dialect, stream) => {
    expect(await traceOf(moduleAgent("ai-sdk.js", name), { dialect, stream })).toBe(SHOP);
  });

  test.each([
    ["openai-agents.js", "withHandoff", `model transfer_to_refunds:handoff(${SHOP})`],
    ["openai-agents.js", "withAgentTool", `model ask_refunds:agent(${SHOP}) model`],
    ["claude-agent-sdk.js", "withSubagent", `model Agent:agent(${MCP}) model`],
    ["claude-agent-sdk.js", "withBackgroundSubagent", `model Agent:agent(${MCP}) model model`],
    ["claude-agent-sdk.js", "withSkill", `model Skill:refund-policy model ToolSearch ${MCP}`],
  ])("%s: %s", async (file, name, expected) => {
    expect(await traceOf(moduleAgent(file, name))).toBe(expected);
  });

  test("the AI SDK's retry of an outage is scored, and its last tool result is known", async () => {
    const flaky = (request) =>
      request.index === 1 ? { error: { status: 503, retryAfterSeconds: 0 } } : script(request);
    const cases = [{ input: "Refund order 7" }];
    const { attempts } = await (await refundProject(moduleAgent("ai-sdk.js", "stoppingEarly"), { cases }, flaky)).run();
    expectRefund(attempts[0], "7");
    expect(outline(attempts[0].trace)).toBe("model get_order model! model refund");
  });

  const cases = Array.from({ length: 50 }, (_, index) => refundCase(100 + index));
  const limited = [
    ["LangGraph's limiter", moduleAgent("langgraph.js", "limited")],
    ["a module's queue", moduleAgent("queued.js", "default")],
  ] as const;

  async function expectOwnTraces(agent: object, settings = {}) {
    const { artifact } = await (await refundProject(agent, { cases, ...settings })).run();
    expect(artifact.summary.passed).toBe(50);
    for (const { name, attempts } of artifact.cases) {
      expectRefund(attempts[0], name.replace("order ", ""));
      expect(outline(attempts[0].trace)).toBe(SHOP);
    }
  }

  test.each(limited)("50 attempts behind %s each get their own trace", (_, agent) => expectOwnTraces(agent));

  test.each(limited)("shared isolation stops the run behind %s", async (_, agent) => {
    const { code, error } = await (await refundProject(agent, { cases, isolation: "shared" })).run();
    expect({ code, error }).toMatchObject({ code: 6, error: { code: "run.misplaced-call" } });
  });

  test("shared isolation places calls rightly without a limiter", () =>
    expectOwnTraces(moduleAgent("langgraph.js", "plain"), { isolation: "shared" }));
});

test.skipIf(!hasPython)("a persistent Pydantic AI agent on Gemini keeps its thread (needs its .venv)", async () => {
  const agent = { ...pythonAgent("pydantic_persistent.py", "google:gemini-2.5-flash"), persistent: true };
  const cases = [{ name: "two orders", turns: ["Refund order 6", "Refund order 7"] }, refundCase(8)];
  const { attempts } = await (await refundProject(agent, { cases, concurrency: 1 })).run();
  expectRefund(attempts[0], "7");
  expectRefund(attempts[1], "8");
  expect(attempts.map(({ trace }) => outline(trace))).toEqual([`${SHOP} ${SHOP}`, SHOP]);
  const secondTurn = stepsOf(attempts[0], "model").find(({ turn }) => turn === 2);
  expect(secondTurn).toMatchObject({ provider: "google", messages: [{ role: "user", text: "Refund order 7" }] });
});
