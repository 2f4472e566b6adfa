import { expect, test } from "vitest";
import * as z from "zod";
import { check } from "../../src/suite/define.js";
import { casesIn, load } from "./support.js";

const casesOf = async (...args: Parameters<typeof load>) => (await load(...args)).suite.cases;
const identity = ({ name, inputHash, gradingHash }) => ({ name, inputHash, gradingHash });

test("rows that are reordered, with one inserted, keep their names and hashes", async () => {
  const before = await casesIn("c.csv", "input,context.user\na,1\na,2\nb,");
  const after = await casesIn("c.csv", "context.user,input\n,b\n,new\n2,a\n1,a");
  expect(after).toEqual(expect.arrayContaining(before));
});

test("code does not count by its case's place in the list", async () => {
  const expectation = { schema: z.string(), tools: { invariants: { pay: () => true } } };
  const coded = { input: "a", expect: expectation, checks: [check("c", () => true)] };
  const [first] = await casesOf({ cases: [coded] });
  const [, second] = await casesOf({ cases: [{ input: "b" }, coded] });
  expect(identity(second)).toEqual(identity(first));
});

test("derived names are short, readable and distinct", async () => {
  const long = "Please refund my order. ".repeat(10);
  const cases = [
    { input: "Hello" },
    { input: "Hello\n" },
    { turns: ["Hello", "Bye"] },
    { input: "Hello", history: [{ input: "a", output: "b" }] },
    { input: "Hello", context: { user: 1 } },
    { input: { order: 7, items: ["a", "b"] } },
    { input: `${long}1` },
    { input: `${long}2` },
    { input: "" },
  ];
  const names = (await casesOf({ cases })).map(({ name }) => name.replace(/#\w{8}$/, "#"));
  const cut = `${long.slice(0, 59)}… #`;
  expect(names).toEqual(["Hello", ...Array(4).fill("Hello #"), "items: a, b, order: 7 #", cut, cut, "(empty) #"]);
});

test("no name holds any part of a secret, and masked names stay distinct", async () => {
  const mask = (text: string) => text.replace(/secret"\s+\w{40}/g, "[masked]");
  const [one, two] = ["1", "2"].map((digit) => `secret"\n ${digit.repeat(40)}`);
  const cases = [
    { input: `${"x".repeat(40)} ${one}` },
    { input: { key: one } },
    { name: one, input: 1 },
    { name: two, input: 1 },
  ];
  for (const { name } of await casesOf({ cases }, { mask })) expect(name).toMatch(/^[^"]*\[masked\] #\w{8}$/);
});

const files = { "grade.ts": "a\nb", "grade.py": "a", "repo/src/x": "a" };
const suite = {
  checks: [{ module: "grade.ts" }, { name: "py", command: [process.execPath, "grade.py", "./out"] }],
  workdir: { from: "repo" },
};
const one = { name: "n", input: { a: 1, b: 2 }, expect: { schema: z.string() } };

test.each<[string, object, object, object, string[]]>([
  ["another folder", {}, {}, {}, []],
  ["key order, tags and repeats", { repeats: 9 }, { input: { b: 2, a: 1 }, tags: ["t"] }, {}, []],
  ["line ends and caches", {}, {}, { "grade.ts": "a\r\nb", "repo/__pycache__/x": "" }, []],
  ["the input", {}, { input: { a: 1 } }, {}, ["inputHash"]],
  ["the context", {}, { context: { a: 1 } }, {}, ["inputHash"]],
  ["the history", {}, { history: [{ input: 1, output: 2 }] }, {}, ["inputHash"]],
  ["the working folder", {}, {}, { "repo/src/x": "b" }, ["inputHash"]],
  ["the reference", {}, { reference: 1 }, {}, ["gradingHash"]],
  ["a schema", {}, { expect: { schema: z.number() } }, {}, ["gradingHash"]],
  ["a case's check", {}, { checks: [check("c", () => true)] }, {}, ["gradingHash"]],
  ["the cascade", { cascade: "run-all" }, {}, {}, ["gradingHash"]],
  ["a check's module", {}, {}, { "grade.ts": "c" }, ["gradingHash"]],
  ["a check's script", {}, {}, { "grade.py": "c" }, ["gradingHash"]],
])("what a change of %s does to the hashes", async (_, ofSuite, ofCase, ofFiles, changed) => {
  const [before] = await casesOf({ ...suite, cases: [one] }, { files });
  const edited = { ...suite, ...ofSuite, cases: [{ ...one, ...ofCase }] };
  const [after] = await casesOf(edited, { files: { ...files, ...ofFiles } });
  expect(["inputHash", "gradingHash"].filter((hash) => before[hash] !== after[hash])).toEqual(changed);
});
