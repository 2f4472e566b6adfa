import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeFault } from "../../src/base/errors.js";
import { casesIn, faultsOf, load } from "./support.js";
import { workbook } from "./workbook.js";

const CLEAN = `name,input,reference,expect.contains,context.orderId
refund,"Refund it,
please",007,refund,007
7,"{""order"": 7}",,"[""a"",""b""]",
`;
const withSeparator = (separator: string) => CLEAN.replace(/,(?!\n?please|""b)/g, separator);

test("a clean table gives its cases", async () => {
  expect(await casesIn("c.csv", CLEAN)).toMatchObject([
    {
      name: "refund",
      turns: ["Refund it,\nplease"],
      reference: "007",
      expect: { contains: ["refund"] },
      context: { orderId: "007" },
    },
    { name: "7", turns: [{ order: 7 }], expect: { contains: ["a", "b"] } },
  ]);
});

const records = [
  {
    name: "refund",
    input: "Refund it,\nplease",
    reference: "007",
    expect: { contains: "refund" },
    context: { orderId: "007" },
  },
  { Name: 7, input: { order: 7 }, reference: null, "expect.contains": ["a", "b"] },
];
const SHEET = [
  ["Refunds, March"],
  [],
  ["name", "Input ", "reference", "expect.contains", "context.orderId"],
  ["refund", "Refund it,\nplease", "007", "refund", "007"],
  [],
  [7, '{"order": 7}', undefined, '["a","b"]'],
];
const lines = records.map((record) => JSON.stringify(record));

test.each([
  ["a byte-order mark and CRLF", "c.csv", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["CR", "c.CSV", CLEAN.replaceAll("\n", "\r")],
  ["semicolons", "c.csv", withSeparator(";")],
  ["tabs", "c.tsv", withSeparator("\t")],
  ["spaces around separators", "c.csv", withSeparator(" , ")],
  ["a sep= line", "c.csv", `sep=^\n${withSeparator("^")}`],
  ["a title", "c.csv", `Refunds, March; draft\nName\n,,,,\n${CLEAN}`],
  ["empty rows", "c.csv", `\n${CLEAN.replace("\n7", "\n\n, ,,,\n7")}\n\n`],
  ["headers as typed", "c.csv", CLEAN.replace("name,input", "NAME,Input ").replace("expect.c", "Expect C")],
  ["its header twice", "c.csv", CLEAN.replace("\n7", `\n${CLEAN.split("\n")[0]}\n7`)],
  ["a separator after each row", "c.csv", CLEAN.replace("007\n7", "007,\n7").replace(/,\n$/, ",,\n")],
  [
    "notes in a column without a name",
    "c.txt",
    withSeparator("\t")
      .replace(/(Id|007|\t)\n/g, "$1\t\t\n")
      .replace(/\n$/, "note"),
  ],
  ["Markdown's rule", "c.csv", withSeparator("|").replace("\n", "\n---|:--|--:|---|---\n")],
  ["Excel's Unicode text", "c.txt", Buffer.from(`\ufeff${withSeparator("\t").replaceAll("\n", "\r\n")}`, "utf16le")],
  ["big-endian UTF-16", "c.csv", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["a workbook", "c.xlsx", workbook({ Notes: [["Read me"]], Cases: SHEET })],
  ["a chosen sheet", "c.xlsx#new cases", workbook({ Old: [["input"], ["a"]], "New cases": SHEET })],
  ["JSON", "c.json", JSON.stringify(records)],
  ["JSON under a key", "c.json", JSON.stringify({ evaluators: [{}], tests: records })],
  ["a chosen list", "c.json#data.b", JSON.stringify({ data: { a: [{}], b: records } })],
  ["JSON lines", "c.ndjson", `\ufeff${lines.join("\r\n\r\n")}`],
  ["YAML", "c.yml", `cases:\r  - ${lines.join("\r  - ")}`],
])("a file with %s gives the same cases", async (_, name, content) => {
  expect(await casesIn(name, content)).toEqual(await casesIn("c.csv", CLEAN));
});

test("in a file of one column, separators are text", async () => {
  const cases = await casesIn("c.csv", 'Question\nHello, you; all\n"Bye, you"\n', { input: "question" });
  expect(cases.map(({ turns }) => turns)).toEqual([["Hello, you; all"], ["Bye, you"]]);
});

test.each<[string, string, object]>([
  ["reference", "42", { reference: "42" }],
  ["reference", "[urgent] help", { reference: "[urgent] help" }],
  ["reference", '"[1]"', { reference: "[1]" }],
  ["reference", '{"id": 12345678901234567890}', { reference: { id: "12345678901234567890" } }],
  ["expect.contains", "a, b", { expect: { contains: ["a, b"] } }],
  ["expect.contains", "[1]", { expect: { contains: ["[1]"] } }],
  ["expect.matches", "[0-9]+", { expect: { matches: [{ $regex: "[0-9]+" }] } }],
  ["expect.number", "-12,5", { expect: { number: { value: -12.5 } } }],
  ["expect.maxUsd", "0,005", { expect: { maxUsd: 0.005 } }],
  ["expect.ignoreCase", "TRUE", { expect: { ignoreCase: true } }],
  ["expect.json.total", "42", { expect: { json: { total: 42 } } }],
  ["expect.json.id", "007", { expect: { json: { id: "007" } } }],
  ["expect.tools.required", "a, b", { expect: { tools: { required: [{ name: "a" }, { name: "b" }] } } }],
  ["expect.skills", '{"forbidden": ["a"]}', { expect: { skills: { forbidden: ["a"] } } }],
  ["expect.ignoreCase", "0.0", { expect: { ignoreCase: false } }],
  ["tags", "a; b", { tags: ["a", "b"] }],
  ["variants", "[urgent] hi, you", { variants: ["[urgent] hi, you"] }],
])("%s reads the cell %s", async (header, cell, result) => {
  expect(await casesIn("c.csv", `input,${header}\nhi,"${cell.replaceAll('"', '""')}"`)).toMatchObject([result]);
});

test("a workbook's numbers, flags and dates read as they were typed", async () => {
  const header = ["input", "expect.number", "expect.equals", "expect.ignoreCase", "reference"];
  const [typed, flag, date] = ["><v>0.10000000000000001</v>", 't="b"><v>1</v>', 's="1"><v>45417</v>'].map((xml) => ({
    xml,
  }));
  expect(await casesIn("c.xlsx", workbook({ A: [header, [42, 1.125, typed, flag, date]] }))).toMatchObject([
    { turns: ["42"], expect: { number: { value: 1.125 }, equals: "0.1", ignoreCase: true }, reference: "2024-05-05" },
  ]);
});

test("a merged cell holds for each of its rows, and another sheet's error for none", async () => {
  const rows = [["input", "expect.contains"], ["a", "refund"], ["b"], [], ["c"]];
  const notes = [["Notes"], [], [], [], ["x", { xml: 't="e"><v>#N/A</v>' }]];
  const cases = await casesIn("c.xlsx", workbook({ Notes: notes, Cases: rows }, "B2:B4"));
  expect(cases.map((one) => one.expect?.contains)).toEqual([["refund"], ["refund"], undefined]);
});

test("rows that only look like a slip are cases", async () => {
  for (const table of [
    "input,reference\na, b\nc, d",
    'input,reference\na," b"\nc,d',
    "name,input\na,b\nsum,2+2",
    "name,input\na, b \nc,d",
    "input,name\na,b\nTotal,c",
    "input,reference\n$5,100\n$7,20",
    'input,reference\n"Refund $1,200",a\n"Double $50",100',
    "input;reference\nRefund $1,200;a\nb;c",
  ])
    expect(await casesIn("c.csv", table), table).toHaveLength(2);
  expect(await casesIn("c.tsv", "input\texpect.number\na\t1.250")).toMatchObject([
    { expect: { number: { value: 1.25 } } },
  ]);
});

test("rows with one question load, under names that their order does not change", async () => {
  const rows = ["Why?,a", "Why?,b", "Why?,b", "Why?,c", "How?,a"];
  const namesIn = async (order: string[]) =>
    (await casesIn("c.csv", ["input,reference", ...order].join("\n")))
      .map(({ name, reference }) => `${name} ${reference}`)
      .sort();
  const names = await namesIn(rows);
  expect(names.map((name) => name.slice(0, -2)).sort()).toEqual(["How?", "Why?", "Why? (2)", "Why? (3)", "Why? (4)"]);
  const orders = fc.shuffledSubarray(rows, { minLength: rows.length });
  await fc.assert(
    fc.asyncProperty(orders, async (order) => void expect(await namesIn(order)).toEqual(names)),
    { seed: 3, numRuns: 20 },
  );
});

test.each([
  ["c.csv", 'input;context\nq;"[""it\'s"", ""b\\nc""]"'],
  ["c.csv", `input;context\nq;"[""it's"", 'b\\nc']"`],
  ["c.jsonl", '{"input": "q", "context": ["it\'s", "b\\nc"]}'],
])("a context that lists passages loads from %s", async (name, content) => {
  expect(await casesIn(name, content)).toMatchObject([{ context: { passages: ["it's", "b\nc"] } }]);
});

test("several columns give an object or a list", async () => {
  const columns = { input: ["name", "q"], context: ["user", "meta.plan"], "expect.contains": ["a", "b"], tags: "a" };
  const [first] = await casesIn("c.csv", 'Name,q,user,meta,a,b\nBob,Why?,u1,"{""plan"": 2}",x,', columns);
  expect(first).toMatchObject({
    name: expect.stringContaining("name: Bob, q: Why? #"),
    turns: [{ name: "Bob", q: "Why?" }],
    context: { user: "u1", plan: 2 },
    expect: { contains: ["x"] },
    tags: ["x"],
  });
});

test("dotted names reach into records, and through lists", async () => {
  const record = { "a.b": 1, chat: [{ text: "x" }, { text: "y" }], answer: "206" };
  const columns = { name: "a.b", turns: "chat.*.text", "context.first": "chat.0.text", "expect.number": "answer" };
  expect(await casesIn("c.jsonl", JSON.stringify(record), columns)).toMatchObject([
    { name: "1", turns: ["x", "y"], context: { first: "x" }, expect: { number: { value: 206 } } },
  ]);
});

test("a header is only ever a key", async () => {
  const [first] = await casesIn("c.csv", "input,context.__proto__.polluted\na,b");
  expect(JSON.stringify(first?.context)).toBe('{"__proto__":{"polluted":"b"}}');
  expect({}).not.toHaveProperty("polluted");
});

test("paths in a case file start at its own folder", async () => {
  const files = { "data/c.csv": "input,workdir.from\na,repo", "data/repo/x": "" };
  const { suite, folder } = await load({ cases: "data/c.csv" }, { files });
  expect(suite.cases[0]?.workdir).toBe(join(folder, "data/repo"));
});

test("a column that looks meant is warned of beside a mapping, until it is ignored", async () => {
  const files = { "c.csv": "q,expected,notes,expect.contains\na,b,c,d" };
  const warningsWith = async (columns: object) => (await load({ cases: "c.csv", columns }, { files })).warnings;
  expect(await warningsWith({ input: "q" })).toMatchObject([{ code: "cases.unknown-column", line: 1 }]);
  expect(await warningsWith({ input: "q", ignore: "expected" })).toEqual([]);
});

test.each<[string, string | Uint8Array, string, string, object?]>([
  ["c.csv", "Title\ninput,refrence\na,b", "cases.unknown-column", 'c.csv:2: The column "refrence"'],
  ["c.csv", "input,expected\na,b", "cases.unknown-column", 'ignore: "expected"'],
  ["c.csv", "input,contains\na,b", "cases.unknown-column", 'Did you mean "expect.contains"?'],
  ["c.csv", "q,expect.contain\na,b", "cases.unknown-column", 'Did you mean "expect.contains"?', { input: "q" }],
  ["c.csv", "question,a\nb,c", "cases.unknown-column", 'Did you mean "question"?', { input: "qestion" }],
  [
    "c.csv",
    "Id;Question;Expected answer\na;b;c",
    "cases.no-input",
    '{ input: "Question", reference: "Expected answer" }',
  ],
  ["c.csv", "input,q\nb,c", "suite.unknown-key", "Our field comes first", { q: "reference" }],
  ["c.csv", "input,Input\na,b", "cases.duplicate-column", "c.csv:2:"],
  ["c.csv", 'input,name\n"a\nb",c\nd, e,f', "cases.syntax", "c.csv:4: The row has 3 cells"],
  ["c.csv", 'input,name\na,b\n"c,d\ne,f', "cases.syntax", "c.csv:3: The row has a quote that is not closed"],
  ["c.csv", "input,name,\na,b, c", "cases.syntax", "c.csv:2: The row has 3 cells"],
  ["c.csv", "input,name,tags\nHello, you,a,", "cases.syntax", "c.csv:2: The row has 4 cells"],
  ["c.csv", "input,expect.number,tags\na,1,\nb,12,5,", "cases.syntax", "c.csv:3: The row has 4 cells"],
  ["c.csv", "input;name\n{'id': 7};a", "cases.syntax", "`input` is not valid JSON"],
  ["c.json", '[{ "input": { "a": "}" }, "a": 1,\n"input": 2 }]', "file.syntax", "c.json:2: A key is given twice"],
  ["c.jsonl", '{"input":{"input":1}}\n{"input":1,"input":2}', "cases.syntax", "c.jsonl:2: A key is given twice"],
  ["c.csv", "input,name\n,b", "cases.invalid", "c.csv:2: The case has no input"],
  ["c.csv", "name,input\nx,a\nx,b", "suite.duplicate-case", "c.csv:3: The case has the same name as the one on line 2"],
  [
    "c.csv",
    "input,expect.contains,tags\nHi,hello,a\nHello, refund order 7,refund",
    "cases.syntax",
    "c.csv:3: The row has a space after",
  ],
  [
    "c.csv",
    "input,expect.contains,tags\nHi,hello,a\nRefund $1,200,refund",
    "cases.syntax",
    "c.csv:3: The row has an amount",
  ],
  ["c.csv", "input,reference\nYes, please\nNo,thanks", "cases.syntax", "c.csv:2: The row has a space after"],
  [
    "c.csv",
    "input,expect.number\na,1\nb,2\nTotal,3\n",
    "cases.invalid",
    "c.csv:4: The case looks like the table's total",
  ],
  ["c.csv", "id;input\n1;a\n;TOTAL: 1\n;", "cases.invalid", "c.csv:3: The case looks like the table's total"],
  [
    "c.tsv",
    "input\texpect.number\na\t1.250\nb\t12,5",
    "cases.syntax",
    "c.tsv:2: `expect.number` is 1.250, which may be",
  ],
  ["c.csv", 'input,expect.number,expect.maxUsd\na,1.250,"0,5"', "cases.syntax", "thousands or decimals"],
  ["c.csv", "input;context\na;{'id': 7}", "cases.syntax", "is not valid JSON"],
  ["c.xlsx", workbook({ A: [["input"], ["a"]], B: [["Input"], ["b"]] }), "cases.several-lists", "c.xlsx#A"],
  ["c.xlsx#Test", workbook({ Tests: [["input"], ["a"]] }), "cases.no-list", 'Did you mean "Tests"?'],
  [
    "c.xlsx",
    workbook({
      A: [
        ["input", "expect.equals"],
        ["a", { xml: 't="e"><v>#N/A</v>' }],
      ],
    }),
    "cases.syntax",
    "c.xlsx:2: The cell B2",
  ],
  [
    "c.xlsx",
    workbook({
      A: [
        ["input", "expect.equals"],
        ["a", { xml: "><f>1+1</f><v></v>" }],
      ],
    }),
    "cases.syntax",
    "never calculated",
  ],
  ["c.xlsx", workbook({ A: [["input"], [], ["a"], ["Total"]] }), "cases.invalid", "c.xlsx:4:"],
  ["c.xlsx", "input\na", "file.syntax", "The workbook cannot be read"],
  ["c.csv", "input;expect.notContains\na;['b', 'c']", "cases.syntax", "is not valid JSON"],
  ["c.csv", 'input,expect.number\na,"2,500"', "cases.syntax", "Write 2500 or 2.5000."],
  ["c.csv", "input;expect.number\na;2.500", "cases.syntax", "thousands or decimals"],
  ["c.csv", "input,name\n", "suite.no-cases", "holds no cases"],
  ["c.csv", Buffer.from("input\ncafé", "latin1"), "file.encoding", "Save it as UTF-8"],
  ["c.csv", `input${"\na".repeat(500_001)}`, "file.too-large", "over 500,000 rows"],
  ["c.ods", "", "file.unknown-format", "Save it as .csv"],
  ["c.json", '[\n{"input": "a"},\n{"input": "b"},\n{"input": nope}, {"input": "c"}]', "file.syntax", "c.json:4:"],
  ["c.json", '{"input": "a"}\n{"input": "b"}', "file.syntax", "must end in .jsonl"],
  ["c.json", '{"cases": [{}], "tests": [{}]}', "cases.several-lists", "c.json#cases"],
  ["c.json", '{"input": "a"}', "cases.no-list", "no list of objects"],
  ["c.json", '[{"input": "a"},\n {"input": "b",\n  "expect": {"contains": ""}}]', "cases.invalid", "c.json:3:"],
  ["c.json", '[{"v": {"body": 1}}]', "cases.unknown-column", 'Did you mean "body"?', { input: "v.bdy" }],
  ["c.jsonl", '{"input": "a"}\n\n{"input": }', "cases.syntax", "c.jsonl:3:"],
  ["c.jsonl", `{"input": ${"[".repeat(9999)}${"]".repeat(9999)}}`, "cases.invalid", "over 100 levels"],
  ["c.yaml", "- input: a\n- input: b\n  expect:\n    equal: c", "cases.unknown-key", "c.yaml:4:"],
])("refusal %#, of a %s", async (name, content, code, words, columns) => {
  const faults = await faultsOf(casesIn(name, content, columns));
  expect(faults.map(describeFault)).toEqual([expect.stringContaining(words)]);
  expect(faults[0]?.code).toBe(code);
});

const pieces = fc.constantFrom(...'ab07é😀 ,;|\t\n"=#', "input", "name", "sep=", ', "');
const cell = fc
  .string({ unit: pieces, minLength: 1 })
  .map((text) => text.trim())
  .filter(Boolean);
const dialect = fc.record({
  separator: fc.constantFrom(",", ";", "\t", "|"),
  newline: fc.constantFrom("\n", "\r\n", "\r"),
  start: fc.constantFrom("", "\ufeff", "Cases for May, 2nd try\n\n"),
  quoteAll: fc.boolean(),
  gap: fc.constantFrom("\n", "\n\n"),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
});

test("any table is read back as it was written, in any dialect", async () => {
  const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1 }), dialect, async (pairs, how) => {
    const rows = pairs.map((pair, index) => [`c${index}`, ...pair]);
    const quote = (text = "") =>
      how.quoteAll || /["\n]/.test(text) || text.includes(how.separator) ? `"${text.replaceAll('"', '""')}"` : text;
    const written = [["Name", "INPUT", "reference"], ...rows].map((row) =>
      how.order.map((column) => quote(row[column])).join(how.separator),
    );
    const cases = await casesIn("c.csv", (how.start + written.join(how.gap)).replaceAll("\n", how.newline));
    expect(cases.map(({ name, turns, reference }) => [name, turns[0], reference])).toEqual(rows);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("any text gives cases or a fault, and never a crash", async () => {
  const noise = fc.string({ unit: fc.oneof(pieces, fc.constantFrom(..."[]{}:-&*.", "expect.json", "turns")) });
  const format = fc.constantFrom("csv", "json", "jsonl", "yaml");
  const property = fc.asyncProperty(
    format,
    fc.constantFrom("", "input,", "- "),
    noise,
    async (extension, start, text) => {
      const outcome = await casesIn(`c.${extension}`, start + text).catch(
        (error) => error.faults ?? Promise.reject(error),
      );
      expect(outcome.length).toBeGreaterThan(0);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 200 });
});
