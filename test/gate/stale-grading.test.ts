import { expect, test } from "vitest";
import { project } from "../support/project.js";

const SUITE = `import { check } from "stillpass"; import { MAX } from "./limits.js";
  export default { repeats: 3, agent: (input) => "x".repeat(input), cases: [1, 2, 3, 4, 5, 6].map((input) => ({ input })),
    checks: [check("short", ({ output }) => output.length <= MAX)] };`;

test("a baseline is scored again when a constant that a check imports is tightened", async () => {
  const p = project({ "a.eval.js": SUITE, "limits.js": "export const MAX = 9;" });
  await p.run(["--report", "main/"]);
  p.write({ "limits.js": "export const MAX = 8;" });
  expect(await p.run(["--baseline", "main"])).toMatchObject({ code: 0, warnings: [] });
  p.write({ "limits.js": "export const MAX = 3;" });
  expect(await p.run(["--baseline", "main"])).toMatchObject({
    code: 0,
    warnings: [{ code: "baseline.scored-again" }],
    artifact: { baseline: { verdict: "unchanged" } },
  });
});

test.each([
  ["a command's import", { command: ["node", "check.mjs"] }, "limits.mjs", "export const MAX = "],
  ["a file that a check reads", { module: "./reads.mjs" }, "max.json", ""],
])("a baseline is scored again when %s changes", async (_, check, file, prefix) => {
  const cases = ["a", "bb", "ccc", "dddd", "eeeee"].map((input) => ({ input }));
  const p = project({
    "a.eval.yaml": JSON.stringify({ agent: { command: ["cat"] }, cases, checks: [{ name: "short", ...check }] }),
    "check.mjs": `import { readFileSync } from "node:fs"; import { MAX } from "./limits.mjs";
      process.exitCode = Number(JSON.parse(readFileSync(0, "utf8")).output.length > MAX);`,
    "reads.mjs": `import { readFileSync } from "node:fs"; export default ({ output }) => output.length <= readFileSync("max.json", "utf8");`,
    [file]: `${prefix}9`,
  });
  await p.run(["--report", "main/"]);
  p.write({ [file]: `${prefix}2` });
  expect(await p.run(["--baseline", "main"])).toMatchObject({ code: 0, warnings: [{ code: "baseline.scored-again" }] });
});

test("a baseline that older checks passed is scored again", async () => {
  const cases = ["a", "b", "c", "<think>x</think>"].map((input) => ({ input, expect: { matches: "[a-cx]" } }));
  const p = project({ "a.eval.yaml": JSON.stringify({ agent: { command: ["cat"] }, cases }) });
  await p.run(["--report", "main.json"]);
  const { gradingVersion: _, ...old } = JSON.parse(p.read("main.json").replaceAll('"failed"', '"passed"'));
  p.write({ "main.json": JSON.stringify(old) });
  expect(await p.run(["--baseline", "main.json"])).toMatchObject({
    code: 0,
    warnings: [{ code: "baseline.scored-again" }],
  });
});
