import { execFile } from "node:child_process";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { labelsFile, readLabels, saveLabel } from "../../src/labels/file.js";
import { readTaxonomy, taxonomyFile } from "../../src/labels/taxonomy.js";
import { validateLabel, verdictsOf } from "../../src/labels/verdicts.js";
import { faultsOf, folderWith } from "../suite/support.js";
import { repository } from "../support/project.js";
import { runOf } from "./support.js";

const label = { id: "a", judge: "tone", labeler: "anna", passed: true, tags: [] };

test("a label replaces its earlier self in place, and all else stays", async () => {
  const other = '{ "id": "b", "judge": "tone", "labeler": "anna", "passed": false }';
  const old = '{"id":"a","judge":"tone","labeler":"anna","Passed":false,"score":1,"batch":7}';
  const file = join(folderWith({ "l.jsonl": `\ufeff${old}\r\n\r\n${other}` }), "l.jsonl");
  await saveLabel(file, { ...label, note: "$& ok" });
  await saveLabel(file, { ...label, labeler: "ben" });
  const [first, last] = [{ note: "$& ok", batch: 7 }, { labeler: "ben" }].map((more) =>
    JSON.stringify({ ...label, ...more }),
  );
  expect(readFileSync(file, "utf8")).toBe(`\ufeff${first}\r\n\r\n${other}\r\n${last}\r\n`);
});

test("a label keeps every digit of the long integers on its line", async () => {
  const old = '{"id":"a","judge":"tone","labeler":"anna","passed":false,"ticket":7300000000000000123}';
  const file = join(folderWith({ "l.jsonl": old }), "l.jsonl");
  await saveLabel(file, label);
  expect(readFileSync(file, "utf8")).toMatch(/"passed":true.*"ticket":7300000000000000123/);
});

test("a file that does not read is never rewritten, and a killed writer's lock is void", async () => {
  const folder = folderWith({ "l.jsonl": "<<<<<<< HEAD\n", "l.jsonl.lock": "" });
  utimesSync(join(folder, "l.jsonl.lock"), 1, 1);
  const refusal = { code: "labels.invalid", exit: 4, faults: [{ line: 1 }] };
  await expect(saveLabel(join(folder, "l.jsonl"), label)).rejects.toMatchObject(refusal);
  expect(readFileSync(join(folder, "l.jsonl"), "utf8")).toBe("<<<<<<< HEAD\n");
  expect(readdirSync(folder)).toEqual(["l.jsonl"]);
});

test("writers in several processes lose nothing", async () => {
  const folder = folderWith();
  const [file, script] = [labelsFile(folder, "shop"), join(folder, "writer.cjs")];
  const contents = `import { saveLabel } from "./src/labels/file.ts";
    for (let id = 0; id < 15; id++) saveLabel(process.argv[2], { ...${JSON.stringify(label)}, id: "" + id, labeler: process.argv[3] });`;
  await build({ stdin: { contents, resolveDir: repository }, bundle: true, platform: "node", outfile: script });
  await Promise.all(
    ["x", "y", "z"].map((name) => promisify(execFile)(process.execPath, [script, file, name], { env: {} })),
  );
  expect((await readLabels(file)).labels).toHaveLength(45);
});

test("a form must fit the run and the taxonomy", async () => {
  const artifact = runOf("r1", [
    { id: "a", status: "failed" },
    { id: "b", status: "skipped" },
  ]);
  const run = verdictsOf({ head: artifact, cases: () => artifact.cases });
  const validate = (more: object) => validateLabel({ ...label, ...more }, run, [{ tag: "rude" }]);
  expect(validate({ passed: "failed", score: "3", tags: "rude", note: "" })).toEqual({
    ...label,
    ...{ run: "r1", case: "case a", repeat: 1, passed: false, score: 3, tags: ["rude"] },
  });
  const tooLargeCount = [
    { passed: "" },
    { score: 0 },
    { score: 2.5 },
    { tags: ["rud"] },
    { judge: "x" },
    { labeler: " " },
  ];
  for (const more of [...tooLargeCount, { id: "b" }, { id: "z" }, { repeat: 2 }]) {
    expect(await faultsOf(() => validate(more))).toMatchObject([{ code: "label.invalid" }]);
  }
});

test("a taxonomy lists unique tags in kebab case", async () => {
  const read = (text: string) => readTaxonomy(taxonomyFile(folderWith({ "evals/failure-taxonomy.yaml": text })));
  expect(await readTaxonomy(taxonomyFile(folderWith()))).toEqual([]);
  const tags = [{ tag: "wrong-tool", description: "Not needed" }, { tag: "rude" }];
  expect(await read("tags:\n- tag: wrong-tool\n  description: Not needed\n- rude")).toEqual(tags);
  const faults = await faultsOf(read("tags:\n- tag: a\n- tag: a\n- tag: Wrong Tool\n- description: x"));
  expect(faults.map(({ line }) => line)).toEqual([3, 4, 5]);
  for (const text of ["- a", "tags: ["])
    await expect(read(text)).rejects.toMatchObject({ code: "taxonomy.invalid", exit: 2 });
});

test.each([
  ["l.csv", "sep=;\nID;Judge;Labeller;Passed;Tag;Notes;;\na;tone;anna;1,0;['curt'];No;;\nb;tone;anna;;;;;"],
  [
    "l.json",
    '{ "labels": [\n{ "id": "a", "judge": "tone", "labeler": "anna",\n"passed": 1, "tags": ["curt"], "note": "No" }] }',
  ],
  ["l.yaml", "- { id: a, judge: tone, labeler: anna, passed: yes, tags: curt, note: No }"],
])("labels are read from %s", async (name, text) => {
  const { labels } = await readLabels(join(folderWith({ [name]: text }), name));
  expect(labels).toEqual([{ ...label, tags: ["curt"], note: "No", line: expect.any(Number) }]);
});

test("a damaged workbook is refused with the way out", async () => {
  const [{ hint }] = await faultsOf(readLabels(join(folderWith({ "l.xlsx": "PK" }), "l.xlsx")));
  expect(hint).toContain("CSV UTF-8");
});
