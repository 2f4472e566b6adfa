// biome-ignore-all lint/suspicious/noTemplateCurlyInString: such text must stay data
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { draftCase } from "../../src/artifact/case-draft.js";
import { canonicalJson, type JsonObject } from "../../src/base/json.js";
import { addCase, tryCase } from "../../src/suite/case-writer/add-case.js";
import { project } from "../support/project.js";
import { casesIn, folderWith, loadYaml } from "./support.js";
import { workbook } from "./workbook.js";

const B = { name: "b", input: "it's" };

const hashOfCases = async (suite: string, testCase: JsonObject = B) => (await tryCase(suite, testCase, [])).hash;

/** The first file is the suite. Returns the text of the file that was written. */
async function added(files: Record<string, string>, testCase: JsonObject = B) {
  const suite = join(folderWith(files), Object.keys(files)[0]);
  return readFileSync(await addCase(suite, testCase, await hashOfCases(suite, testCase)), "utf8");
}

const naming = (file: string, text: string, columns = "") => ({
  "a.eval.yaml": `cases: ${file}\n${columns && `columns: ${columns}`}`,
  [file.replace(/#.*/, "")]: text,
});

/** What stands between « and » is to be inserted. */
const before = (marked: string) => marked.replace(/«.*?»/gs, "");
const after = (marked: string) => marked.replace(/[«»]/g, "");

test.each([
  [
    "ts",
    'export default defineSuite({\n  cases: [\n    { input: "a" }, // one\n    // {}, \n«    { name: "b", input: "it\'s" },\n»  ],\n});',
  ],
  [
    "ts",
    "export default {\r\n\tcases: [\r\n\t\t{\r\n\t\t\tinput: 'a'\r\n\t\t}«,» // x, y\r\n«\t\t{\r\n\t\t\tname: 'b',\r\n\t\t\tinput: 'it\\'s'\r\n\t\t}\r\n»\t]\r\n} satisfies Suite",
  ],
  ["js", '\ufeffmodule.exports = { cases: [{input: "é😀"}«, {name: "b", input: "it\'s"}»] };'],
  [
    "ts",
    'const cases = [«\n    { name: "b", input: "it\'s" },\n»] as Case[];\nconst suite = s.defineSuite<X>({\n    cases,\n});\nexport { suite as default };',
  ],
  [
    "mts",
    'import { defineSuite as d } from "x";\nexport default d({ cases: [{\n  "input": "a",\n}«, {\n  "name": "b",\n  "input": "it\'s",\n}»] });',
  ],
  ["mjs", 'export default { cases: [\n  ...more,\n\n  (one()),\n«\n  { name: "b", input: "it\'s" },\n»] };'],
  ["js", 'export default {\n  cases: [\n    // none yet\n«    { name: "b", input: "it\'s" }\n»  ]\n};'],
  ["yaml", "cases:\n  - input: a # one\n    # tags: [x]\n«  - name: b\n    input: it's\n»\n# Checks\nchecks: []\n"],
  ["yaml", "\ufeffcases:\r\n-   input: 'a'\r\n\r\n-   input: 'c'«\r\n\r\n-   name: 'b'\r\n    input: 'it''s'»"],
  ["yaml", "cases:\n  - input: |+\n      a\n\n«  - name: b\n    input: it's\n»name: x"],
  ["yaml", "cases:\n  - input: order #7\n«  - name: b\n    input: it's\n»"],
  ["yml", 'cases:\n  - { input: a } # one\n«  - { name: "b", input: "it\'s" }\n»'],
  ["yaml", '{ cases: [«{ name: "b", input: "it\'s" }»] }'],
  ["yaml", 'cases: [\n  { input: a }«,» # x, y\n«  { name: "b", input: "it\'s" }\n» ]\n'],
])("a .%s suite keeps its layout: %j", async (extension, marked) => {
  expect(await added({ [`a.eval.${extension}`]: before(marked) })).toBe(after(marked));
});

test.each([
  [
    "c.json#x.y",
    '{"x": {"y": [\n    {\n        "input": "a"\n    }«,\n    {\n        "name": "b",\n        "input": "it\'s"\n    }»\n]}}',
    "",
  ],
  ["c.json", '[{"input":"a"}«,{"name":"b","input":"it\'s"}»]', ""],
  [
    "c.jsonl",
    '{"id": "a", "q": {"text": "a"}}«\n{"id": "b", "q": {"text": "it\'s"}}\n»',
    "{ name: id, input: q.text }",
  ],
  ["c.jsonl", '«{"name":"b","input":"it\'s"}\n»', ""],
  ["c.yaml", "- input: a\n«- name: b\n  input: it's\n»", ""],
  ["c.csv", "\ufeffTitle\r\nQuestion;Owner;Name\r\na;al;x\r\n«it's;;b\r\n»", "{ input: question }"],
  ["c.tsv", "name\tinput\n«b\tit's\n»", ""],
])("%s keeps its layout: %j", async (file, marked, columns) => {
  expect(await added(naming(file, before(marked), columns))).toBe(after(marked));
});

test("an empty list in YAML becomes one of dashes", async () => {
  expect(await added({ "a.eval.yaml": "cases: [] # none\r\nrepeats: 1" })).toBe(
    "cases: # none\r\n  - name: b\r\n    input: it's\r\nrepeats: 1",
  );
});

test("text stays text in a spreadsheet", async () => {
  const text = await added(naming("c.csv", "name,input,tags\n"), { name: "=1+1", input: "[1]", tags: ["x"] });
  expect(text).toContain('" =1+1"');
  expect(await casesIn("c.csv", text)).toMatchObject([{ name: "=1+1", turns: ["[1]"], tags: ["x"] }]);
});

test.each([
  [{ "a.eval.ts": "export default { cases: rows.map(toCase) };" }, "not a list"],
  [{ "a.eval.ts": 'import { cases } from "./c.js";\nexport default { cases };' }, "not a list"],
  [{ "a.eval.ts": "export default translated({ cases: [] });" }, "not written out"],
  [naming("c.csv", "input\na\n"), "no column for `name`"],
  [naming("c.jsonl", '{"m":[{"text":"a"}]}', "{ input: m.0.text }"), "out of a list"],
  [naming("c.csv", "name,input\n", "{ reference: input }"), "would not read back"],
])("what cannot be written is handed back to paste: %j", async (files, reason) => {
  const faults = [{ message: expect.stringContaining(reason), hint: expect.stringContaining("it's") }];
  await expect(added(files)).rejects.toMatchObject({ code: "case.paste-needed", faults });
});

test.each([
  ["c.xlsx", workbook({ A: [["input"], ["a"]] })],
  ["c.txt", Buffer.from("\ufeffname\tinput\r\na\ta\r\n", "utf16le")],
  ["a.eval.yaml", Buffer.from("\ufeffcases:\r\n  - input: a\r\n", "utf16le")],
])("%s is left as it is, and the case is offered for pasting", async (name, bytes) => {
  const folder = folderWith({ "a.eval.yaml": `cases: ${name}`, [name]: bytes });
  await expect(addCase(join(folder, "a.eval.yaml"), B, "")).rejects.toMatchObject({
    code: "case.paste-needed",
    faults: [
      { message: expect.stringContaining("a workbook, or not in UTF-8"), hint: expect.stringContaining("it's") },
    ],
  });
  expect(readFileSync(join(folder, name)).equals(bytes)).toBe(true);
});

test.each([
  { "a.eval.ts": "export default { cases: [] };" },
  { "a.eval.yaml": "cases: []" },
  naming("c.jsonl", '{"input":"a"}\n'),
  naming("c.json", '[{"input":"a"}]'),
  naming("c.csv", "name,input,expect.tools\na,a,\n"),
])("a saved case keeps every digit of a long integer: %j", async (files) => {
  const id = 7300000000000000123n;
  const text = await added(files, {
    name: "b",
    input: { id },
    expect: { tools: { required: [{ name: "t", args: { id: -id } }] } },
  });
  expect(text.match(/-?7300\d+/g)).toEqual([`${id}`, `${-id}`]);
});

test("a changed file, a taken name and a wrong case are refused, and a save keeps mode and link", async () => {
  const text = 'const more = [{ input: "hi" }];\nexport default { cases: [...more, { name: `a`, input: f() }] };';
  const folder = folderWith({ "real.ts": text });
  const file = join(folder, "a.eval.ts");
  symlinkSync("real.ts", file);
  chmodSync(file, 0o660);
  const hash = await hashOfCases(file);
  for (const name of ["a ", "hi", "computed"]) {
    await expect(addCase(file, { ...B, name }, hash, ["computed"])).rejects.toMatchObject({
      code: "case.exists",
      exit: 4,
    });
  }
  for (const wrong of [{ name: "b" }, { ...B, expect: { contain: "x" } }, { input: Number.NaN }]) {
    await expect(addCase(file, wrong, hash)).rejects.toMatchObject({ exit: 3 });
  }
  expect(readFileSync(file, "utf8")).toBe(text);

  const both = await Promise.allSettled([addCase(file, B, hash), addCase(file, { ...B, name: "c" }, hash)]);
  expect(both.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { code: "file.changed", exit: 4 } },
  ]);
  expect([statSync(file).mode & 0o777, lstatSync(file).isSymbolicLink()]).toEqual([0o660, true]);
  expect(readdirSync(folder).sort()).toEqual(["a.eval.ts", "real.ts"]);
});

test("the hash covers the file of cases", async () => {
  const folder = folderWith(naming("c.jsonl", ""));
  const hash = await hashOfCases(join(folder, "a.eval.yaml"));
  writeFileSync(join(folder, "c.jsonl"), '{"input":"a"}');
  await expect(addCase(join(folder, "a.eval.yaml"), B, hash)).rejects.toMatchObject({ code: "file.changed" });
});

test("any data reads back equal", async () => {
  const pieces = [
    ..."`'\"\\\n\r\t #:-,[]{}|>&*!%\0\x85\xa0\u2028\u202e\ufeff",
    "\ud800",
    "${x}",
    "</script>",
    "*/",
    "$&",
  ];
  const words = ["__proto__", "<<", "---", "007", "+1", "1e3", "null", "no", "a", "name", "😀", "x".repeat(1100)];
  const unit = fc.constantFrom(...pieces, ...words);
  const text = fc.oneof(unit, fc.string({ unit, maxLength: 6 }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.constantFrom(true, null, 0, -1.5, 1e21, 1e-7),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }));
  const evaluated = async (code: string) => new Function(`const module = {}; ${code}; return module.exports.cases`)();
  const yaml = async (text: string) => (await loadYaml(text)).suite.cases;
  const agent = "agent: { url: 'http://127.0.0.1/' }";
  const homes: [Record<string, string>, (text: string) => Promise<{ context?: unknown }[]>][] = [
    [{ "a.eval.js": "module.exports = { cases: [{ input: 'a' }] }" }, evaluated],
    [{ "a.eval.js": "module.exports = {\n  cases: [],\n}" }, evaluated],
    [{ "a.eval.yaml": `cases:\r\n  - input: a\r\n\r\n  # end\r\n${agent}` }, yaml],
    [{ "a.eval.yaml": `${agent}\ncases:\n-   input: 'a'\n    tags:\n    - 'x'` }, yaml],
    [{ "a.eval.yaml": `cases: []\n${agent}` }, yaml],
    [naming("c.json", "[]"), (text) => casesIn("c.json", text)],
    [naming("c.jsonl", ""), (text) => casesIn("c.jsonl", text)],
    [naming("c.csv", "name;input;context"), (text) => casesIn("c.csv", text)],
  ];
  const property = fc.asyncProperty(fc.constantFrom(...homes), text, value, async ([files, read], key, item) => {
    const context = Object.fromEntries([[key, item]]) as JsonObject;
    const cases = await read(await added(files, { ...B, context }));
    expect(canonicalJson(cases.at(-1)?.context)).toBe(canonicalJson(context));
  });
  await fc.assert(property, { seed: 5, numRuns: 120 });
});

test("a case drafted from an attempt runs and passes, with its calls required once", async () => {
  const { dir, run } = project({
    "stillpass.config.yaml": "masks: [hunter2]",
    "a.eval.ts": `import { defineSuite, traced } from "stillpass";
const find = traced("find", async (args: object) => args);
export default defineSuite({
  repeats: 1,
  agent: async (id: string) => [await find({ id, ["__proto__"]: 1 }), await find({ id, ["__proto__"]: 1 })].length,
  cases: [{ name: "a", turns: ["\`\${7}\`", "8"], history: [{ input: "q", output: "r" }], context: { key: "hunter2" } }],
});`,
  });
  const [result] = (await run()).artifact.cases;
  const { testCase, notes } = draftCase(result, result.attempts[0], "saved");
  const required = ["`${7}`", "8"].map((id) => ({ name: "find", args: { id, ["__proto__"]: 1 } }));
  expect(testCase).toMatchObject({ history: result.history, expect: { tools: { required, turns: "all" } } });
  expect(notes[0]).toContain("`context.key` holds [masked]");

  const file = join(dir, "a.eval.ts");
  await addCase(file, testCase, await hashOfCases(file));
  const [, saved] = (await run()).artifact.cases;
  expect(saved).toMatchObject({ name: "saved", passed: 1, turns: result.turns });
  expect(canonicalJson(saved.expect)).toBe(canonicalJson(testCase.expect));
});
