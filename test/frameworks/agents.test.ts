/** Unmodified agents on real frameworks, run by the built CLI against the scripted model. */
import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Attempt } from "../../src/artifact/format.js";
import { elsewhere, expectPassed, THEN } from "../replay/support.js";
import { outline, stepsOf } from "../trace/support.js";
import script from "./script.js";
import { agentPath, hasFrameworks, hasPython, inPython, moduleAgent, refundCase, refundProject } from "./support.js";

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

const on = (dialect: string, stream = false) => ({ wire: { dialect, stream } });

/** By file, each of its agents: what it sends, and its trace where that is not `SHOP`. */
const FRAMEWORKS: Record<string, Record<string, { wire?: object; steps?: string; turns?: string[] }>> = {
  "ai-sdk.js": {
    responses: on("openai-responses"),
    responsesStreamed: on("openai-responses", true),
    chat: on("openai-chat"),
    chatStreamed: on("openai-chat", true),
    claude: on("anthropic"),
    claudeStreamed: on("anthropic", true),
    gemini: on("gemini"),
    geminiStreamed: on("gemini", true),
  },
  "openai-agents.js": {
    single: on("openai-responses"),
    streamed: on("openai-responses", true),
    withHandoff: { steps: `model transfer_to_refunds:handoff(${SHOP})` },
    withAgentTool: { steps: `model ask_refunds:agent(${SHOP}) model` },
  },
  "langgraph.js": { plain: on("openai-chat"), streamed: on("openai-chat", true) },
  "claude-agent-sdk.js": {
    withSubagent: { steps: `model Agent:agent(${MCP}) model` },
    withBackgroundSubagent: { steps: `model Agent:agent(${MCP}) model model` },
    withSkill: { steps: `model Skill:refund-policy model ToolSearch ${MCP}` },
  },
  "plain-fetch.js": { default: {} },
  "python_clients.py": {
    pydantic: on("openai-responses"),
    pydanticStreamed: on("openai-responses", true),
    pydanticGemini: { ...on("gemini"), turns: ["Refund order 102", "Refund order 102"], steps: `${SHOP} ${SHOP}` },
    genai: on("gemini"),
    genaiStreamed: on("gemini", true),
  },
};

// A framework's import takes longer than its attempts, so one host serves all its agents.
for (const [file, agents] of Object.entries(FRAMEWORKS)) {
  const isPython = file.endsWith(".py");
  const name = `the agents of ${file} are traced, gate for free on a later day, and replay on another machine (need their packages in test/frameworks)`;
  test.skipIf(isPython ? !hasPython : !hasFrameworks)(name, { timeout: 180_000 }, async () => {
    const cases = Object.entries(agents).map(([name, { turns }], index) => ({
      ...refundCase(100 + index),
      name,
      ...(turns && { turns, input: undefined }),
    }));
    const agent = { module: isPython ? `agents/${file}` : "chosen.js", export: "answer" };
    const recorder = await refundProject(agent, { cases, concurrency: 1 }, counted);
    // The agent moves with the project, as a user's does.
    cpSync(agentPath(""), join(recorder.dir, "agents"), { recursive: true });
    recorder.write({
      "chosen.js": `import * as all from "./agents/${file}"; export const answer = (input, call) => all[call.caseName](input);`,
    });
    symlinkSync(agentPath("../node_modules"), join(recorder.dir, "node_modules"));
    // The Claude Agent SDK tells its model the checkout's status, which the cassettes themselves change.
    execFileSync("git", ["init", "-q"], { cwd: recorder.dir, env: { PATH: process.env.PATH } });

    const { attempts } = await recorder.run(["--record", "--report", "main/"], { ...THEN, ...inPython });
    const gated = await recorder.run(["--baseline", "main/", "--changed", "--max-reply-age", "999"], inPython);
    expect(gated.artifact.baseline.touched).toEqual({ by: {}, liveFor: {}, untouched: cases.length, change: null });
    expect(gated.artifact.baseline.verdict).toBe("unchanged");
    await recorder.provider.close();
    for (const [index, { wire = {}, steps = SHOP }] of Object.values(agents).entries()) {
      const [attempt, order] = [attempts[index], String(100 + index)];
      const seen = recorder.provider.requests.filter(({ body }) => JSON.stringify(body).includes(`order ${order}`));
      expectRefund(attempt, order);
      expect(outline(attempt.trace)).toBe(steps);
      expect(seen).toMatchObject(seen.map(() => wire));
      expect(stepsOf(attempt, "model")).toMatchObject(seen.map(({ model }) => ({ model, ...usage })));
      expect(attempt.usd).toBeGreaterThan(0);
    }
    expect(attempts.flatMap((attempt) => stepsOf(attempt, "model"))).toHaveLength(recorder.provider.requests.length);
    const stored = recorder.everythingIn("cassettes");
    for (const local of [dirname(recorder.dir), dirname(recorder.dir).replace(/\W/g, "-"), "sk-stillpass"])
      expect(stored).not.toContain(local);

    const variables = { ...inPython, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
    const replayed = await elsewhere(recorder, variables).run(["--replay"]);
    expectPassed(replayed.attempts, cases.length);
    expect(replayed.attempts.map(({ trace }) => outline(trace))).toEqual(attempts.map(({ trace }) => outline(trace)));
  });
}

describe.skipIf(!hasFrameworks)("JavaScript agents (need test/frameworks/node_modules)", () => {
  test("the AI SDK's retry of an outage is scored, and its last tool result is known", async () => {
    const flaky = (request) =>
      request.index === 1 ? { error: { status: 503, retryAfterSeconds: 0 } } : script(request);
    const cases = [{ input: "Refund order 7" }];
    const { attempts } = await (await refundProject(moduleAgent("ai-sdk.js", "stoppingEarly"), { cases }, flaky)).run();
    expectRefund(attempts[0], "7");
    expect(outline(attempts[0].trace)).toBe("model get_order model! model refund");
  });

  const cases = Array.from({ length: 16 }, (_, index) => refundCase(100 + index));
  const limited = [
    ["LangGraph's limiter", moduleAgent("langgraph.js", "limited")],
    ["a module's queue", moduleAgent("queued.js", "default")],
  ] as const;

  async function expectOwnTraces(agent: object, settings = {}) {
    const { artifact } = await (await refundProject(agent, { cases, ...settings })).run();
    expect(artifact.summary.passed).toBe(cases.length);
    for (const { name, attempts } of artifact.cases) {
      expectRefund(attempts[0], name.replace("order ", ""));
      expect(outline(attempts[0].trace)).toBe(SHOP);
    }
  }

  test.each(limited)("attempts behind %s each get their own trace", (_, agent) =>
    expectOwnTraces(agent, { concurrency: 2 }),
  );

  test.each(limited)("shared isolation stops the run behind %s", async (_, agent) => {
    const { code, error } = await (await refundProject(agent, { cases, isolation: "shared" })).run();
    expect({ code, error }).toMatchObject({ code: 6, error: { code: "run.misplaced-call" } });
  });

  test("shared isolation places calls rightly without a limiter", () =>
    expectOwnTraces(moduleAgent("langgraph.js", "plain"), { isolation: "shared" }));
});

test.skipIf(!hasPython)(
  "a Python client stays observed with an address of its own, or one from load_dotenv",
  async () => {
    const cases = ["written", "async", "dotenv", "unlisted"].map((input) => ({ input, expect: { equals: "Hello" } }));
    const agent = { module: "agent.py", export: "answer" };
    const { run, write, provider } = await refundProject(agent, { cases, concurrency: 1 }, () => "Hello");
    write({
      ".env": `OPENAI_BASE_URL=${provider.url}/v1\nOPENAI_API_KEY=from-the-file\nSHOP=from-the-file`,
      "agent.py": `
import os, dotenv, openai
dotenv.load_dotenv(override=True)
assert os.environ["SHOP"] == "from-the-file"
async def answer(text):
    request = {"model": "gpt-5-mini", "messages": [{"role": "user", "content": text}]}
    address = {"dotenv": None, "unlisted": "${provider.url}/other"}.get(text, "${provider.url}/v1")
    if text == "async": reply = await openai.AsyncOpenAI(base_url=address).chat.completions.create(**request)
    else: reply = openai.OpenAI(base_url=address).chat.completions.create(**request)
    return reply.choices[0].message.content`,
    });
    const { attempts } = await run([], { ...inPython, SHOP: "from-the-shell" });
    expectPassed(attempts, 4);
    expect(attempts.map(({ trace }) => outline(trace))).toEqual(cases.map(() => "model"));
    expect(attempts.flatMap(({ trace }) => trace.gaps ?? [])).toEqual([]);
    const keys = new Set(provider.requests.map(({ headers }) => headers.authorization));
    expect([...keys]).toEqual([`Bearer ${provider.env.OPENAI_API_KEY}`, "Bearer sk-stillpass-OPENAI_API_KEY"]);
  },
);
