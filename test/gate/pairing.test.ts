import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ASK, model, project } from "../support/project.js";
import { codes, standings, steady, suite, withBaseline } from "./support.js";

test("lost, edited and unscored cases never make a gate greener", async () => {
  const fates = { ...steady(4), ...steady(8, "F", "hard") };
  const app = await withBaseline(suite(fates));
  const whole = await app.gate();

  app.write(suite({ ...fates, c1: "F" }, { cases: { c1: { input: "easier" } } }));
  const edited = await app.gate();
  expect(edited).toMatchObject({
    code: 0,
    warnings: [{ code: "gate.cases-lost", message: expect.stringContaining('"c1"') }],
  });
  expect(edited.report.unseenDrop).toBeGreaterThan(whole.report.unseenDrop + 0.05);

  // A quarter of the cases, but three of the four that could show a drop.
  app.write(suite({ c1: "P", ...steady(8, "F", "hard") }));
  expect(await app.gate()).toMatchObject({ code: 6, report: { verdict: "too-few", why: "cases-lost" } });
  app.write(suite({ ...steady(4), ...steady(8, "F", "renamed") }));
  expect(await app.gate("--no-fail")).toMatchObject({ code: 6, error: { code: "gate.too-few" } });

  const { c1: _, ...fewer } = fates;
  app.write(suite({ ...fewer, hard1: "P" }));
  expect((await app.gate("--rule", "strict")).report).toMatchObject({
    verdict: "unchanged",
    why: "rise-without-lost-cases",
  });

  app.write(suite({ ...fates, c1: "E" }));
  const unscored = await app.gate();
  expect(unscored).toMatchObject({ code: 6, report: { verdict: "inconclusive" } });
  expect(unscored.stderr).toMatch(/c1 +3\/3 +- .*unscored\n.*the database is down/);
});

test("diff reproduces a gate whose baseline was scored again", async () => {
  const app = await withBaseline(suite(steady(4)));
  app.write(suite({ ...steady(4), c1: "F" }, { cases: { c1: { expect: { contains: "P" } } } }));
  const { report, warnings } = await app.gate();
  expect([report.regressed, codes(warnings)]).toEqual([["c1"], ["baseline.scored-again"]]);
  expect((await app.json(["diff", "main", "last"])).result).toEqual({ suite: "desk", ...report });
});

test("a baseline that would bias the verdict is refused before anything runs", async () => {
  const cases = { c1: { tags: ["smoke"] } };
  const app = await withBaseline(suite(steady(4), { cases }));
  await app.gate("--report", "gated.json");
  await app.run(["--tag", "smoke", "--report", "smoke.json"]);
  app.write(suite({ ...steady(4), c1: "E" }, { cases }));
  await app.run(["--report", "outage.json"]);
  const main = JSON.parse(app.read("main/desk.json"));
  app.write({
    "partial.json": JSON.stringify({ ...main, status: "budget" }),
    "other.json": JSON.stringify({ ...main, suite: "other" }),
    "calls.log": "",
  });

  for (const [args, code, cause] of [
    [["gated.json"], "baseline.unfit", "a gate chose when to stop it"],
    [["smoke.json"], "baseline.unfit", 'made with --tag "smoke", which leaves out 3'],
    [["outage.json"], "baseline.unfit", "only 9 of its 12 attempts were scored"],
    [["partial.json"], "baseline.unfit", "stopped before its end"],
    [["other.json"], "baseline.unfit", 'of the suite "other"'],
    [["nowhere.json"], "baseline.not-found", "stillpass run --report nowhere.json"],
    [["main", "--report", "main"], "usage.option-value", "overwrite the baseline"],
  ] as const) {
    const refused = await app.json(["run", "--baseline", ...args]);
    expect(refused).toMatchObject({ code: 2, error: { code, message: expect.stringContaining(cause) } });
  }
  expect(app.calls()).toEqual([]);
  expect((await app.json(["diff", "smoke.json", "main/desk.json"])).error.code).toBe("baseline.unfit");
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
  expect((await app.cli("run", "--tag", "smoke", "--baseline", "smoke.json")).code).toBe(5);
  expect((await app.gate("desk", "--case", "c2")).code).toBe(5);
  expect((await app.gate("desk", "--case", "c1")).error.code).toBe("gate.too-few");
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
  expect(await app.gate()).toMatchObject(missing);
  expect(await app.gate(".")).toMatchObject(missing);
  expect(await app.json(["diff", "main", "now"])).toMatchObject({ ...missing, result: { verdict: "too-few" } });
  expect((await app.gate("a")).code).toBe(0);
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
