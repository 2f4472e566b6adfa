/** Steps that the agent's own code or its server reports. */
import { expect, test } from "vitest";
import { traced } from "../../src/trace/traced.js";
import { agents, rawServer } from "../gateway/support.js";
import { model, project } from "../support/project.js";
import { outline, stepsOf } from "./support.js";

test("traced() only calls its function outside a run", () => {
  const counter = {
    count: 2,
    add: traced("add", function (more: number) {
      return this.count + more;
    }),
  };
  expect(counter.add(3)).toBe(5);
});

test("traced() records every kind, nests, and merges with the call that the model asked for", async () => {
  const provider = await model(({ lastUser }) =>
    lastUser === "Hi" ? { toolCalls: ["7", "8"].map((id) => ({ name: "refund", args: { id } })) } : "Fine",
  );
  const { of } = await agents(
    {
      kinds: `traced("flow", async () => {
        traced("polite", () => true, { kind: "guardrail" })("Hi");
        await traced("search", async () => ask("Rank these"), { kind: "retrieval" })("refunds", 3);
        await traced("revert", async () => { throw new Error("Too late"); }, { kind: "undo" })().catch(() => {});
        return traced("count", () => ({ total: 2n, seen: new Set([1]), by: new Map([["a", 1]]) }))().seen.size;
      }, { kind: "step" })`,
      merged: `async () => {
        await ask("Hi");
        const refund = traced("refund", async ({ id }) => ({ id, note: id === "8" ? await ask("Explain") : null }));
        return [await refund({ id: "8" }, { options: true }), await refund({ id: "7" })];
      }`,
      unrun: `() => ask("Hi")`,
    },
    provider.env,
  ).run();
  expect(outline(of.kinds.trace)).toBe("flow:step(polite:guardrail search:retrieval(model) revert:undo:failed count)");
  expect(of.kinds.trace.steps).toMatchObject([
    { result: 1 },
    { args: "Hi", result: true },
    { args: ["refunds", 3], result: "Fine" },
    { kind: "model" },
    { error: "Too late" },
    { result: { total: 2, seen: [1], by: { a: 1 } } },
  ]);
  expect(outline(of.merged.trace)).toBe("model refund refund:agent(model)");
  expect(stepsOf(of.merged, "tool")).toMatchObject([
    { args: { id: "7" }, result: { id: "7", note: null }, callId: expect.any(String) },
    { args: { id: "8" }, result: { id: "8", note: "Fine" }, callId: expect.any(String) },
  ]);
  expect(outline(of.unrun.trace)).toBe("model refund:requested refund:requested");
});

test("a URL agent's messages give this turn's calls, and without them the trace is unknown", async () => {
  const call = (id: string, name: string) => ({ id, type: "function", function: { name, arguments: '{"id":"7"}' } });
  const messages = [
    { role: "user", content: "Earlier" },
    { role: "assistant", tool_calls: [call("c0", "delete_order")] },
    { role: "user", content: "Refund 7" },
    { role: "assistant", tool_calls: [call("c1", "look"), call("c2", "refund")] },
    { role: "tool", tool_call_id: "c2", content: "refunded" },
    { role: "tool", tool_call_id: "c1", content: "delivered" },
    { role: "assistant", content: "Done" },
  ];
  const { url } = await rawServer((_, response) => response.end(JSON.stringify({ answer: "Done", messages })));
  const run = (more: object) => {
    const cases = [{ input: "Refund 7", expect: { tools: { required: ["refund"], forbidden: ["delete_order"] } } }];
    return project({
      "a.eval.yaml": JSON.stringify({ agent: { url, output: "answer", ...more }, repeats: 1, cases }),
    }).run();
  };
  const { attempts, artifact } = await run({ messages: "messages" });
  expect(attempts).toMatchObject([{ status: "passed", usd: null }]);
  expect(artifact.models).toEqual([]);
  expect(outline(attempts[0].trace)).toBe("model look refund model");
  expect(stepsOf(attempts[0], "tool").map(({ result }) => result)).toEqual(["delivered", "refunded"]);
  expect((await run({})).attempts).toMatchObject([{ status: "error", trace: null }]);
});
