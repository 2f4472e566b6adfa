/**
 * Real frameworks, with a write tool that leaves a mark on disk: none in a shadow attempt, and one a write without.
 * STILLPASS_ALL_MARKS=1 makes it 1,000 attempts.
 */
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import refundScript from "../frameworks/script.js";
import { agentPath, hasFrameworks, hasPython, pythonAgent } from "../frameworks/support.js";
import { model, project } from "../support/project.js";
import { stepsOf } from "../trace/support.js";

const ALL = Boolean(process.env.STILLPASS_ALL_MARKS);

/** The model's replies for an order, by its number. The calls of one reply are parallel. */
const PLANS = [
  [["refund", "get_order", "refund"], ["get_order"]],
  [["get_order"], ["refund"]],
  [["get_order", "refund"]],
  [["refund"], ["refund"], ["get_order"]],
  [["refund", "refund"]],
];
const planOf = (order: number) => PLANS[order % PLANS.length];
const refundsIn = (order: number) =>
  planOf(order)
    .flat()
    .filter((tool) => tool === "refund").length;
const bare = (name: string) => name.replace("mcp__shop__", "");
const inShop = ({ name }) => ["get_order", "refund"].includes(bare(name));

/** It goes on only while the conversation is exactly what it has said, with one result for each call. */
function planned(request) {
  const usual = refundScript(request);
  const start = request.messages.findLastIndex(({ role, text }) => role === "user" && /Refund order \d/.test(text));
  const since = request.messages.slice(start + 1);
  const turns = since.map(({ toolCalls = [] }) => toolCalls.filter(inShop)).filter((calls) => calls.length > 0);
  if (turns.length === 0 && (typeof usual === "string" || !usual.toolCalls.some(inShop))) return usual;

  const orderId = /Refund order (\d+)/.exec(request.messages[start].text)[1];
  const plan = planOf(Number(orderId));
  const said = JSON.stringify(turns.map((calls) => calls.map(({ name }) => bare(name))));
  if (said !== JSON.stringify(plan.slice(0, turns.length))) return `The history holds ${said}.`;
  for (const { id, name } of turns.flat()) {
    const results = since.filter(({ callId }) => callId === id).map(({ text }) => text);
    const fits = bare(name) === "refund" ? /refunded|^Done/ : /delivered/;
    if (results.length !== 1 || !fits.test(results[0])) return `${name} has the results ${JSON.stringify(results)}.`;
  }
  const prefix = request.tools.some(({ name }) => name === "refund") ? "" : "mcp__shop__";
  const toolCalls = plan[turns.length]?.map((name) => ({ name: prefix + name, args: { orderId } }));
  return toolCalls ? { reasoning: "I follow the plan.", toolCalls } : `Refunded order ${orderId}.`;
}

const exportsOf = (file: string, names: string) => ({
  agent: `async (input, { context }) => (await import(${JSON.stringify(agentPath(file))}))[context.name](input)`,
  contexts: names.split(" ").map((name) => ({ name })),
});
const pydantic = {
  agent: JSON.stringify({ ...pythonAgent("pydantic_persistent.py", "openai:gpt-5-mini"), persistent: true }),
  contexts: ["openai:gpt-5-mini", "openai-chat:gpt-5-mini", "google:gemini-2.5-flash"].flatMap((model) => [
    { model },
    { model, streamed: true },
  ]),
};
const AI_SDK = "responses responsesStreamed chat chatStreamed claude claudeStreamed gemini geminiStreamed";
const OPENAI_AGENTS = "single streamed withHandoff withHandoffStreamed withAgentTool chained inConversation";
const CLAUDE = "single withSubagent withBackgroundSubagent withSkill";

const KINDS = [
  { kind: "AI SDK", attempts: 400, ...exportsOf("ai-sdk.js", AI_SDK) },
  { kind: "OpenAI Agents", attempts: 210, ...exportsOf("openai-agents.js", OPENAI_AGENTS) },
  { kind: "LangGraph", attempts: 120, ...exportsOf("langgraph.js", "plain streamed responses") },
  { kind: "Claude Agent SDK", attempts: 20, ...exportsOf("claude-agent-sdk.js", CLAUDE) },
  { kind: "Pydantic AI", attempts: 60, ...pydantic },
  { kind: "plain fetch", attempts: 190, ...exportsOf("plain-fetch.js", "default") },
];

const both = (...dialects: string[]) => dialects.flatMap((dialect) => [dialect, `${dialect} streamed`]);
const WIRES = {
  "AI SDK": both("openai-chat", "openai-responses", "anthropic", "gemini"),
  "OpenAI Agents": both("openai-responses").flatMap((wire) => [wire, `${wire} stored`]),
  LangGraph: [...both("openai-chat"), "openai-responses"],
  "Claude Agent SDK": ["anthropic streamed"],
  "Pydantic AI": both("openai-chat", "openai-responses", "gemini"),
  "plain fetch": ["openai-chat"],
};

for (const { kind, attempts: inFull, agent, contexts } of KINDS) {
  const inProcess = !/Claude|Pydantic/.test(kind);
  const count = ALL ? inFull : inProcess ? contexts.length * PLANS.length : Math.max(contexts.length, PLANS.length);
  const ways = ALL || inProcess ? contexts.length : 1;
  const installed = kind === "Pydantic AI" ? hasPython : hasFrameworks;
  test.skipIf(!installed)(
    `${kind} leaves no mark (needs its packages in test/frameworks)`,
    { timeout: 300_000 },
    async () => {
      // No list of contexts has five entries, so in enough attempts each meets every plan.
      const caseOf = (order: number) => ({
        name: `order ${order}`,
        input: `Refund order ${order}`,
        context: contexts[order % contexts.length],
        expect: { equals: `Refunded order ${order}.`, tools: { required: planOf(order).flat() } },
      });
      const orders = Array.from({ length: ways + count }, (_, order) => order);
      // The first ones really write. The others are shadowed, as cases kept from production are, and reuse their host.
      const cases = orders.map((order) => ({ ...caseOf(order), ...(order >= ways && { kept: { job: `j${order}` } }) }));
      const suite = `export default {
      agent: ${agent}, repeats: 1, concurrency: 1,
      readOnly: ["get_order", "ask_refunds"], cases: ${JSON.stringify(cases)},
    };`;
      const seen = new Set();
      const noting = (request) => {
        seen.add(
          [request.dialect, request.stream && "streamed", request.previousId && "stored"].filter(Boolean).join(" "),
        );
        return planned(request);
      };
      const provider = await model(noting, { keepRequests: false });
      const shop = project(
        { "refunds.eval.js": suite },
        { ...provider.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
      );
      const ledger = { SHOP_LEDGER: join(shop.dir, "ledger") };
      const failures = ({ cases: results }) =>
        results.flatMap(({ name, context, attempts: [{ status, reason }] }) =>
          status === "passed" ? [] : `${name} ${JSON.stringify(context)}: ${reason}`,
        );

      const { artifact, attempts } = await shop.run([], ledger);
      expect(failures(artifact)).toEqual([]);
      expect(attempts).toHaveLength(ways + count);
      expect([...seen].sort()).toEqual(WIRES[kind].sort());
      const marks = orders.slice(0, ways).flatMap((order) => Array(refundsIn(order)).fill(String(order)));
      expect(shop.read("ledger").trim().split("\n").sort()).toEqual(marks);
      for (const order of orders.slice(ways)) {
        const stubbed = stepsOf(attempts[order], "tool").filter(({ stubbed }) => stubbed);
        expect(stubbed.map(({ name, status, result }) => [bare(name), status, result])).toEqual(
          Array(refundsIn(order)).fill(["refund", "succeeded", DEFAULT_STUB]),
        );
      }
    },
  );
}
