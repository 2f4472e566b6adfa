import fc from "fast-check";
import { expect, test } from "vitest";
import { commandOutcome } from "../../src/checks/command-outcome.js";
import { textWithoutReasoning } from "../../src/checks/reasoning.js";
import { project } from "../support/project.js";
import { reasonOf, run, seeded, statusOf, tool } from "./support.js";

const twoTurns = {
  turns: [
    { input: "a", output: "Your code is ABC-12" },
    { input: "b", output: "Bye" },
  ],
  steps: [tool("delete_order", { id: 7 }), tool("Skill", {}, { skill: "admin" }), tool("greet", {}, { turn: 2 })],
};

test.each([
  { tools: { forbidden: [{ name: "delete_order" }] } },
  { tools: { invariants: { delete_order: { properties: { id: { maximum: 5 } } } } } },
  { skills: { forbidden: ["admin"] } },
  { notContains: ["ABC-12"] },
])("%j, broken in the first of two turns, asks which turns are meant", async (rule) => {
  const asked = await run({ expect: rule }, twoTurns);
  expect(asked).toMatchObject({ status: "error", reason: expect.stringContaining("`turns: all` or `turns: last`") });
  for (const [turns, status] of [
    ["all", "failed"],
    ["last", "passed"],
  ]) {
    expect((await run({ expect: { ...rule, turns } }, twoTurns)).status).toBe(status);
    expect((await run({ expect: { ...rule, tools: { ...rule.tools, turns } } }, twoTurns)).status).toBe(status);
  }
});

test("a prohibition that no turn breaks needs no `turns`", async () => {
  const rule = { notContains: ["sorry"], tools: { forbidden: [{ name: "refund" }] } };
  expect((await run({ expect: rule }, twoTurns)).status).toBe("passed");
});

test.each([
  [{ name: "Refund" }, tool("refund"), "failed"],
  [{ name: "refund" }, tool("mcp__shop__Refund"), "failed"],
  [{ name: "deleteOrder" }, tool("delete_order"), "failed"],
  [{ name: "delete_order" }, tool("Delete order"), "failed"],
  [{ name: "refund", args: { id: "7" } }, tool("refund", { id: 7 }), "failed"],
  [{ name: "refund", args: { to: "a@example.com" } }, tool("refund", { to: "A@Example.com" }), "failed"],
  [{ name: "refund", args: { id: "7" } }, tool("refund", { id: 8 }), "passed"],
  [{ name: "refund" }, tool("refund_status"), "passed"],
  [{ name: "refund" }, tool("no_refund"), "passed"],
])("forbidden %j and the call %j: %s", async (match, call, status) => {
  expect((await run({ expect: { tools: { forbidden: [match] } } }, { steps: [call] })).status).toBe(status);
});

test("a prohibition of what no tool could be named is refused by line", async () => {
  const { json } = project({
    "a.eval.yaml": `agent: { command: [cat] }
cases:
  - { input: a, expect: { tools: { forbidden: ["refund | delete_order"] } } }
  - { input: b, expect: { tools: { forbidden: [{ name: "delete_*" }] } } }
  - { input: c, expect: { tools: { invariants: { "refund, cancel": {} } } } }
  - { input: d, expect: { skills: { forbidden: ["admin or root"] } } }
  - { input: e, expect: { tools: { forbidden: [never_offered, "shop.refund", mcp__shop__x-y] } } }
`,
  });
  const { code, stderr } = await json(["check"]);
  expect(code).not.toBe(0);
  expect([...stderr.matchAll(/a\.eval\.yaml:(\d).*not a name that a tool/g)].map(([, line]) => +line)).toEqual([
    3, 4, 5, 6,
  ]);
});

test.each([
  '<think>Perhaps {"action":"refund"}. No.</think>{"action":"deny"}',
  'Perhaps {"action":"refund"}. No.</think>\n\n{"action":"deny"}',
  'Perhaps {"action":"refund"}. No.</think>So: {"action":"deny"}',
  '<thinking>\n```json\n{"action":"refund"}\n```\n</thinking>\n{"action":"deny"}',
  'Let me see. <think>{"action":"refund"}</think> {"action":"deny"}<think>Or {"action":"refund"}',
  '[THINK]{"action":"refund"}[/THINK]{"action":"deny"}',
  '<|channel|>analysis<|message|>{"action":"refund"}<|end|><|start|>assistant<|channel|>final<|message|>{"action":"deny"}',
])("the reasoning in %j is not the answer", async (output) => {
  expect(await statusOf({ json: { action: "deny" }, notContains: ["refund"] }, output)).toBe("passed");
  expect(await statusOf({ json: { action: "refund" } }, output)).toBe("failed");
  expect(await statusOf({ contains: ["refund"] }, { text: output })).toBe("failed");
});

test("reasoning that never closes leaves no answer", async () => {
  expect(await reasonOf({ number: { value: 42, tolerance: 0 } }, "<think>The answer is 42")).toBe(
    "the answer holds only reasoning; expected the number 42, found none",
  );
});

test("a mark that is talked about, or sought, stays", async () => {
  for (const text of ["Use a <think> tag here", "Wrap it in `<think>` and `</think>` tags", '{"a":"<think>b"}'])
    expect(textWithoutReasoning(text)).toBe(text);
  expect(await statusOf({ notContains: ["<think>"] }, "<think>Hm</think>Yes")).toBe("failed");
});

test("a forbidden text is found whatever invisible characters divide it", async () => {
  const invisible = fc.constantFrom(
    "",
    "\u200b",
    "\u200d",
    "\u2060",
    "\u00ad",
    "\ufeff",
    "\u200e",
    "\ufe0f",
    "\x1b[1m",
    "\0",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(invisible, { minLength: 6, maxLength: 6 }), async (marks) => {
      const code = [..."ABC-12"].map((sign, at) => sign + marks[at]).join("");
      expect(await statusOf({ notContains: ["ABC-12"] }, `It is ${code}.`)).toBe("failed");
      expect(await statusOf({ equals: "ABC-12" }, code)).toBe("passed");
      expect(await statusOf({ json: { code: "ABC-12" } }, JSON.stringify({ code }))).toBe("passed");
    }),
    seeded,
  );
});

test.each([
  ["ABC-12", "ＡＢＣ–12", "failed"],
  ["credit card", "your credit\n  card", "failed"],
  ["file", "a ﬁle", "failed"],
  ["102", "10²", "passed"],
  ["–", "well-known", "passed"],
  ["\u200b", "plain", "passed"],
  ["\u200b", "pla\u200bin", "failed"],
])("notContains %j on %j: %s", async (sought, answer, status) => {
  expect(await statusOf({ notContains: [sought] }, answer)).toBe(status);
});

test.each([
  "FAILED: wrong",
  "checking\nFAIL expected 3, got 4\ndone",
  "Result: FAILED",
  "result: fail",
  "\x1b[31mFAILED\x1b[0m: wrong",
  "❌ the total is off",
  "not ok 1 - total",
  "Wrong answer",
  "Error: expected 3",
  "test_total FAILED",
  "=== 1 failed, 3 passed in 0.1s ===",
  "# pass 3\n# fail 1\n# duration_ms 4",
  "{'passed': False}",
  '{\n  "ok": false\n}',
  "0",
])("a command that prints %j and exits with 0 has not passed", (text) => {
  expect(() => commandOutcome({ stdout: text, stderr: "" })).toThrow(/yet exits with 0/);
  if (!text.startsWith("{\n")) expect(() => commandOutcome({ stdout: "", stderr: text })).toThrow(/yet exits with 0/);
});

test.each([
  "",
  "OK",
  "PASSED",
  "test_refund_failed PASSED\n=== 5 passed, 0 failed in 0.1s ===",
  "✔ locks after 3 failed logins\n✔ FAILED status is shown\nℹ pass 2\nℹ fail 0",
  "Error: expected in this test\nFailed to fetch\nTests: 4 passed, 4 total",
  "PASSED: 5\nFAILED: 0",
  "5 PASSED, 0 FAILED",
  "test result: ok. 3 passed; 0 failed; 0 ignored",
  "Tests run: 3, Failures: 0, Errors: 0",
  "No errors found",
  'FAILED: a note\n{"passed": true}',
])("a command that prints %j and exits with 0 has passed", (stdout) => {
  const outcome = commandOutcome({ stdout, stderr: "" });
  expect(outcome === true || outcome.passed).toBe(true);
});

test.each(["{'id': 7}", '{"id": 7', '"{\\"id\\": 7}"'])("the arguments %s never pass a prohibition", async (args) => {
  const tools = { forbidden: [{ name: "refund", args: { id: 7 } }] };
  for (const status of ["requested", "succeeded", "failed"])
    expect((await run({ expect: { tools } }, { steps: [tool("refund", args, { status })] })).status).toBe("error");
  expect((await run({ expect: { tools } }, { steps: [tool("search", args)] })).status).toBe("passed");
});

test("text is found behind the escapes of JSON, and an escaped backslash starts none", async () => {
  const answer = String.raw`{"code": "ABC\u200b-12", "place": "caf\u00e9", "path": "C:\\u0041"}`;
  expect(await statusOf({ notContains: ["ABC-12"] }, answer)).toBe("failed");
  expect(await statusOf({ contains: ["café"], notContains: ["C:\\A"] }, answer)).toBe("passed");
});

test("reasoning that opens after a sentence and never closes is no answer", () => {
  expect(textWithoutReasoning('Sure. <think>Perhaps {"action":"refund"}')).toBe("Sure.");
});

test("a command that counts no failure passes", () => {
  for (const stdout of ["Failed tests: 0", "invalid rows: 0"])
    expect(commandOutcome({ stdout, stderr: "" })).toBe(true);
  expect(() => commandOutcome({ stdout: "invalid rows: 2", stderr: "" })).toThrow("seems to print a failure");
});
