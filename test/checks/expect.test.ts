import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { model, reasonOf, ref, run, seeded, statusOf, tool } from "./support.js";

const pattern = ($regex, flags = "") => [{ $regex, flags }];
const person = { type: "object", required: ["name"], properties: { age: { type: "integer" } } };

test.each([
  [{ equals: "yes" }, " yes\n", "passed"],
  [{ equals: "yes" }, "Yes", "failed"],
  [{ equals: "yes", ignoreCase: true }, "Yes", "passed"],
  [{ equals: "é\r\nb" }, "e\u0301\nb", "passed"],
  [{ equals: "42" }, 42, "passed"],
  [{ equals: "1.50" }, 1.5, "passed"],
  [{ equals: "007" }, 7, "failed"],
  [{ equals: "1.50" }, "1.5", "failed"],
  [{ equals: "TRUE" }, true, "passed"],
  [{ equals: 42 }, "42\n", "passed"],
  [{ equals: 0 }, "", "failed"],
  [{ equals: null }, "text", "failed"],
  [{ equals: { a: 1, b: 2 } }, { b: 2, a: 1 }, "passed"],
  [{ equals: { a: 1 } }, { a: 1, b: 2 }, "failed"],
  [{ equals: { a: 1 } }, '{ "a": 1 }', "passed"],
  [{ contains: ["a", "B"], ignoreCase: true }, "A b", "passed"],
  [{ contains: ['said "hi"\nthen'] }, { reply: ['She said "hi"\nthen left'] }, "passed"],
  [{ contains: ["refund"] }, { refund: false }, "failed"],
  [{ contains: ['"refund":false'] }, { refund: false }, "passed"],
  [{ notContains: ["error"] }, { error: null, text: "fine" }, "passed"],
  [{ notContains: ["error"] }, { text: "an error" }, "failed"],
  [{ matches: pattern("^yes$", "g") }, "yes\n", "passed"],
  [{ matches: pattern("^yes$", "i"), ignoreCase: true }, { verdict: "YES" }, "passed"],
  [{ matches: pattern("^yes$") }, "yes and no", "failed"],
  [{ json: { a: { b: 1 } } }, { a: { b: 1, c: 2 }, d: 3 }, "passed"],
  [{ json: { a: null } }, {}, "failed"],
  [{ json: { a: "1" } }, { a: 1 }, "failed"],
  [{ json: [{ a: 1 }] }, [{ a: 1, b: 2 }], "passed"],
  [{ json: [1, 2] }, [2, 1], "failed"],
  [{ json: [] }, [1], "failed"],
  [{ json: {} }, [], "failed"],
  [{ json: { a: 2 } }, 'Draft:\n```json\n{"a":1}\n```\nFinal:\r\n```\r\n{"a":2}\r\n```\r\n', "passed"],
  [{ json: { a: "}" } }, 'As {name} says [1], it is {"a": "}"} [2].', "passed"],
  [{ json: { b: 1 } }, '{"a": {"b": 1}, "c": "cut', "failed"],
  [{ json: { b: 1 } }, '{a: {"b": 1}}', "failed"],
  [{ schema: person }, 'Here: {"name": "Ada"}', "passed"],
  [{ schema: person }, "Ada", "failed"],
  [{ schema: { required: ["name"] } }, "Ada [1]", "failed"],
  [{ schema: { items: { type: "number" } } }, "Ada", "failed"],
  [{ schema: { enum: ["yes", "no"] } }, "yes", "passed"],
  [{ schema: { type: "string" } }, "42", "passed"],
  [{ schema: { $ref: "#/$defs/lost" } }, {}, "error"],
  [{ schema: ref(z.object({ name: z.string() })) }, '```json\n{"name": "Ada"}\n```', "passed"],
  [{ schema: ref(z.string().refine(async (text) => text === "yes")) }, "no", "failed"],
])("%j on %j is %s", async (spec, output, status) => {
  expect(await statusOf(spec, output)).toBe(status);
});

test("one reason names every broken expectation, with what was seen", async () => {
  const spec = {
    contains: ["refund", "order"],
    notContains: ["cannot"],
    tools: { required: [{ name: "refund", args: { orderId: "7" } }], forbidden: [{ name: "delete_order" }] },
    skills: { required: ["policy"] },
    maxSeconds: 0.5,
    maxUsd: 0.01,
  };
  const steps = [tool("refund", { orderId: "8" }), tool("delete_order", { orderId: "7" })];
  const { checks } = await run({ expect: spec }, { output: "I cannot find the order", steps, usd: 0.012345 });
  expect(checks[0].reason.split("; ")).toEqual([
    'does not contain "refund"',
    'must not contain "cannot"',
    'the answer was "I cannot find the order"',
    'required tool refund {"orderId":"7"} is missing (called with {"orderId":"8"})',
    "required skill policy is missing (no skill was loaded)",
    'forbidden tool delete_order was called with {"orderId":"7"}',
    "took 1 s, over maxSeconds 0.5",
    "cost $0.0123, over maxUsd 0.01",
  ]);
});

test("json and schema name the place", async () => {
  expect(await reasonOf({ json: { items: [{ id: 1 }], ok: true } }, { items: [{ id: 2 }] })).toContain(
    "json: items[0].id is 2 (expected 1), ok is missing (expected true)",
  );
  expect(await reasonOf({ schema: { ...person, additionalProperties: false } }, { age: "9", x: 1 })).toContain(
    'schema: Instance does not have required property "name", age: Instance type "string" is invalid. ' +
      'Expected "integer", Property "x" does not match additional properties schema;',
  );
  expect(await reasonOf({ schema: ref(z.object({ a: z.array(z.string()) })) }, { a: [1] })).toContain("schema: a.0: ");
});

test.each([
  [" \n", model(), "expect: the answer is empty; "],
  [null, model({ finish: "refusal", text: "I won't" }), 'expect: the model refused: "I won\'t"; '],
  ["", model({ finish: "filtered" }), "expect: the provider's content filter stopped the answer; "],
  ["The capital is Pa", model({ finish: "length" }), "expect: the answer was cut at the token limit; "],
  ["Rome", model(), "expect: does not contain"],
])("the failure of %j has a reason of its own", async (output, step, start) => {
  const { status, reason } = await run({ expect: { contains: ["Paris"] } }, { output, steps: [step] });
  expect([status, reason.slice(0, start.length)]).toEqual(["failed", start]);
});

test("an unknown cost is an error, unless something else is broken", async () => {
  expect(await reasonOf({ maxUsd: 1 }, "a")).toContain("`prices`");
  expect(await statusOf({ maxUsd: 1 }, "a")).toBe("error");
  expect(await statusOf({ maxUsd: 1, equals: "b" }, "a")).toBe("failed");
  expect((await run({ expect: { maxUsd: 0.3 } }, { usd: 0.1 + 0.2 })).status).toBe("passed");
});

test("any JSON object is found in prose, fenced or not", async () => {
  const wrap = fc.constantFrom(
    (json) => `Sure [1]: ${json} Anything else?`,
    (json) => `Sure:\n\`\`\`json\n${json}\n\`\`\`\nDone.`,
  );
  await fc.assert(
    fc.asyncProperty(fc.jsonValue(), wrap, fc.constantFrom(0, 2), async (value, inProse, indent) => {
      const text = JSON.stringify({ value, extra: 1 }, null, indent);
      expect(await statusOf({ json: { value } }, inProse(text))).toBe("passed");
    }),
    seeded,
  );
});

test("no part of a secret survives cutting, escaping or parsing", async () => {
  const secret = 'QZX"\n{"k":"QZX"} 987654';
  const mask = (text) => text.replaceAll(secret, "[masked]");
  const spec = {
    equals: "x",
    number: { value: 1, tolerance: 0 },
    json: { k: 1 },
    schema: ref({ "~standard": { validate: (value) => ({ issues: [{ message: JSON.stringify(value) }] }) } }),
    tools: { forbidden: [{ name: "a" }], invariants: { a: ref((args) => JSON.parse(args.text)) } },
  };
  await fc.assert(
    fc.asyncProperty(fc.nat(250), fc.boolean(), async (padding, asJson) => {
      const text = `${"x".repeat(padding)} ${secret}`;
      const checks = [
        { name: "throws", run: () => Promise.reject(new Error("x".repeat(3750) + text)) },
        { name: "reports", run: () => ({ passed: true, reason: text, metrics: { text } }) },
        { name: "strays", run: () => text },
      ];
      const steps = [tool("a", { text, [text]: 1 }), model({ finish: "refusal", text })];
      const result = await run(
        { expect: spec, checks, mask, cascade: "run-all" },
        { output: asJson ? { k: text } : text, steps },
      );
      expect(JSON.stringify(result)).not.toMatch(/Q|9876/);
    }),
    seeded,
  );
});

test("an answer that is nested deeper than the stack is unequal, and says so", async () => {
  const deep = "[".repeat(50_000) + "]".repeat(50_000);
  expect(await reasonOf({ equals: [[]] }, deep)).toContain("does not equal [[]]");
});
