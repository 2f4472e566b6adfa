import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { deferred } from "../../src/base/deferred.js";
import { finished } from "../../src/web/runs/listing.js";
import { overlapping } from "../support/overlapping.js";
import { project } from "../support/project.js";
import { CALL_USD, shop } from "./support.js";

overlapping("from a first run to a finding and its acceptance", async () => {
  const { cli, json, list, provider, calls, read, dir } = await shop({ keepRuns: 1 });
  const first = await cli("routine", "run", "nightly");
  expect([first.code, first.stdout]).toEqual([
    0,
    expect.stringMatching(/^nightly\/refunds: new baseline · pass rate 100% · 36 attempts · \$0.36/),
  ]);

  Object.assign(provider, { broken: 6, reported: "gpt-4o-mini-2" });
  const worse = await json(["routine", "run", "nightly"]);
  expect(worse.code).toBe(5);
  const { runs, findings, routines } = worse.result;
  expect(runs.map(({ purpose, verdict }) => `${purpose} ${verdict}`)).toEqual([
    "check regressed",
    "confirmation regressed",
  ]);
  expect(findings.map(({ kind, cause }) => `${kind} ${cause}`)).toEqual(["regression model", "drift model"]);
  expect(routines[0].spentTodayUsd).toBeLessThanOrEqual(calls.length * CALL_USD + 1e-9);
  expect((await cli("findings", findings[0].id)).stdout).toMatch(
    /Model +the provider reported gpt-4o-mini-2 \(was gpt-4o-mini\)/,
  );
  expect((await cli("show", runs[1].id)).stdout).toContain("Regressed");
  const head = JSON.parse(read(`.stillpass/runs/${runs[1].id}/run.json`));
  expect(finished(head.id, "", "", head).marks).toEqual(["routine"]);
  expect((await list("runs", runs[0].id)).byCase[0]).toMatchObject({ name: "order 0", passed: 0, usd: CALL_USD });
  expect(read(".stillpass/history.db")).not.toContain("SECRET-ANSWER");
  const folders = () => readdirSync(join(dir, ".stillpass/runs"));
  expect(folders()).toHaveLength(3);
  expect(await json(["run", "--resume"])).toMatchObject({ code: 2, error: { code: "run.not-resumable" } });

  expect((await cli("resolve", findings[0].id, "--reason", "it words it differently", "--accept")).code).toBe(0);
  const due = await json(["routine", "run", "--due"]);
  expect([due.code, due.result.runs]).toMatchObject([0, [{ purpose: "baseline", trigger: "accept" }]]);
  expect(await list("findings")).toEqual([]);
  expect(await list("runs")).toHaveLength(4);
  expect(folders()).toEqual([due.result.runs[0].id]);
});

overlapping("the kill switch stops a run under way, which goes on from its journal", async () => {
  const [reached, released] = [deferred<void>(), deferred<void>()];
  const { cli, start, list, calls } = await shop({}, {}, (index) => {
    if (index < 10) return;
    reached.resolve();
    return released.promise;
  });
  const running = start(["routine", "run", "nightly"]);
  await reached.promise;
  await cli("agent", "stop", "refunds", "--reason", "it loops");
  const { code, stderr } = await running.ended;
  expect([code, stderr]).toEqual([6, expect.stringMatching(/It waits: \S+ stopped the agent refunds \(it loops\)/)]);

  released.resolve();
  await cli("agent", "start", "refunds");
  expect((await cli("routine", "run", "--due")).code).toBe(0);
  expect(await list("runs")).toMatchObject([{ status: "complete", attempts: 36 }]);
  expect(calls.length).toBeLessThanOrEqual(36 + 2);
});

overlapping("the kill switch refuses a name that is no agent's, unless a suite does not load", async () => {
  const { json, write } = await shop();
  for (const verb of ["stop", "start"]) {
    expect(await json(["agent", verb, "refnds"])).toMatchObject({ code: 2, error: { code: "agent.not-found" } });
  }
  expect(await json(["agent", "stop", "refunds"])).toMatchObject({ code: 0, warnings: [] });
  write({ "other.eval.js": "throw new Error('no')" });
  expect(await json(["agent", "stop", "other"])).toMatchObject({ code: 0, warnings: [{ code: "agent.unknown" }] });
});

overlapping("run now waits for the server that has the routine", async () => {
  const [reached, released] = [deferred<void>(), deferred<void>()];
  const { start } = await shop({ schedule: { every: "1d" } }, {}, () => {
    reached.resolve();
    return released.promise;
  });
  start(["serve", "--port", "0"]);
  await reached.promise;
  const asking = start(["routine", "run", "nightly"]);
  await vi.waitFor(() => expect(asking.printed.stderr).toContain("Waiting for it"), 60_000);
  released.resolve();
  const { code, stdout } = await asking.ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/unchanged/)]);
  expect(stdout).toContain("new baseline");
});

overlapping("a refused key pauses the routine at the third run", async () => {
  const { json, provider } = await shop();
  provider.status = 401;
  for (let run = 0; run < 3; run++)
    expect(await json(["routine", "run", "nightly"])).toMatchObject({ code: 6, error: { code: "provider.auth" } });
  expect(await json(["routine", "run", "nightly"])).toMatchObject({ code: 4, error: { code: "routine.paused" } });
  expect((await json(["routine", "resume", "nightly"])).result.state).toBe("failing");
});

overlapping("--due refuses in CI unless the history lasts", async () => {
  const { json, calls } = await shop({ schedule: { every: "1d" } });
  expect(await json(["routine", "run", "--due"], { CI: "true" })).toMatchObject({
    code: 2,
    error: { code: "routine.fleeting-history" },
  });
  expect(calls).toHaveLength(0);
  const due = async () =>
    (await json(["routine", "run", "--due", "--history-lasts"], { CI: "true" })).result.runs.length;
  expect([await due(), await due()]).toEqual([1, 0]);
});

overlapping("a routine is saved from a file, listed and removed", async () => {
  const { write, json, list } = await shop();
  const save = (text: string) => {
    write({ "r.yaml": text });
    return json(["routine", "save", "-f", "r.yaml"]);
  };
  const weekly =
    "name: weekly\r\nschedule: { cron: 0 3 * * THU, timezone: Europe/Stockholm }\r\nbudget: 1\r\ndailyBudget: 2\r\n";
  expect((await save(`${weekly}suites: refnds`)).error.message).toContain('Did you mean "refunds"?');
  expect((await save(weekly.replace("weekly", "nightly"))).error.code).toBe("routine.in-config");
  expect((await save(`\ufeff${weekly}`)).code).toBe(0);
  expect((await list("routine", "list")).map(({ name, source }) => `${name} ${source}`)).toEqual([
    "nightly config",
    "weekly saved",
  ]);
  await json(["routine", "run", "--due"]);
  write({ "refunds.eval.js": "throw new Error('no')" });
  expect((await list("doctor")).find(({ name }) => name === "weekly").words).toContain("It cannot run.");
  expect((await json(["routine", "remove", "weekly"])).code).toBe(0);
  expect((await json(["routine", "show", "weekly"])).error.code).toBe("routine.not-found");
});

overlapping("each slip in a routine is named with its line", async () => {
  const routines = `routines:
  - { name: a, budget: 1 }
  - { name: b, budget: 0, dailyBudget: 1 }
  - { name: c, budget: 1, dailyBudget: 1, schedule: { cron: "0 25 * * *" } }
  - { name: d, budget: 1, dailyBudget: 1, schedule: { cron: "0 3 * * *", timezone: Europe/Stokholm } }
  - { name: e, budget: 1, dailyBudget: 1, schedule: { cron: "0 0 3 * * *" } }
  - { name: f, budget: 1, dailyBudget: 1, schedule: { every: 6 } }
  - { name: g, budget: 1, dailyBudget: 1, schedule: { cron: "0 3 30 2 *" } }
  - { name: h, budget: 1, dailyBudget: 1, version: "" }
  - { name: i, budget: 1, dailyBudget: 1, repeats: 6 }`;
  const { code, error } = await project({ "stillpass.config.yaml": routines }).json(["routine", "list"]);
  expect(code).toBe(3);
  const fields = ["dailyBudget", "budget", "cron", "timezone", "cron", "every", "cron", "version", "repeats"];
  expect(error.faults).toMatchObject(
    fields.map((field, index) => ({ line: index + 2, message: expect.stringContaining(`.${field}\``) })),
  );
});

overlapping("check names what a routine or a canary lacks, and opens no history", async () => {
  const slips = [{ suites: "refnds" }, { agent: "nobody" }, { env: "prod" }, { profile: "fast" }, {}];
  const routines = slips.map((slip, index) => ({ name: `r${index}`, budget: 1, dailyBudget: 1, ...slip }));
  const canaries = [{ model: "openai/gpt-4o-mini", env: "prod" }];
  const { json } = await shop({}, { routines, canaries, database: `\${UNSET_URL}` });
  const { code, error } = await json(["check"]);
  expect([code, ...error.faults.map((fault) => fault.code)]).toEqual([
    3,
    "suite.not-found",
    "routine.unknown-agent",
    "config.unknown-environment",
    "config.unknown-profile",
    "config.unknown-environment",
  ]);
});

overlapping("an agent that no budget can count needs unmetered", async () => {
  const { write, json } = await shop({ suites: "remote" });
  write({
    "remote.eval.yaml":
      "name: remote\nagent: { command: [cat], gateway: false }\ncases: [{ input: a, expect: { equals: a } }]",
  });
  expect((await json(["routine", "run", "nightly"])).error.code).toBe("budget.unobserved");
  write({
    "stillpass.config.yaml":
      "routines: [{ name: nightly, suites: remote, budget: 1, dailyBudget: 1, unmetered: true }]",
  });
  expect((await json(["routine", "run", "nightly"])).result.runs).toMatchObject([
    { status: "complete", spentUsd: null },
  ]);
});
