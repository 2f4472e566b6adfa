import { truncateSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { draftCase } from "../../src/artifact/index.js";
import { hashOf } from "../../src/base/hash.js";
import { Masker } from "../../src/base/mask.js";
import { fileRefsIn, isFileRef, replaceAll } from "../../src/base/media.js";
import { NO_CONFIG, resolveProfile } from "../../src/suite/resolve/profile.js";
import { resolveSuite } from "../../src/suite/resolve/suite.js";
import { project } from "../support/project.js";
import { PDF, SPRING, SUMMER, sha } from "./support.js";

async function resolved({ dir }, fields: object) {
  const config = NO_CONFIG;
  const value = { agent: { command: ["cat"] }, checks: [{ command: ["true"] }], ...fields };
  const context = { config, profile: resolveProfile(config, undefined), mask: (text) => text };
  const { suite, warnings } = await resolveSuite({ file: join(dir, "a.eval.yaml"), value }, context);
  return { cases: suite.cases, warnings };
}

const refTo = ($file: string, bytes = SPRING, mediaType = "image/png") => ({
  $file,
  mediaType,
  size: bytes.length,
  sha256: sha(bytes),
});

test("a file's content counts in the hash of its case, and not in its name", async () => {
  const where = project({ "a.png": SPRING });
  const cases = [{ input: { ask: "What?", photo: { $file: "a.png" } } }, { input: { file: "a.png" } }];
  const [before, plain] = (await resolved(where, { cases })).cases;
  const [elsewhere] = (await resolved(project({ "a.png": SPRING }), { cases })).cases;
  where.write({ "a.png": SUMMER });
  const [after] = (await resolved(where, { cases })).cases;

  expect(before.turns).toEqual([{ ask: "What?", photo: refTo("a.png") }]);
  expect([after.name, elsewhere.inputHash]).toEqual([before.name, before.inputHash]);
  expect(after.inputHash).not.toBe(before.inputHash);
  expect(plain.inputHash).toBe(hashOf([{ file: "a.png" }]));
});

test("a file may stand in every field of data, and one in the reference counts as grading", async () => {
  const where = project({ "a.png": SPRING, "b.pdf": PDF });
  const [a, b] = [{ $file: "a.png" }, { $file: "b.pdf" }];
  const cases = [{ turns: [a, [a]], history: [{ input: a, output: "" }], context: { a }, variants: [a], reference: b }];
  const [before] = (await resolved(where, { cases })).cases;
  expect(JSON.stringify(before).split(`"sha256"`)).toHaveLength(7);
  where.write({ "b.pdf": `${PDF} ` });
  const [after] = (await resolved(where, { cases })).cases;
  expect([after.inputHash === before.inputHash, after.gradingHash === before.gradingHash]).toEqual([true, false]);
});

test.for([
  ["Input.photo.$File,input.ask\nimg\\a.png,What?\n", undefined],
  ["Photo;Question\nimg/a.png;What?\n", { "input.photo.$file": "Photo", "input.ask": "Question" }],
  ['input\n{"photo": {"$file": "./img/a.png"}, "ask": "What?"}\n', undefined],
])("a table names a file from its own folder: %j", async ([table, columns]) => {
  const where = project({ "data/img/a.png": SPRING, "data/cases.csv": table as string });
  const { cases } = await resolved(where, { cases: "data/cases.csv", columns });
  expect(cases[0].turns).toEqual([{ photo: refTo("img/a.png"), ask: "What?" }]);
});

test("a table names no file that is hidden or outside the project, and a suite may", async () => {
  const where = project({ "a.png": SPRING, ".env": "A=1", "data/.keys/a.txt": "1" });
  const outside = join(project({ "b.png": SUMMER }).dir, "b.png");
  const naming = (path: string) => {
    where.write({ "data/cases.csv": `input.$file\n${path}\n` });
    return resolved(where, { cases: "data/cases.csv" });
  };
  expect((await naming("../a.png")).cases[0].turns).toEqual([refTo("../a.png")]);
  for (const path of [outside, relative(join(where.dir, "data"), outside), "../.env", ".keys/a.txt"])
    await expect(naming(path)).rejects.toThrow("is hidden or outside the project");
  const { cases } = await resolved(where, { cases: [{ input: { $file: outside } }] });
  expect(cases[0].turns).toMatchObject([{ sha256: sha(SUMMER) }]);
});

test("the content decides the type, and a broken image is named", async () => {
  const where = project({ "a.JPG": SPRING, "b.png": "\0", "d.py": "pass", "c.md": "# Hi" });
  const { cases, warnings } = await resolved(where, {
    cases: [{ input: ["a.JPG", "b.png", "c.md", "d.py"].map(($file) => ({ $file })) }],
  });
  expect(fileRefsIn(cases[0]).map(({ mediaType }) => mediaType)).toEqual([
    "image/png",
    "application/octet-stream",
    "text/markdown",
    "text/plain",
  ]);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("b.png, whose content is not image/png") }]);
});

test.for([
  [{ $file: "gone.png" }, "there is no such file"],
  [{ $file: "a.png", ask: "What?" }, "has `ask` beside `$file`"],
  [{ $file: ["a.png"] }, "is not a path"],
  [{ $file: "https://example.com/a.png" }, "is not a path"],
  [{ $file: "lfs.png" }, "is a Git LFS pointer"],
  [{ $file: "huge.bin" }, "is over 20 MB"],
  [Array(3).fill({ $file: "large.bin" }), "has over 50 MB of files"],
])("%j is refused", async ([input, cause]) => {
  const lfs = "version https://git-lfs.github.com/spec/v1\n";
  const where = project({ "a.png": SPRING, "lfs.png": lfs, "huge.bin": "", "large.bin": "" });
  truncateSync(join(where.dir, "huge.bin"), 200e6);
  truncateSync(join(where.dir, "large.bin"), 17e6);
  await expect(resolved(where, { cases: [{ input }] })).rejects.toThrow(cause as string);
});

test("a case that is saved from an attempt names its file again", () => {
  const attempt = { trace: null, status: "passed" };
  const { testCase } = draftCase({ name: "a", input: { photo: refTo("img/a.png") } }, attempt, "b");
  expect(testCase).toEqual({ name: "b", input: { photo: { $file: "img/a.png" } } });
});

test("a mask hides a file's name, and never its hash or its size", () => {
  const masker = new Masker({ literals: [], patterns: [{ $regex: "\\d{3}", flags: "" }] });
  expect(masker.value([refTo("123.png")])).toEqual([refTo("[masked].png")]);
});

test("masking reads a request with a file of the largest size", () => {
  const json = JSON.stringify(["sk-", "Bearer "].map((start) => start + "aB3".repeat(4e6)));
  expect(new Masker().text(json).length).toBeLessThan(100);
});

test("a reference is found and replaced wherever it stands, and all else stays", () => {
  const ref = refTo("a.png");
  const around = (inner, others, keys) =>
    keys.reduce((held, key) => (key === "" ? [others, held] : { [key]: held, [`${key}-other`]: others }), inner);
  fc.assert(
    fc.property(fc.jsonValue(), fc.array(fc.string({ maxLength: 3 }), { maxLength: 5 }), (others, keys) => {
      expect(replaceAll(others, isFileRef, () => "file")).toBe(others);
      expect(fileRefsIn(around(ref, others, keys))).toEqual([ref]);
      expect(replaceAll(around(ref, others, keys), isFileRef, () => "file")).toEqual(around("file", others, keys));
    }),
    { seed: 20, numRuns: 100 },
  );
});
