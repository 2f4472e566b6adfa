import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { unmatched } from "../../src/checks/matching.js";
import { model, ref, run, seeded, tool } from "./support.js";

const named = (...names) => names.map((name) => ({ name }));
const judge = (tools, steps) => run({ expect: { tools } }, { steps });

test("a call listed twice must be made twice", async () => {
  expect((await judge({ required: named("a", "a") }, [tool("a")])).reason).toBe(
    "expect: required tool a is missing (1 such call, and each entry needs its own)",
  );
  expect((await judge({ required: named("a", "a") }, [tool("a"), tool("a")])).status).toBe("passed");
});

test("a loose entry does not take the call that a strict one needs", async () => {
  const required = [{ name: "a" }, { name: "a", args: { id: 1 } }];
  expect((await judge({ required }, [tool("a", { id: 1 }), tool("a", { id: 2 })])).status).toBe("passed");
});

test("the matching is as large as an exhaustive search finds", () => {
  const most = ([want, ...rest], free) =>
    want
      ? Math.max(
          most(rest, free),
          ...want
            .filter((o) => free.includes(o))
            .map(
              (o) =>
                1 +
                most(
                  rest,
                  free.filter((f) => f !== o),
                ),
            ),
        )
      : 0;
  const offers = [0, 1, 2, 3, 4];
  fc.assert(
    fc.property(fc.array(fc.subarray(offers, { maxLength: 3 }), { maxLength: 6 }), (wants) => {
      expect(unmatched(wants, offers, (want, offer) => want.includes(offer))).toHaveLength(
        wants.length - most(wants, offers),
      );
    }),
    { ...seeded, numRuns: 1000 },
  );
});

test("ordered names the entry that is missing", async () => {
  const ordered = named("A", "B", "A");
  expect((await judge({ ordered }, [tool("A"), tool("A"), tool("B")])).reason).toBe(
    "expect: ordered tool 3 of 3, A, is missing after B (called A, A, B)",
  );
  expect(
    (
      await judge(
        { ordered },
        [..."BACBCA"].map((name) => tool(name)),
      )
    ).status,
  ).toBe("passed");
});

test("none and unknown differ", async () => {
  expect((await judge({ forbidden: named("a") }, [model()])).status).toBe("passed");
  for (const spec of [{ tools: { forbidden: named("a") } }, { skills: { forbidden: ["a"] } }]) {
    expect(await run({ expect: spec })).toMatchObject({ status: "error", reason: expect.stringContaining("traced()") });
  }
});

test.each([
  ["required", undefined, "requested", "passed"],
  ["required", undefined, "failed", "passed"],
  ["required", "requested", "succeeded", "passed"],
  ["required", "succeeded", "requested", "failed"],
  ["required", "succeeded", "failed", "failed"],
  ["forbidden", undefined, "requested", "failed"],
  ["forbidden", "succeeded", "requested", "failed"],
  ["forbidden", "succeeded", "failed", "passed"],
])("%s with status %s, on a %s call: %s", async (list, status, reached, outcome) => {
  expect((await judge({ [list]: [{ name: "a", status }] }, [tool("a", {}, { status: reached })])).status).toBe(outcome);
});

test("an MCP tool answers to its own name", async () => {
  const steps = [tool("mcp__shop__delete_order")];
  expect((await judge({ forbidden: named("delete_order") }, steps)).status).toBe("failed");
  expect((await judge({ forbidden: named("order") }, steps)).status).toBe("passed");
});

test("the last turn counts, unless all are asked for", async () => {
  const performance = {
    turns: [1, 2].map((input) => ({ input, output: "ok" })),
    steps: [tool("Skill", {}, { skill: "policy" }), model({ turn: 2 })],
  };
  const status = async (spec) => (await run({ expect: spec }, performance)).status;
  expect(await status({ tools: { required: named("Skill") } })).toBe("failed");
  expect(await status({ skills: { forbidden: ["policy"] }, turns: "last" })).toBe("passed");
  expect(await status({ tools: { required: named("Skill"), turns: "all" }, skills: { required: ["policy"] } })).toBe(
    "passed",
  );
});

test.each([
  ["a function", ref(async ({ cents }) => cents <= 100)],
  ["a function that throws", ref(({ cents }) => cents <= 100 || JSON.parse(""))],
  ["a JSON Schema", { properties: { cents: { maximum: 100 } } }],
  ["a Standard Schema", ref(z.object({ cents: z.number().max(100) }))],
  [
    "a callable Standard Schema",
    ref(Object.assign(() => ({}), { "~standard": z.object({ cents: z.number().max(100) })["~standard"] })),
  ],
])("an invariant as %s holds for every call", async (_, refund) => {
  const steps = [
    tool("refund", { cents: 5 }),
    tool("other", { cents: 900 }),
    tool("refund", '{"ce', { status: "failed" }),
  ];
  expect((await judge({ invariants: { refund } }, steps)).status).toBe("passed");
  expect((await judge({ invariants: { refund } }, [...steps, tool("refund", { cents: 101 })])).reason).toContain(
    'invariant of refund is broken by {"cents":101}',
  );
});

test("an invariant that returns no boolean decides nothing", async () => {
  expect((await judge({ invariants: { a: ref(() => "yes") } }, [tool("a")])).status).toBe("error");
});
