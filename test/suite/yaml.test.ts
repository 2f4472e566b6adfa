import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { describeFault } from "../../src/base/errors.js";
import { parseYaml } from "../../src/suite/files/source.js";
import { resolveConfig } from "../../src/suite/resolve/config.js";
import { faultsOf, loadYaml } from "./support.js";

const read = async (text: string) => (await parseYaml("a.yaml", text)).value;
const config = async (text: string) => resolveConfig(await parseYaml("a.yaml", text));

test.each<[string, unknown]>([
  [
    "input: [no, 2024-03-05, 12:30, 007, -007, 0x1F, 1234e56]",
    { input: "no 2024-03-05 12:30 007 -007 0x1F 1234e56".split(" ") },
  ],
  ["%YAML 1.1\n---\ninput: 2024-03-05", { input: "2024-03-05" }],
  ["contains: [1.10, True]", { contains: ["1.10", "True"] }],
  [
    "required: [{ name: 1.0, args: { name: True, tags: [1.50] } }]",
    { required: [{ name: "1.0", args: { name: true, tags: [1.5] } }] },
  ],
  ["1.10: a", { "1.10": "a" }],
  ["timeout: 30s #slow\ninput: issue#7 # why", { timeout: "30s", input: "issue#7" }],
  ["input: “To be”\ncontains: '“a”'", { input: "“To be”", contains: "“a”" }],
  ["equals: [1,500]\ncontains: [1, 500, '1,500']", { equals: [1, 500], contains: [1, 500, "1,500"] }],
  ["x-a: &a { p: 1, q: 1 }\nx-b: &b { q: 2, r: 2 }\nc: { p: 0, <<: [*a, *b] }", { c: { p: 0, q: 1, r: 2 } }],
])("%j is read as it was meant", async (text, value) => {
  expect(await read(text)).toEqual(value);
});

const doubling = (first: string, twice: (alias: string) => string) =>
  [`a0: &a0 ${first}`, ...Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} ${twice(`*a${at}`)}`)].join(
    "\n",
  );

test.each([
  ["a: 1\ninput: Where is order #7?", "a.yaml:2: YAML ends this text at the #"],
  ["masks:\n  - pass #word", "a.yaml:2: YAML ends this text at the #"],
  ["notContains: “sorry”", "curly quotes"],
  ["forbidden: [“a, b”]", "curly quotes"],
  ["context: { city: Paris, France }", "a comma ends the text"],
  ["json: { total: 1,500 }", "a comma ends the text"],
  ["contains: [1,500]", "the comma in a number"],
  ["notContains: [a, costs $1,500.00]", "the comma in a number"],
  ["input: {{name}}", "has no value"],
  ["input:\nname: a", "a.yaml:1: `input` has no value"],
  ["- input: a\n  input: b", "a.yaml:2: This key is given twice"],
  ['matches: "\\d+"', "single quotes"],
  ["a:\n\tb: 1", "Tabs are not allowed"],
  ["a: &a [*a]", "no whole value before it"],
  ["a: { <<: 1 }", "merges only objects"],
  [`a: ${"[".repeat(5000)}${"]".repeat(5000)}`, "nested too deep"],
  [doubling("[]", (alias) => `[${alias}, ${alias}]`), "aliases expand to over 100 MB"],
  [doubling("{ k: 1 }", (alias) => `{ <<: [${alias}, ${alias}] }`), "aliases expand to over 100 MB"],
])("slip %# is named", async (text, words) => {
  expect((await faultsOf(read(text))).map(describeFault)).toEqual([expect.stringContaining(words)]);
});

test("yes and no are flags where a flag is asked for, and text elsewhere", async () => {
  const { suite } = await loadYaml(
    "agent: { command: [cat], gateway: off }\nshadow: yes\ncases: [{ input: no, expect: { equals: no, ignoreCase: Yes } }]",
  );
  expect(suite).toMatchObject({
    agent: { gateway: false },
    settings: { shadow: true },
    cases: [{ turns: ["no"], expect: { equals: "no", ignoreCase: true } }],
  });
});

test("a config may have empty sections, and a number as a mask", async () => {
  expect(await config("providers:\n  # a: b\nmasks: [4711, 007]")).toMatchObject({
    providers: {},
    masks: ["4711", "007"],
  });
});

test.each([
  ['masks: [{ pattern: "\\bAC[0-9]+" }]', "backspace"],
  ["masks: [{ pattern: '\\AAC' }]", "holds \\A"],
  ["masks: [{ pattern: '[[:digit:]]+' }]", "holds [:digit:]"],
  ["masks: [{ env: $TOKEN }]", "not the name of a variable"],
  ["providers: { a: { keyEnv: sk-proj-hunter2 } }", "not the name of a variable"],
])("%s would hide nothing, and is refused", async (text, words) => {
  const told = (await faultsOf(config(text))).map(describeFault);
  expect(told).toEqual([expect.stringContaining(words)]);
  expect(told[0]).not.toContain("hunter2");
});

test("what the library writes, with aliases and in either style, is read as the library reads it", async () => {
  const value = fc.dictionary(fc.string({ maxLength: 4 }), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 3 });
  const property = fc.asyncProperty(value, fc.constantFrom("any" as const, "flow" as const), async (shared, style) => {
    const text = stringify({ input: [shared, shared] }, { collectionStyle: style, compat: "yaml-1.1" });
    fc.pre(!/\d{16}|<</.test(text));
    expect(JSON.stringify(await read(text))).toBe(JSON.stringify(parse(text)));
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});

test("a schedule may be a bare cron or interval", async () => {
  const routine = (schedule: string) =>
    config(`routines: [{ name: a, budget: 1, dailyBudget: 2, schedule: ${schedule} }]`);
  expect((await routine("[0 3 * * *, 6h]")).routines?.[0]?.schedule).toEqual([{ cron: "0 3 * * *" }, { every: "6h" }]);
  for (const wrong of ["nightly", "0 25 * * *", "0s"]) expect(await faultsOf(routine(wrong))).toHaveLength(1);
});
