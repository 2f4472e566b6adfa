import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Fault } from "../../src/base/errors.js";
import { Masker } from "../../src/base/mask.js";
import { LOG, like, linesOf } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
import { project, repository } from "../support/project.js";

/** Runs a command with `--json` under a shell's `ulimit`. */
function limited({ dir, temp }: ReturnType<typeof project>, limit: string, args: string) {
  const script = `trap "" XFSZ; ulimit ${limit}; exec "$0" "$1" ${args} --json`;
  const options = { cwd: dir, env: { PATH: process.env.PATH, TMPDIR: temp } };
  return new Promise<{ error: Fault }>((resolve) =>
    execFile("sh", ["-c", script, process.execPath, join(repository, "dist/cli.js")], options, (_, stdout) =>
      resolve(JSON.parse(stdout)),
    ),
  );
}

overlapping("a run that cannot write on says how to resume, and loses only the attempt in flight", async () => {
  const p = project({
    "a.eval.ts": `${LOG} export default { repeats: 1, concurrency: 1, agent: (n) => (log(n), "é".repeat(5000)),
      cases: Array.from({ length: 20 }, (_, input) => ({ input, expect: { contains: "é" } })) };`,
  });
  const { error } = await limited(p, "-f 100", "run");
  expect(error).toMatchObject({ code: "file.unwritable", message: like(/journal\.jsonl.*ulimit -f.*--resume \d+/) });
  expect((await p.run(["--resume"])).artifact.summary).toMatchObject({ attempts: 20, passed: 20 });
  expect(linesOf(p, "log").length).toBeLessThanOrEqual(22);
  expect(readdirSync(join(p.dir, ".stillpass/runs"))).toHaveLength(1);
});

overlapping("commands that find no free file descriptor do not fail the agent", async () => {
  const p = project({
    "a.eval.yaml": `{ agent: { command: [sleep, "0.2"] }, isolation: shared, concurrency: 40, repeats: 40, cases: [{ input: a }] }`,
  });
  await limited(p, "-n 96", "run --report out.json");
  const [{ attempts }] = JSON.parse(p.read("out.json")).cases;
  expect(attempts.filter(({ status }) => status === "failed")).toEqual([]);
  expect(attempts.flatMap(({ retried = [] }) => retried)).toContainEqual(like(/too many|EMFILE/));
});

overlapping("a temporary folder may have a long path, and one that is missing is named", async () => {
  const long = "long".repeat(30);
  const p = project({ "a.eval.yaml": "{ agent: { command: [cat] }, cases: [{ input: a }] }", [`${long}/file`]: "" });
  expect((await p.run(["--repeats", "1"], { TMPDIR: join(p.dir, long) })).code).toBe(0);
  expect((await p.json(["run"], { TMPDIR: join(p.dir, "gone") })).error.message).toMatch(/gone.*Set TMPDIR/);
});

test("text in pieces is masked as it is whole", () => {
  const masker = new Masker({ literals: ["abca", "abcab\nc"], patterns: [] });
  const withPattern = new Masker({ literals: ["abca"], patterns: [{ $regex: "c+b", flags: "" }] });
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c", "\n", "abc") }));
  const property = fc.property(pieces, fc.constantFrom(masker, withPattern), (given, chosen) => {
    let shown = "";
    const stream = chosen.stream((text) => {
      shown += text;
    });
    for (const piece of given) stream.write(piece);
    stream.end();
    expect(shown).toBe(chosen.text(given.join("")));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
