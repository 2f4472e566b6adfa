/**
 * Unmodified agents on frameworks that test/frameworks lacks, in a plain run, a shadow run and a replay. The model is
 * scripted, and each trace is compared with the log that the tools write.
 *
 * With Node 22.13 and Python 3.11 or later, install the packages in a folder outside the repository. Then:
 *
 *   mkdir -p ../frameworks && cp test/live/frameworks/{package.json,requirements.txt} ../frameworks
 *   (cd ../frameworks && npm install --ignore-scripts && python3 -m venv .venv && .venv/bin/pip install -r requirements.txt)
 *   npm run build && STILLPASS_LIVE_FRAMEWORKS=../frameworks npx vitest run test/live/frameworks
 */
import { describe, expect, test } from "vitest";
import { installedProject } from "../support/installed.js";
import { model } from "../support/project.js";

const { STILLPASS_LIVE_FRAMEWORKS: installed } = process.env;

const OFFLINE = {
  HF_HUB_OFFLINE: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  LANGSMITH_TRACING: "false",
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  LITELLM_LOCAL_AUTOROUTER_PRESETS: "True",
  LITELLM_LOCAL_BLOG_POSTS: "True",
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_POLICY_TEMPLATES: "True",
  MASTRA_AUTO_REFRESH_PROVIDERS: "false",
  MASTRA_OFFLINE: "1",
  MASTRA_TELEMETRY_DISABLED: "1",
};

/** By order, the tools that each reply asks for: a read and a write, the reverse, and both at once. */
const PLANS = { 7: [["get_order"], ["refund"]], 8: [["refund"], ["get_order"]], 9: [["get_order", "refund"]] };
const ORDERS = Object.keys(PLANS);
const TOOLS = ["get_order", "refund"];
const RESULTS = { get_order: /delivered/, refund: /(real|stub)-\d/ };

/** Asks for each tool whose result the request lacks, and then answers with the refund's receipt. */
function script({ messages, tools }) {
  const texts = messages
    .filter(({ role }) => role !== "system")
    .map(({ text }) => text)
    .join();
  const order_id = /Refund order (\d)/.exec(texts)[1];
  const next = PLANS[order_id].find((names) => names.some((name) => !RESULTS[name].test(texts)));
  const answer = RESULTS.refund.exec(texts)?.[0];
  if (tools.length === 0) {
    const code = next ? `print(${next.map((name) => `${name}("${order_id}")`)})` : `final_answer("${answer}")`;
    return `<code>${code}</code>`;
  }
  if (next) return { toolCalls: next.map((name) => ({ name, args: { order_id } })) };
  const answersByTool = tools.some(({ name }) => name === "final_answer");
  return answersByTool ? { toolCalls: [{ name: "final_answer", args: { answer } }] } : answer;
}

/** Returns a function that runs the agent, and adds what its tools logged and how many calls the provider got. */
async function shop(module: string, name: string, expected: object = { tools: { required: TOOLS } }) {
  const provider = await model(script);
  const suite = {
    agent: { module, export: name },
    repeats: 1,
    concurrency: 1,
    readOnly: ["get_order"],
    stubs: { refund: { receipt: "stub-0" } },
    cases: ORDERS.map((id) => ({ input: `Refund order ${id}`, expect: expected })),
  };
  const variables = { ...OFFLINE, ...provider.env, GEMINI_API_BASE: `${provider.url}/v1beta` };
  const files = { "shop.eval.yaml": JSON.stringify(suite) };
  const { dir, run, read, write } = installedProject(`${import.meta.dirname}/frameworks`, installed, files, variables);
  return async (flags: string) => {
    write({ "shop.log": "" });
    provider.requests.length = 0;
    const result = await run(flags.split(" ").filter(Boolean), { SHOP_LOG: `${dir}/shop.log` });
    return { ...result, ran: read("shop.log").split("\n").filter(Boolean).sort(), sent: provider.requests.length };
  };
}

const callsTo = (tools: string[]) => tools.flatMap((tool) => ORDERS.map((id) => `${tool} ${id}`));

/** A step on one line, with the part of its result that shows who answered. */
function describeStep({ kind, name, args, status, result, stubbed, usd, parent }) {
  const nesting = parent ? "nested " : "";
  if (kind === "model") return nesting + (usd === null ? "unpriced model" : "model");
  const shown = RESULTS[name].exec(JSON.stringify(result))?.[0];
  return `${nesting}${name} ${args.order_id} ${stubbed ? "stubbed" : status} ${shown}`;
}

/** In this order, since a replay needs the recording before it. */
const MODES = ["", "--record", "--replay", "--shadow", "--shadow --record", "--shadow --replay"];

describe.skipIf(!installed)("agents on more frameworks (need STILLPASS_LIVE_FRAMEWORKS)", { timeout: 600_000 }, () => {
  test.each([
    ["langgraph_agent.py", "invoke"],
    ["langgraph_agent.py", "stream"],
    ["litellm_agent.py", "openai"],
    ["litellm_agent.py", "openai_stream"],
    ["litellm_agent.py", "anthropic_stream"],
    ["litellm_agent.py", "gemini_stream"],
    ["smolagents_agent.py", "tool_calling"],
    ["smolagents_traced.py", "code"],
    ["mastra.js", "generate"],
    ["mastra.js", "stream"],
    ["ai-sdk.js", "generate"],
    ["ai-sdk.js", "stream"],
  ])("%s %s has the right trace in every mode", async (module, name) => {
    const run = await shop(module, name);
    for (const mode of MODES) {
      const [shadowed, replayed] = [mode.includes("--shadow"), mode.includes("--replay")];
      const { code, attempts, ran, sent } = await run(mode);
      const expected = ORDERS.map((id) => {
        const output = shadowed ? "stub-0" : `real-${id}`;
        const endings = { get_order: "succeeded delivered", refund: `${shadowed ? "stubbed" : "succeeded"} ${output}` };
        const rounds = PLANS[id].flatMap((tools) => [
          "model",
          ...tools.map((tool) => `${tool} ${id} ${endings[tool]}`),
        ]);
        return { status: "passed", output, steps: [...rounds, "model"] };
      });
      const seen = attempts.map(({ status, reason, output, trace }) => {
        const steps = trace?.steps.filter(({ name }) => name !== "final_answer").map(describeStep);
        return { status, reason, output, gaps: trace?.gaps, steps };
      });
      expect(seen, `run ${mode}`).toEqual(expected);

      // A replay answers for traced tools, and runs all others.
      const real = replayed && module.includes("traced") ? [] : shadowed ? ["get_order"] : TOOLS;
      expect({ code, ran, sent }, `run ${mode}`).toEqual({ code: 0, ran: callsTo(real), sent: replayed ? 0 : 8 });
    }
  });

  const wayOut = expect.stringContaining("from stillpass import traced");

  test("a CodeAgent without traced tools has a partial trace that names the way out", async () => {
    const run = await shop("smolagents_agent.py", "code", { contains: "real-" });
    for (const mode of ["", "--record", "--replay"]) {
      const { code, attempts, ran } = await run(mode);
      expect({ code, ran }, `run ${mode}`).toEqual({ code: 0, ran: callsTo(TOOLS) });
      for (const { trace } of attempts) expect(trace.gaps).toEqual([{ missing: "tool-calls", reason: wayOut }]);
    }
  });

  test.each([
    ["smolagents_agent.py", "code"],
    ["smolagents_partly_traced.py", "code"],
  ])("%s %s is refused a shadow run before any tool runs", async (module, name) => {
    const { code, error, ran, sent } = await (await shop(module, name))("--shadow");
    const refusal = { code: "shadow.unobserved", message: wayOut };
    expect({ code, error, ran, sent }).toMatchObject({ code: 6, error: refusal, ran: [], sent: 0 });
  });
});
