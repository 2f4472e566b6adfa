import { expect, test } from "vitest";
import { maskTrace } from "../../src/artifact/masking.js";
import { runJudge } from "../../src/checks/judge/judge.js";
import { totalsOf } from "../../src/jobs/totals.js";
import { model, ref, run, tool } from "./support.js";

const partial = (missing) => ({
  steps: [model({ usd: 0.5, inputTokens: 3 }), tool("get_order", { id: 7 })],
  gaps: [{ missing, reason: "a part was not seen. Do this." }],
});
const [refund, getOrder] = [[{ name: "refund" }], [{ name: "get_order" }]];

test.each([
  [{ tools: { forbidden: refund } }, "error"],
  [{ tools: { forbidden: getOrder } }, "failed"],
  [{ tools: { required: getOrder } }, "passed"],
  [{ tools: { required: refund } }, "error"],
  [{ tools: { required: getOrder, forbidden: refund } }, "error"],
  [{ tools: { ordered: [...getOrder, ...refund] } }, "error"],
  [{ tools: { invariants: { get_order: ref(() => true) } } }, "error"],
  [{ tools: { invariants: { get_order: ref(() => false) } } }, "failed"],
  [{ skills: { forbidden: ["refunds"] } }, "error"],
  [{ skills: { required: ["refunds"] } }, "error"],
])("a partial trace proves only the calls that it holds: %j is %s", async (rules, status) => {
  for (const missing of ["tool-calls", "model-calls"]) {
    const result = await run({ expect: rules }, { trace: partial(missing) });
    expect(result.status).toBe(status);
    if (status === "error") expect(result.reason).toContain("the trace is partial: a part was not seen. Do this.");
  }
});

test.each([
  ["tool-calls", "passed"],
  ["model-calls", "error"],
])("with %s missing, checks on cost and tokens are %s", async (missing, status) => {
  const given = { trace: partial(missing), usd: 0.5 };
  expect((await run({ expect: { maxUsd: 1 } }, given)).status).toBe(status);
  const checks = [{ name: "tokens", run: ({ trace }) => trace.modelCalls[0].inputTokens < 9 }];
  expect((await run({ checks }, given)).status).toBe(status);
  expect(totalsOf(given.trace)).toMatchObject({ toolCalls: null, usd: status === "passed" ? 0.5 : null });
});

test.each([
  [({ trace }) => trace.toolCalls.length === 1, "error"],
  [({ trace }) => trace.steps.length === 2, "error"],
  [({ turns }) => turns.every(({ trace }) => !trace?.toolCalls.some(({ name }) => name === "refund")), "error"],
  [({ trace, turns }) => !trace.known && JSON.parse(JSON.stringify(turns))[0].trace === null, "passed"],
  [({ output }) => output === "done", "passed"],
])("a code check on a partial trace: %s is %s", async (check, status) => {
  const result = await run({ checks: [{ name: "own", run: check }] }, { trace: partial("tool-calls") });
  expect(result.status).toBe(status);
});

test.each([
  ["search", "passed"],
  ["refund", "error"],
])("where only calls of %s may be missing, forbidding refund is %s", async (hidden, status) => {
  const trace = { steps: [], gaps: [{ missing: "tool-calls", tools: [hidden], reason: "it is not wrapped." }] };
  expect((await run({ expect: { tools: { forbidden: [{ name: "Refund" }] } } }, { trace })).status).toBe(status);
});

test("a judge is not shown a partial trace", async () => {
  const judging = runJudge({ trace: true }, { turns: [], trace: partial("tool-calls") }, undefined, undefined);
  await expect(judging).rejects.toThrow("the trace is partial");
});

test("masking keeps a trace partial", () => {
  const masked = maskTrace({ ...partial("tool-calls"), steps: [] }, { value: (text) => text.replace("part", "[x]") });
  expect(masked.gaps).toEqual([{ missing: "tool-calls", reason: "a [x] was not seen. Do this." }]);
});
