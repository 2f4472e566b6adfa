import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { attempt, brokenShop, called, GATE, said, storeRun, testCase } from "./support.js";

const FORK = "The baseline calls <code>escalate</code>; this run calls <code>refund</code>.";

function deadLinks(html: string) {
  const ids = new Set(Array.from(html.matchAll(/ id="([^"]+)"/g), ([, id]) => id));
  return Array.from(html.matchAll(/ href="#([^"]+)"/g), ([, id]) => id).filter((id) => !ids.has(id));
}

test("run, show and diff set a gate beside its baseline, wherever that is", async () => {
  const shop = await brokenShop();
  const gate = await shop.run([...GATE, "--report", "gate.json", "--html", "out/run.html"]);
  expect(gate).toMatchObject({ code: 5, created: expect.arrayContaining([join(shop.dir, "out/run.html")]) });
  const html = shop.read("out/run.html");
  expect(html).toContain(FORK);
  expect(deadLinks(html)).toEqual([]);

  expect(await shop.cli("show", "--html", "out/run.html")).toMatchObject({ code: 0 });
  expect(shop.read("out/run.html")).toBe(html);
  shop.write({ "index.html": "<!doctype html><p>Mine" });
  for (const own of ["index.html", "gate.json"])
    expect(await shop.cli("show", "--html", own)).toMatchObject({ code: 2 });

  rmSync(join(shop.dir, ".stillpass"), { recursive: true });
  const alone = await shop.json(["show", "gate.json", "--html", "alone.html"]);
  expect(alone).toMatchObject({ code: 0, warnings: [{ code: "html.baseline-not-found" }] });
  expect(shop.read("alone.html")).toContain("run was not found");
  await shop.cli("show", "gate.json", "--baseline", "base.json", "--html", "given.html");
  expect(shop.read("given.html")).toBe(html);
  await shop.cli("diff", "base.json", "gate.json", "--html", "diff.html");
  expect(shop.read("diff.html")).toContain(FORK);
  const other = await shop.json(["show", "gate.json", "--baseline", "gate.json", "--html", "other.html"]);
  expect(other).toMatchObject({ code: 2, error: { code: "baseline.other-run" } });
});

test("several suites need a folder, and a place that will not do is refused before the run", async () => {
  const suite = (name: string) => `export default { name: "${name}", agent: () => "x", cases: [{ input: "hi" }] };`;
  const two = project({ "a.eval.js": suite("a"), "b.eval.js": suite("b") });
  for (const target of ["one.html", "a.eval.js"]) {
    expect(await two.json(["run", "--html", target])).toMatchObject({ code: 2, error: { code: "usage.option-value" } });
  }
  expect(existsSync(join(two.dir, ".stillpass/runs"))).toBe(false);
  expect(two.read("a.eval.js")).toBe(suite("a"));

  const { created } = await two.run(["--html", "pages"]);
  expect(created).toEqual(["a.html", "b.html"].map((name) => join(two.dir, "pages", name)));
});

test("a run larger than the heap stays under 16 MB, keeps its failures, and says what it left out", async () => {
  const large = project({});
  const steps = [
    ...Array.from({ length: 30 }, () => called("read", {}, { result: "word ".repeat(1000) })),
    said("done"),
  ];
  const cases = Array.from({ length: 300 }, (_, at) =>
    testCase(`case ${at}`, [attempt("passed", steps), attempt(at < 290 ? "passed" : "failed", steps)]),
  );
  storeRun(join(large.dir, "run.json"), cases);
  const heap = { NODE_OPTIONS: "--max-old-space-size=64" };
  const { code, stderr } = await large.start(["show", "run.json", "--html", "r.html"], heap).ended;

  expect(code).toBe(0);
  expect(statSync(join(large.dir, "run.json")).size).toBeGreaterThan(80e6);
  expect(statSync(join(large.dir, "r.html")).size).toBeLessThan(16e6);
  const html = large.read("r.html");
  for (const text of [stderr, html])
    expect(text).toMatch(/Left out to stay under 16 MB: .*the steps of \d+ cases that passed\./);
  expect(html).toContain('id="case-300-attempt-2-step-31"');
  expect(html).toContain("3,001 more characters in the artifact");
  expect(deadLinks(html)).toEqual([]);
});

test("when not even the failures fit, the rest are named without a dead link", async () => {
  const large = project({});
  const output = '"<>'.repeat(700);
  const cases = Array.from({ length: 1500 }, (_, at) => testCase(`case ${at}`, [attempt("failed", null, { output })]));
  storeRun(join(large.dir, "run.json"), cases);
  const { stderr } = await large.cli("show", "run.json", "--html", "r.html");

  expect(stderr).toMatch(/the attempts of [\d,]+ cases with failures/);
  expect(statSync(join(large.dir, "r.html")).size).toBeLessThan(16e6);
  expect(large.read("r.html")).toContain("case 1499");
  expect(deadLinks(large.read("r.html"))).toEqual([]);
});
