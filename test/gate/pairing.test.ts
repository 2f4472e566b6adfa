import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { problemsOf, warningsOf } from "../../src/artifact/problems.js";
import { asBaseline, baselineToKeep } from "../../src/gate/baseline.js";
import { ASK, model, project } from "../support/project.js";
import { codes, madeUpGates, printed, standings, steady, stored, suite, withBaseline } from "./support.js";

test("lost, edited and unscored cases never make a gate greener", async () => {
  const gate = await madeUpGates();
  const fates = { ...steady(4), ...steady(8, "F", "hard") };
  const whole = gate(fates, fates).head;

  const edited = gate(fates, { ...fates, c1: "FFP" }, { edited: ["c1"] }).head;
  expect(problemsOf(edited)).toEqual([]);
  expect(warningsOf(edited)).toMatchObject([{ code: "gate.cases-lost", message: expect.stringContaining('"c1"') }]);
  expect(edited.baseline.unseenDrop).toBeGreaterThan(whole.baseline.unseenDrop + 0.05);

  // A quarter of the cases, but three of the four that could show a drop; and most of the cases, but none of those.
  for (const now of [
    { c1: "P", ...steady(8, "F", "hard") },
    { ...steady(4), ...steady(8, "F", "renamed") },
  ]) {
    const { head } = gate(fates, now);
    expect([head.baseline.why, problemsOf(head)]).toMatchObject(["cases-lost", [{ code: "gate.too-few", exit: 6 }]]);
  }

  const { c1: _, ...fewer } = fates;
  expect(gate(fates, { ...fewer, hard1: "P" }, { rule: "strict" }).head.baseline).toMatchObject({
    verdict: "unchanged",
    why: "rise-without-lost-cases",
  });

  const unscored = gate(fates, { ...fates, c1: "E" }, { reason: "the database is down" });
  expect(problemsOf(unscored.head)).toMatchObject([{ code: "gate.inconclusive", exit: 6 }]);
  expect(printed(unscored)).toMatch(/c1 +3\/3 +- .*unscored\n.*the database is down/);
});

test("when only flaky cases fell, the gate still says why, and a repeated reason once", async () => {
  const gate = await madeUpGates();
  const run = gate(steady(100, "PPF"), steady(100, "F"), { reason: "no refund" });
  expect(run.head.baseline).toMatchObject({ verdict: "regressed", regressed: [] });
  expect(printed(run)).toMatch(
    /^c1 [^\n]*\n {2}#1 no refund\nc2 [^\n]*\n {2}#1 as above\n.*Not listed: 95 flaky.*--case c1$/ms,
  );
  expect(printed(gate(steady(100, "PPF"), steady(100, "PFP")))).not.toContain("wrong");
});

test("diff reproduces a gate whose baseline was scored again", async () => {
  const app = await withBaseline(suite(steady(4)));
  app.write(suite({ ...steady(4), c1: "F" }, { cases: { c1: { expect: { contains: "P" } } } }));
  const { report, warnings } = await app.gate();
  expect([report.regressed, codes(warnings)]).toEqual([["c1"], ["baseline.scored-again"]]);
  expect((await app.json(["diff", "main", "last"])).result).toEqual({ suite: "desk", ...report });
});

test("a baseline that would bias the verdict is refused before anything runs", async () => {
  const app = await withBaseline(suite(steady(4), { cases: { c1: { tags: ["smoke"] } } }));
  await app.run(["--tag", "smoke", "--report", "smoke.json"]);
  app.write({ "calls.log": "" });
  const refusals = [
    [["run", "--baseline", "smoke.json"], "baseline.unfit", 'made with --tag "smoke", which leaves out 3'],
    [["diff", "smoke.json", "main/desk.json"], "baseline.unfit", "leaves out 3"],
    [["run", "--baseline", "nowhere.json"], "baseline.not-found", "stillpass run --report nowhere.json"],
    [["run", "--baseline", "main", "--report", "main"], "usage.option-value", "overwrite the baseline"],
  ] as const;
  expect(await Promise.all(refusals.map(([args]) => app.json([...args])))).toMatchObject(
    refusals.map(([, code, cause]) => ({ code: 2, error: { code, message: expect.stringContaining(cause) } })),
  );
  expect(app.calls()).toEqual([]);

  const main = JSON.parse(app.read("main/desk.json"));
  for (const [change, cause] of [
    [{ baseline: { rule: "sequential" } }, "a gate chose when to stop it"],
    [{ summary: { ...main.summary, unscored: 3 } }, "only 9 of its 12 attempts were scored"],
    [{ status: "budget" }, "stopped before its end"],
    [{ suite: "other" }, 'of the suite "other"'],
  ] as const) {
    expect(() => asBaseline(stored({ ...main, ...change }), "desk")).toThrow(cause);
  }
});

test("a run that cannot be a baseline replaces none", async () => {
  const app = await withBaseline(suite(steady(1)), "--repeats", "1");
  const main = JSON.parse(app.read("main/desk.json"));
  const outage = { ...main, summary: { ...main.summary, unscored: 1 } };
  const kept = (head) => baselineToKeep(head, join(app.dir, "main/desk.json"));
  for (const head of [outage, { ...main, status: "interrupted" }])
    expect(await kept(head)).toMatchObject({ code: "run.report-kept" });
  expect(await kept(main)).toBeUndefined();
  // An earlier gate's verdict must not stand in for that of one which stopped.
  app.write({ "main/desk.json": JSON.stringify({ ...main, gatedBy: "sequential" }) });
  expect(await kept(outage)).toBeUndefined();
});

test("--baseline last never moves to a gate's run, so a regression stays one", async () => {
  const app = await withBaseline(suite(steady(3)));
  app.write(suite({ ...steady(3), c1: "F" }));
  for (const _ of [1, 2]) expect((await app.cli("run", "--baseline", "last", "--rule", "strict")).code).toBe(5);
});

test("under a filter, only the chosen cases are compared or missed", async () => {
  const tagged = (count: number) =>
    Object.fromEntries(Object.keys(steady(count)).map((name) => [name, { tags: ["smoke"] }]));
  const app = await withBaseline({
    ...suite(steady(12), { cases: tagged(4) }),
    ...suite(steady(3), { name: "other" }),
  });
  await app.run(["--tag", "smoke", "--report", "smoke.json"]);
  app.write(suite({ ...steady(12), c2: "F" }, { cases: tagged(3) }));

  const smoke = await app.gate("--tag", "smoke");
  expect(standings(smoke.report)).toEqual({ c1: "unchanged", c2: "regressed", c3: "unchanged", c4: "removed" });
  expect(codes(smoke.error.faults)).toEqual(["gate.regressed"]);
  expect(
    await Promise.all([
      app.cli("run", "--tag", "smoke", "--baseline", "smoke.json"),
      app.gate("desk", "--case", "c2"),
      app.gate("desk", "--case", "c1", "--no-fail"),
    ]),
  ).toMatchObject([{ code: 5 }, { code: 5 }, { code: 6, error: { code: "gate.too-few" } }]);
});

test("suites gate together, and one that only the baseline has is no pass", async () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => suite(steady(4), { name }));
  const app = await withBaseline({ ...a, ...b });
  app.write(c);
  const all = await app.gate("--report", "now/");
  expect([all.code, codes(all.warnings)]).toEqual([0, ["baseline.new-suite"]]);
  expect(all.result.runs.map(({ baseline }) => baseline?.share)).toEqual([0.5, 0.5, undefined]);
  const { result } = await app.json(["diff", "main", "now"]);
  expect(result).toEqual({
    verdict: "unchanged",
    suites: all.result.runs.slice(0, 2).map(({ suite, baseline }) => ({ suite, ...baseline })),
  });
  expect((await app.json(["show", "now"])).result).toEqual(all.result.runs);

  for (const file of ["b.eval.js", "now/b.json"]) rmSync(join(app.dir, file));
  const missing = { code: 6, error: { code: "gate.suite-missing", message: expect.stringContaining('"b"') } };
  expect(
    await Promise.all([app.gate(), app.gate("."), app.json(["diff", "main", "now"]), app.gate("a")]),
  ).toMatchObject([missing, missing, { ...missing, result: { verdict: "too-few" } }, { code: 0 }]);
});

test("suites share one budget, and a gate that it ends has no answer", async () => {
  const server = await model(() => ({ text: "yes", usage: { inputTokens: 1_000_000, outputTokens: 0 } }));
  const source = (name: string) => `${ASK}
    export default {
      name: "${name}", isolation: "shared", regression: { maxLatencyRise: 10 }, agent: (input) => ask(input),
      prices: { "gpt-4o-mini": { input: 1, output: 1 } },
      cases: [1, 2, 3, 4].map((n) => ({ input: "q" + n, expect: { contains: "yes" } })),
    };`;
  const variables = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: "dummy-key" };
  const app = project({ "a.eval.js": source("a"), "b.eval.js": source("b") }, variables);
  await app.run(["--report", "main/"]);
  const { code, result } = await app.run(["--baseline", "main", "--budget", "6"]);
  expect(code).toBe(6);
  expect(result.runs.map(({ baseline, summary }) => [baseline.verdict, summary.spentUsd])).toEqual([
    ["unchanged", 4],
    ["inconclusive", 2],
  ]);
  expect(await app.json(["diff", "main", "last"])).toMatchObject({ code: 6, result: { why: "cut-short" } });
});
