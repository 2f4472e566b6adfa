import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { deferred } from "../../src/base/deferred.js";
import { LOG, like, linesOf } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
import { ASK, model, project } from "../support/project.js";

/** With these prices and this usage, a call costs $1. */
const PRICES = "prices: { m: { input: 1000, output: 0 } }";
const DOLLAR = { text: "ok", model: "m", usage: { inputTokens: 1000, outputTokens: 1 } };

const suite = (count: number, more = PRICES, agent = `(q) => ask(q, "m")`) => `${ASK}
  export default { repeats: 1, agent: ${agent}, ${more},
    cases: Array.from({ length: ${count} }, (_, n) => ({ input: "q" + n, expect: { equals: "ok" } })) };`;

overlapping("one budget covers several suites, and goes on across --resume", async () => {
  const provider = await model(DOLLAR);
  const p = project({ "a.eval.ts": suite(3), "b.eval.ts": suite(10), "c.eval.ts": suite(1) }, provider.env);
  const first = await p.run(["--budget", "5.5"]);
  expect(first).toMatchObject({ code: 6, error: { code: "budget.spent" }, warnings: [{ code: "run.suites-left" }] });
  expect(first.result.runs).toMatchObject([{ status: "complete" }, { status: "budget", summary: { spentUsd: 2 } }]);
  expect((await p.run(["--resume"])).code).toBe(6);
  expect(provider.requests).toHaveLength(5);
  const { id } = first.result.runs[1];
  expect((await p.cli("score", id)).stderr).toContain(`Finish the run ${id}, and score it then.`);
  expect((await p.run(["--resume", id, "--budget", "14"])).code).toBe(0);
  expect(provider.requests).toHaveLength(14);
});

overlapping("an earlier suite that resumes cannot spend what a later one has", async () => {
  const provider = await model(DOLLAR);
  const p = project({ "a.eval.ts": suite(2), "b.eval.ts": suite(3) }, provider.env);
  await p.run(["--budget", "6"]);
  p.write({ "a.eval.ts": suite(10) });
  expect((await p.run(["--resume"])).code).toBe(6);
  expect(provider.requests).toHaveLength(6);
});

overlapping("options that a resume gives hold for the next one, and a filter does not", async () => {
  const provider = await model(DOLLAR);
  const p = project({ "a.eval.ts": suite(2), "b.eval.ts": suite(2) }, provider.env);
  await p.run([]);
  expect((await p.run(["--resume", "--repeats", "3", "--budget", "6"])).code).toBe(6);
  expect((await p.run(["--resume"])).code).toBe(6);
  expect(provider.requests).toHaveLength(6);
  await p.run(["--resume", "--budget", "20", "--case", "q0"]);
  const { code, result } = await p.run(["--resume"]);
  expect([code, result.runs.map(({ summary }) => summary.attempts)]).toEqual([0, [6, 6]]);
  expect(provider.requests).toHaveLength(12);
});

overlapping("the budget counts a later suite's imports from the start", async () => {
  const provider = await model(DOLLAR);
  const importing = `${suite(1)} for (const q of "abc") await ask(q, "m");`;
  const config = { "stillpass.config.yaml": PRICES };
  const p = project({ ...config, "a.eval.ts": suite(10), "b.eval.ts": importing }, provider.env);
  expect((await p.run(["--budget", "5"])).code).toBe(6);
  expect(provider.requests).toHaveLength(5);
});

overlapping("scoring a baseline again counts across --resume, and its stop hides no earlier regression", async () => {
  const provider = await model(DOLLAR);
  const checked = (name: string) =>
    `import { check } from "stillpass";` +
    suite(3, `${PRICES}, checks: [check("${name}", async () => (await ask("q", "m")) === "ok")]`, `() => "ok"`);
  const echo = (answer: string) => suite(10, "repeats: 3", `() => "${answer}"`);
  const p = project({ "a.eval.ts": echo("ok"), "b.eval.ts": checked("old") }, provider.env);
  await p.run(["--report", "base/"]);
  p.write({ "a.eval.ts": echo("no"), "b.eval.ts": checked("new") });
  const stopped = await p.run(["--baseline", "base/", "--budget", "2"]);
  expect(stopped).toMatchObject({ code: 5, warnings: [{ code: "run.suites-left" }] });
  expect(provider.requests).toHaveLength(3 + 2);
  await p.run(["--resume", "--budget", "6"]);
  await p.run(["--resume"]);
  expect(provider.requests).toHaveLength(3 + 6);
});

overlapping("a spent budget refuses a running attempt's calls, and does not fail it", async () => {
  const provider = await model(DOLLAR);
  const p = project({ "a.eval.ts": suite(4, PRICES, `async (q) => { for (;;) await ask(q, "m"); }`) }, provider.env);
  expect(await p.run(["--budget", "2.5"])).toMatchObject({ code: 6, attempts: [{ status: "error" }] });
  expect(provider.requests).toHaveLength(3);
});

overlapping("a model without a price counts at the assumed rate, and its cost stays unknown", async () => {
  const provider = await model(DOLLAR);
  const p = project({ "a.eval.ts": suite(10, "isolation: 'shared'") }, provider.env);
  expect(await p.run(["--budget", "0.05"])).toMatchObject({ code: 6, error: { code: "budget.spent" } });
  expect(provider.requests).toHaveLength(3);
  expect((await p.run(["--resume"])).code).toBe(6);
  expect(await p.run(["--resume", "--budget", "10"])).toMatchObject({
    code: 0,
    warnings: [{ code: "budget.unknown-price", message: like(/"m".*\$15.*\$75/), hint: like(/prices: \{ "m"/) }],
    artifact: { summary: { spentUsd: null } },
  });
  expect(provider.requests).toHaveLength(10);
});

overlapping("a cheap first case does not let the others overspend", async () => {
  const provider = await model(async ({ index }) => {
    await setTimeout(50);
    return { ...DOLLAR, usage: { inputTokens: 10, outputTokens: index ? 6000 : 1 } };
  });
  const more = "isolation: 'shared', prices: { m: { input: 0, output: 10 } }";
  const p = project({ "a.eval.ts": suite(80, more) }, provider.env);
  const { code, artifact } = await p.run(["--budget", "1", "--concurrency", "64"]);
  expect([code, artifact.summary.spentUsd]).toEqual([6, expect.closeTo(1, 1)]);
});

overlapping("the time that the budget holds a call back is not the agent's", async () => {
  const provider = await model(async () => setTimeout(500, DOLLAR));
  const agent = `async (q) => (await Promise.all([1, 2, 3, 4].map(() => ask(q, "m"))))[0]`;
  const p = project({ "a.eval.ts": suite(1, "prices: { m: { input: 0, output: 1000 } }", agent) }, provider.env);
  const [{ status, seconds, trace }] = (await p.run(["--budget", "1"])).attempts;
  const lastMs = trace.steps.at(-1).endMs - trace.steps[0].endMs;
  expect([status, lastMs > 1400]).toEqual(["passed", true]);
  expect(seconds * 1000).toBeLessThan(trace.steps.at(-1).endMs - 1000);
});

overlapping("a rate limit is waited out at a lower concurrency, and fails no attempt", async () => {
  let [refusedAt, open, mostOpen] = [0, 0, 0];
  const servedAt: number[] = [];
  const burst = deferred();
  const provider = await model(async ({ index }) => {
    if (index < 8) {
      if (index === 7) burst.resolve();
      await burst.promise;
      refusedAt ||= Date.now();
      return { error: { status: 429, retryAfterSeconds: 1 } };
    }
    servedAt.push(Date.now());
    mostOpen = Math.max(mostOpen, ++open);
    await setTimeout(50);
    open--;
    return "ok";
  });
  const { artifact } = await project({ "a.eval.ts": suite(8, "isolation: 'shared'") }, provider.env).run();
  expect(artifact.summary).toMatchObject({ attempts: 8, passed: 8 });
  expect(servedAt[0] - refusedAt).toBeGreaterThan(950);
  expect(mostOpen).toBeLessThan(8);
});

for (const error of [{ retryAfterSeconds: 86_400 }, { code: "insufficient_quota" }])
  overlapping(`a 429 with ${Object.keys(error)} stops the run, resumable`, async () => {
    let spent = true;
    const provider = await model(({ index }) => (spent && index >= 2 ? { error: { status: 429, ...error } } : "ok"));
    const p = project({ "a.eval.ts": suite(5, "concurrency: 1") }, provider.env);
    expect(await p.run()).toMatchObject({ code: 6, error: { code: "provider.quota", message: like(/--resume/) } });
    spent = false;
    expect((await p.run(["--resume"])).artifact.summary).toMatchObject({ attempts: 5, passed: 5 });
    expect(provider.requests).toHaveLength(6);
  });

overlapping("an outage is retried twice and left unscored, and a lasting one stops the run", async () => {
  const provider = await model({ error: { status: 500 } });
  const p = project({ "a.eval.ts": suite(400, "isolation: 'shared'") }, provider.env);
  const { code, error, attempts } = await p.run();
  expect([code, error.code]).toEqual([6, "run.too-many-errors"]);
  expect(attempts[0]).toMatchObject({ status: "error", retried: [like(/500/), like(/500/)] });
  expect(attempts.length).toBeLessThan(20);
});

overlapping("an import that is shadowed by a setting from another file runs no write", async () => {
  const provider = await model({ toolCalls: [{ name: "refund", args: {} }] });
  const asking = `${LOG}
    const tools = [{ type: "function", function: { name: "refund", parameters: {} } }];
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST",
      body: JSON.stringify({ model: "gpt-4o-mini", tools, messages: [{ role: "user", content: "hi" }] }) });
    if ((await response.json()).choices?.[0].message.tool_calls) log("wrote");
    import { settings } from "./settings.js";
    export default { ...settings, agent: () => "ok", cases: [{ input: "a" }] };`;
  const settings = 'export const settings = { shadow: process.env.SAFE === "1" };';
  const p = project({ "a.eval.ts": asking, "settings.ts": settings }, provider.env);
  await p.json(["run", "--repeats", "1"], { SAFE: "1" });
  expect(linesOf(p, "log")).toEqual([]);
  await p.json(["run", "--repeats", "1"]);
  expect(linesOf(p, "log")).toEqual(["wrote"]);
});
