import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CheckUndecided } from "../../src/checks/undecided.js";
import { model, run, seeded, tool } from "./support.js";

const only = (check, performance) => run({ checks: [{ name: "c", run: check }] }, performance);
const behaviours = {
  passed: () => true,
  failed: () => false,
  error: () => Promise.reject(new CheckUndecided("no way")),
};

test("the cascade orders, skips and ranks any mix of results", async () => {
  const mixes = fc.array(fc.constantFrom("passed", "failed", "error"), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(mixes, fc.constantFrom("run-all", "stop-at-first-failure"), async (mix, cascade) => {
      const checks = mix.map((status, at) => ({ name: `c${at}`, run: vi.fn(behaviours[status]) }));
      const stop = cascade === "run-all" ? -1 : mix.findIndex((status) => status !== "passed");
      const ran = stop < 0 ? mix : mix.slice(0, stop + 1);
      const result = await run({ checks, cascade });
      expect(result.status).toBe(["failed", "error"].find((status) => ran.includes(status)) ?? "passed");
      expect(result.checks).toMatchObject(
        mix.map((status, at) => (at < ran.length ? { status } : { status: "skipped", skippedBy: `c${stop}` })),
      );
      expect(checks.filter((check) => check.run.mock.calls.length > 0)).toHaveLength(ran.length);
    }),
    seeded,
  );
});

test("expect comes first", async () => {
  const { checks } = await run({ expect: { equals: "x" }, checks: [{ name: "c", run: () => true }] });
  expect(checks[1]).toEqual({ name: "c", status: "skipped", skippedBy: "expect" });
});

test("a check that throws fails with its message", async () => {
  const result = await only(() => Promise.reject(new Error("two refunds")));
  expect(result).toMatchObject({ status: "failed", reason: "c: two refunds" });
});

test("Undecided is known from another copy of the library", async () => {
  const foreign = Object.assign(new Error("judge is down"), { [Symbol.for("stillpass.undecided")]: true });
  expect((await only(() => Promise.reject(foreign))).status).toBe("error");
});

test.each([
  [undefined],
  [null],
  [1],
  [0],
  ["true"],
  [[]],
  [{}],
  [{ passed: "yes" }],
  [{ pass: true }],
  [1n],
  [() => true],
])("returning %s is an error", async (outcome) => {
  expect(await only(() => outcome)).toMatchObject({ status: "error", reason: expect.stringContaining("Return true") });
});

test("a pass keeps its reason and its metrics", async () => {
  const { checks } = await only(() => ({
    passed: true,
    reason: "fine",
    metrics: { words: 3, ratio: 0 / 0, ok: true },
  }));
  expect(checks).toEqual([{ name: "c", status: "passed", reason: "fine", metrics: { words: 3, ok: true } }]);
});

test("a code check's failure on an empty answer says so", async () => {
  expect((await only(() => false, { output: "" })).reason).toBe("c: returned false (the answer is empty)");
});

test("the context shows the last turn, and every turn under turns", async () => {
  const check = vi.fn(() => true);
  const dir = vi.fn(() => "folder");
  const steps = [tool("a"), model({ turn: 2 }), tool("Skill", {}, { turn: 2, skill: "policy" })];
  const turns = [1, 2].map((n) => ({ input: `in ${n}`, output: `out ${n}` }));
  await only(check, { turns, steps, dir, reference: 4 });
  const [seen] = check.mock.lastCall;
  expect([seen.input, seen.output, seen.reference]).toEqual(["in 2", "out 2", 4]);
  expect(seen.trace).toEqual({
    known: true,
    steps: steps.slice(1),
    modelCalls: [steps[1]],
    toolCalls: [steps[2]],
    skills: ["policy"],
  });
  expect(seen.turns[0].trace.toolCalls).toEqual([steps[0]]);
  expect(dir).not.toHaveBeenCalled();
  expect(seen.dir).toBe("folder");
});

test("an unknown trace can be asked about and printed, but not read", async () => {
  expect((await only(({ trace }) => trace.toolCalls.length === 0)).status).toBe("error");
  expect((await only(({ trace }) => JSON.stringify(trace) === '{"known":false}')).status).toBe("passed");
});

test("a check cannot change what the next one sees, except through state", async () => {
  const performance = { output: [2, 1], reference: [1], context: { a: 1 }, steps: [tool("a", { id: 1 })], state: [] };
  const meddle = ({ output, reference, context, trace, turns, state }) => {
    output.sort();
    reference.pop();
    context.a = 2;
    trace.toolCalls.pop().args.id = 2;
    turns[0].output.pop();
    return state.push("seen") === 1;
  };
  const look = ({ output, reference, context, trace, state }) => {
    expect([output, reference, context, trace.toolCalls[0].args, state]).toEqual([
      [2, 1],
      [1],
      { a: 1 },
      { id: 1 },
      ["seen"],
    ]);
    return true;
  };
  const { status } = await run(
    { checks: [meddle, look].map((check) => ({ name: check.name, run: check })) },
    performance,
  );
  expect(status).toBe("passed");
});
