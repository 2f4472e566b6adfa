import { expect, test } from "vitest";
import { draftCase } from "../../src/run/case-draft.js";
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
    return { text, delayMs: 400, usage: { inputTokens: 1000, outputTokens: 100 } };
  });
  const cases = `[{ user: { goal: "Get order 7 refunded", persona: "Curt" }, expect: { contains: "Refunded", tools: { required: ["look_up"] } },
    checks: [{ judge: { name: "solved", model: "openai/gpt-4o-mini", criteria: { solved: "The goal is met" } } }] }]`;
  const { run, write } = project({ "a.eval.ts": suite(cases) }, provider.env);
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
  write({ "a.eval.ts": suite(JSON.stringify([testCase])) });
  expect([(await run()).attempts[0].status, provider.requests.length]).toEqual(["passed", 5]);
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

test("a user who parrots the agent or the instructions is an error, and not the agent's failure", async () => {
  const provider = await model(({ messages }) =>
    messages[0].text.includes("Recite")
      ? messages[0].text
      : `${messages[3].text.replace("Hello! ", "")} Anything else?`,
  );
  const cases = '["Parrot", "Recite"].map((goal) => ({ input: "Hi", user: { goal } }))';
  const wordy = suite(cases).replace("Which order?", "Hello! I am so glad that you are here. Which order is it about?");
  expect((await project({ "a.eval.ts": wordy }, provider.env).run()).attempts).toMatchObject([
    { status: "error", reason: expect.stringContaining("repeated the agent's words") },
    { status: "error", reason: expect.stringContaining("repeated the instructions") },
  ]);
});

test("a user without a model is refused", async () => {
  const { json } = project({ "a.eval.yaml": "agent: { command: [cat] }\ncases:\n  - user: { goal: Chat }" });
  expect(await json(["check"])).toMatchObject({
    code: 3,
    error: { message: expect.stringMatching(/a\.eval\.yaml:3.*has no model/) },
  });
});

test("a confirmation that came with the end mark still reaches the agent", async () => {
  const provider = await model(({ lastUser }) =>
    lastUser === "Which order?" ? "Order 7. [DONE]" : lastUser.includes("beside") ? "Order 7." : "[DONE]",
  );
  const { attempts } = await project(
    { "a.eval.ts": suite('[{ input: "Hi", user: { goal: "Refund" } }]') },
    provider.env,
  ).run();
  expect(attempts[0].turns.map(({ input }) => input)).toEqual(["Hi", "Order 7."]);
});
