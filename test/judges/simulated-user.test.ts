import { expect, test } from "vitest";
import { draftCase } from "../../src/artifact/case-draft.js";
import type { AskModel } from "../../src/checks/ask.js";
import { nextUserMessage } from "../../src/checks/simulated-user.js";
import { faultsOf, loadYaml } from "../suite/support.js";
import { model, project } from "../support/project.js";
import { verdict } from "./support.js";

const suite = (cases: string) => `import { traced } from "stillpass";
  const lookUp = traced("look_up", () => "found");
  const agent = (input, { history }) => (history.length === 1 && lookUp(), ["Which order?", "Broken how?", "Refunded."][history.length] ?? "Anything else?");
  export default { repeats: 1, timeout: "1s", agent, user: { model: "openai/gpt-4o-mini" }, cases: ${cases} };`;

test("a model plays the customer, and the conversation is judged at its end", async () => {
  const provider = await model(({ messages, lastUser }) => {
    if (messages[0].text.startsWith("You grade")) return verdict({ solved: true });
    const text =
      { "Which order?": "Order 7", "Broken how?": "Cracked", "Refunded.": "[DONE]" }[lastUser] ?? "I want a refund";
    return { text, delayMs: 300, usage: { inputTokens: 1000, outputTokens: 100 } };
  });
  const cases = `[{ user: { goal: "Get order 7 refunded", persona: "Curt" }, expect: { contains: "Refunded", tools: { required: ["look_up"] } },
    checks: [{ judge: { name: "solved", model: "openai/gpt-4o-mini", criteria: { solved: "The goal is met" } } }] }]`;
  const { run } = project({ "a.eval.ts": suite(cases) }, provider.env);
  const { artifact, attempts } = await run();
  expect(attempts).toMatchObject([
    {
      status: "passed",
      output: "Refunded.",
      turns: [
        { input: "I want a refund", output: "Which order?" },
        { input: "Order 7" },
        { input: "Cracked", output: "Refunded." },
      ],
      userUsd: expect.closeTo(4 * 0.00021, 10),
      trace: { steps: [{ kind: "tool", turn: 2 }] },
    },
  ]);
  expect(artifact.cases[0]).toMatchObject({
    name: expect.stringContaining("Get order 7 refunded"),
    user: { maxTurns: 10 },
  });
  expect(provider.requests[0].messages[0].text).toMatch(/Get order 7 refunded.*Curt/s);
  expect(JSON.parse(provider.requests[4].lastUser)).toMatchObject({
    userGoal: "Get order 7 refunded",
    answer: "Refunded.",
  });

  const { testCase } = draftCase(artifact.cases[0], attempts[0], "kept");
  expect(testCase).toEqual({
    name: "kept",
    turns: ["I want a refund", "Order 7", "Cracked"],
    expect: { tools: { required: ["look_up"], turns: "all" } },
  });
});

test("the turn limit is a reason of its own, and a user that fails is an error", async () => {
  const provider = await model(({ messages }) => (messages[0].text.includes("mute") ? "" : "And another thing"));
  const cases = `[{ input: "Hello", user: { goal: "Never be content", maxTurns: 2 } }, { input: "Hi", user: { goal: "Be mute" } }]`;
  const { attempts } = await project({ "a.eval.ts": suite(cases) }, provider.env).run();
  expect(attempts).toMatchObject([
    {
      status: "failed",
      reason: expect.stringContaining("the turn limit was reached: after 2 turns"),
      turns: [{ input: "Hello" }, { input: "And another thing" }],
    },
    { status: "error", reason: expect.stringMatching(/^the simulated user: .*was empty/) },
  ]);
});

const GREETING = "Hello! I am so glad that you are here. Which order is it about?";
const nextOf = (reply: (prompt: Parameters<AskModel>[0]) => string) =>
  nextUserMessage(
    { goal: "Refund", model: "a/b", maxTurns: 3 },
    [{ input: "Hi", output: GREETING }],
    true,
    async (prompt) => ({ text: reply(prompt), finish: "stop" }),
    { mask: (text) => text },
  );

test("a user who parrots the agent or the instructions gives no message", async () => {
  await expect(nextOf(() => `${GREETING.slice(7)} Anything else?`)).rejects.toThrow("repeated the agent's words");
  await expect(nextOf(({ system }) => system)).rejects.toThrow("repeated the instructions");
});

test("a confirmation that came with the end mark still reaches the agent", async () => {
  const reply = ({ messages }) => (messages.at(-1).text.includes("beside") ? "Order 7." : "Order 7. [DONE]");
  expect(await nextOf(reply)).toBe("Order 7.");
});

test("a user without a model is refused", async () => {
  const faults = await faultsOf(loadYaml("agent: { command: [cat] }\ncases:\n  - user: { goal: Chat }"));
  expect(faults).toMatchObject([{ line: 3, message: expect.stringContaining("has no model") }]);
});
