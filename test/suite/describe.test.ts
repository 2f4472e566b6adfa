import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { describe, isCodeRef, lookUp } from "../../src/suite/serialize.js";

test("JSON is described as itself", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(JSON.stringify(describe(value, "suite"))).toBe(JSON.stringify(value));
  });
  fc.assert(property, { seed: 1 });
});

test("code is found again from its description", () => {
  const config = { list: [1, { run: () => 42, schema: z.string() }] };
  const { run, schema } = JSON.parse(JSON.stringify(describe(config, "config"))).list[1];
  expect(run).toEqual({ $code: ["config", "list", 1, "run"], source: "() => 42" });
  expect(isCodeRef(schema) && schema.source).toContain('"type":"string"');
  expect({ run: lookUp({ config }, run), schema: lookUp({ config }, schema) }).toEqual(config.list[1]);
});

test("what JSON cannot hold is named", () => {
  class Order {
    id = 7;
  }
  const loop = { self: {} };
  loop.self = loop;
  const shared = { a: 1 };
  const value = { gone: undefined, order: new Order(), twice: [shared, shared], pattern: /a/i, loop };
  expect(describe(value, "suite")).toStrictEqual({
    order: { id: 7 },
    twice: [shared, shared],
    pattern: { $regex: "a", flags: "i" },
    loop: { self: { $unsupported: "a circular reference" } },
  });
  expect(describe([new Set(), new URL("http://localhost"), 1n, Number.NaN, undefined], "suite")).toEqual(
    ["an instance of Set", "an instance of URL", "a BigInt", "NaN", "undefined"].map((what) => ({
      $unsupported: what,
    })),
  );
});

test("a densely linked object is not walked along every route", () => {
  const nodes = Array.from({ length: 30 }, () => ({ links: [] as unknown[] }));
  for (const node of nodes) node.links.push(...nodes);
  expect(JSON.stringify(describe(nodes[0], "suite")).length).toBeLessThan(100_000);
});
