import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readSkills } from "../../src/suite/skills/read.js";
import { faultsOf, folderWith, load } from "./support.js";

const CLEAN =
  "---\nname: refunds\ndescription: Use when: a refund is asked for, as in issue #12.\n---\n# Refunds\n\n---\nAsk first.\n";
const read = async (text: string | Uint8Array, more = {}) =>
  (await readSkills(folderWith({ "refunds/SKILL.md": text, ...more }))).map(({ file: _, ...skill }) => skill);

test("a skill has its name, description, body and the size of its entry", async () => {
  expect(await read(CLEAN)).toEqual([
    {
      name: "refunds",
      description: "Use when: a refund is asked for, as in issue #12.",
      body: "# Refunds\n\n---\nAsk first.",
      hash: expect.stringMatching(/^\w{16}$/),
      indexChars: "- refunds: Use when: a refund is asked for, as in issue #12.\n".length,
    },
  ]);
});

test.each(
  Object.entries({
    "a byte-order mark and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
    "blank lines first, and spaces after the dashes": `\n\n${CLEAN.replace("---\n", "--- \n").replace("12.\n---", "12.\n---\t")}`,
    "a quoted description": CLEAN.replace(/Use.*/, '"$&"'),
    "a folded description": CLEAN.replace("Use when: a", ">-\n  Use when:\n  a"),
    "a wrapped description": CLEAN.replace(" asked", "\n  asked"),
    "a description on the next line": CLEAN.replace("description: ", "description:\n  "),
    comments: CLEAN.replace("name: refunds", "# Ours\nname: refunds # as its folder"),
    "other clients' fields": CLEAN.replace("name:", "argument-hint: [order] [reason]\nmetadata:\n  by: us\nname:"),
    "no name": CLEAN.replace("name: refunds\n", ""),
  }),
)("%s gives the same skill", async (_, text) => {
  expect(await read(text)).toEqual(await read(CLEAN));
});

test("the hash follows the files beside a skill", async () => {
  const hashes = [{}, { "refunds/limits.md": "100" }, { "refunds/limits.md": "200" }].map((more) => read(CLEAN, more));
  expect(new Set((await Promise.all(hashes)).map(([skill]) => skill.hash)).size).toBe(3);
});

test("linked and lower-case skills are found, and one that opts out is not", async () => {
  const elsewhere = folderWith({ "SKILL.md": CLEAN });
  const folder = folderWith({
    "README.md": "",
    ".git/SKILL.md": "",
    "a/skill.md": '---\ndescription: "A" is first.\n---',
    "b/SKILL.md": "---\ndescription: B.\ndisable-model-invocation: True\n---",
  });
  symlinkSync(elsewhere, join(folder, "refunds"));
  expect((await readSkills(folder)).map(({ name }) => name)).toEqual(["a", "refunds"]);
});

test("every fault is told at once, with its file and line", async () => {
  const folder = folderWith({
    "a/SKILL.md": "# No front matter",
    "b/SKILL.md": "---\nname: b\ndescription: B.\n# Body",
    "c/SKILL.md": "\n---\nname: c\ndescripton: C.\n---\n",
    "d/SKILL.md": "---\nname: d\ndescription: D,\n  wrapped.\ndescription: Twice.\n---\n",
    "e/SKILL.md": "---\ndescription: E.\nname:\n  - e\n---\n",
    "f/SKILL.md": Buffer.from(CLEAN, "utf16le").fill(0xff, 0, 1),
    "g/SKILL.md": CLEAN,
    "h/SKILL.md": CLEAN,
    "i/SKILL.md": CLEAN + "x".repeat(1e6),
  });
  const faults = await faultsOf(readSkills(folder));
  expect(faults.map(({ code, file, line }) => [code, relative(folder, file)[0], line])).toEqual([
    ["skill.front-matter", "a", 1],
    ["skill.front-matter", "b", 1],
    ["skill.invalid", "c", 3],
    ["file.syntax", "d", 5],
    ["skill.invalid", "e", 3],
    ["file.encoding", "f", undefined],
    ["skill.duplicate-name", "h", undefined],
    ["file.too-large", "i", undefined],
  ]);
  expect(faults[2].hint).toContain("descripton");
});

test("any line of text is its own description", async () => {
  const word = fc.stringMatching(/^[a-z:,[\]{}*&!%@`\\"'é-]{1,6}$/);
  const line = fc.array(word, { maxLength: 6 }).map((words) => ["Use", ...words].join(" "));
  const property = fc.asyncProperty(line, async (description) => {
    expect(await read(`---\ndescription: ${description}\n---\n`)).toMatchObject([{ description }]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a suite is refused for a broken skill, and warned of one that other clients may refuse", async () => {
  const loadWith = (skill: string) =>
    load(
      { skills: "skills", checks: [{ name: "a", run: () => true }] },
      { files: { "skills/refunds/SKILL.md": skill, "skills/notes/notes.md": "" } },
    );
  const { warnings } = await loadWith(CLEAN.replace("name: refunds", "name: Refund Rules"));
  expect(warnings.map(({ code }) => code)).toEqual(["skill.missing-file", "skill.name"]);
  expect(await faultsOf(loadWith("---\nname: refunds\n---\n"))).toMatchObject([{ code: "skill.invalid" }]);
});
