/** What may become a baseline, and what a gate makes of one that is damaged, slow to start or scored again. */
import { existsSync, mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { DEFAULTS } from "../../bench/gate/measure.js";
import { holderOf, lockRun } from "../../src/artifact/lock.js";
import { baselineToKeep, summarise } from "../../src/gate/baseline.js";
import { guardrail } from "../../src/stats/gate/guardrails.js";
import { overlapping } from "../support/overlapping.js";
import { project } from "../support/project.js";
import { codes } from "./support.js";

const desk = (agent: string, expected = "a") => ({
  "desk.eval.js": `export default { name: "desk", repeats: 1, agent: ${agent},
    cases: ["a", "b", "c"].map((name) => ({ name, input: name, expect: { contains: name === "a" ? "${expected}" : name } })) };`,
});

overlapping("a run whose every attempt throws fails, and neither it nor one case replaces a baseline", async () => {
  const p = project(desk("(input) => input"));
  const { artifact } = await p.run(["--report", "baseline/"]);
  const baseline = p.read("baseline/desk.json");
  const one = await p.run(["--case", "b", "--report", "baseline/"]);
  expect([one.code, codes(one.warnings), one.created]).toEqual([0, ["run.report-kept"], []]);

  p.write(desk("() => { throw new Error('no database'); }"));
  const thrown = await p.run(["--report", "baseline/", "--junit", "junit.xml"]);
  expect([thrown.code, thrown.error.code, p.read("baseline/desk.json")]).toEqual([5, "run.crashed", baseline]);
  expect(p.read("junit.xml").match(/<failure type="run.crashed" message="passed 0/g)).toHaveLength(3);

  const isKept = async (head: object) =>
    (await baselineToKeep({ ...artifact, id: "later", ...head }, join(p.dir, "baseline/desk.json"))) !== undefined;
  const lesser = [
    { filter: { tags: ["smoke"] } },
    { replayed: true },
    { chaos: { rate: 0.2 } },
    { shadow: { cases: "all" } },
    { baseline: { rule: "sequential" } },
  ];
  for (const head of lesser) expect(await isKept(head), JSON.stringify(head)).toBe(true);
  for (const head of [{}, { filter: { cases: ["*"] } }, { shadow: { cases: "kept" } }])
    expect(await isKept(head), JSON.stringify(head)).toBe(false);
});

overlapping("after an edited expect, a gate and diff write their page; a damaged run is skipped", async () => {
  const p = project(desk("(input) => input + '!'"));
  await p.run(["--report", "baseline/"]);
  p.write(desk("(input) => input + '!'", "a!"));
  const gate = await p.run(["--baseline", "baseline", "--html", "gate.html", "--report", "gate.json"]);
  expect([gate.code, codes(gate.warnings)]).toEqual([0, ["baseline.scored-again"]]);

  // As on a machine that has only the two files.
  rmSync(join(p.dir, ".stillpass/runs", gate.artifact.baseline.run.id), { recursive: true });
  const diff = await p.json(["diff", "baseline", "gate.json", "--html", "diff.html"]);
  expect([diff.code, diff.result.cases]).toEqual([0, gate.artifact.baseline.cases]);
  expect(["gate.html", "diff.html"].filter((name) => !existsSync(join(p.dir, name)))).toEqual([]);

  p.write({ ".stillpass/runs/3000/journal.jsonl": "", ".stillpass/runs/3000/run.json": '{ "kind": "stillpass.r' });
  const last = await p.run(["--baseline", "last", "--html", "last.html"]);
  expect([last.code, codes(last.warnings)]).toEqual([0, ["run.invalid", "baseline.scored-again"]]);
});

test("a cold start on both sides is no slowdown, and a lasting one is", () => {
  const attempts = (seconds: number[], passes: boolean) =>
    seconds.map((time, at) => ({
      repeat: at + 1,
      status: passes ? ("passed" as const) : ("failed" as const),
      followUp: false,
      usd: null,
      seconds: time,
    }));
  const status = (before: number[], now: number[]) => {
    const cases = Array.from({ length: 30 }, (_, at) => ({
      baseline: summarise(attempts(before, true)),
      attempts: attempts(now, at % 4 > 0),
    }));
    return guardrail(cases, "seconds", DEFAULTS).status;
  };
  expect(status([2, 0.01, 0.01], [2])).toBe("held");
  expect(status([2, 0.01, 0.01], [2, 0.01])).toBe("held");
  expect(status([2, 0.01, 0.01, 0.01, 0.01, 0.01], [2, 0.01, 0.01])).toBe("held");
  expect(status([2, 0.01, 0.01], [5])).toBe("broken");
  expect(status([2, 0.01, 0.01], [4, 2, 2])).toBe("broken");
});

test("a lock from another host holds while its holder keeps it fresh", async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "sp-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lock = join(folder, "lock");
  writeFileSync(lock, "4194999 elsewhere");
  expect(() => lockRun(folder)).toThrow("in process 4194999 on elsewhere");

  utimesSync(lock, 1, 1);
  expect(holderOf(folder)).toBeUndefined();
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(lockRun(folder));
  utimesSync(lock, 1, 1);
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
  await expect.poll(() => statSync(lock).mtimeMs).toBeGreaterThan(1000);
});
