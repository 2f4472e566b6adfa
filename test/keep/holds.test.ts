import { expect, test } from "vitest";
import { DAY_MS } from "../../src/base/clock.js";
import { erase } from "../../src/jobs/governance/erase.js";
import { erasedAmong } from "../../src/jobs/governance/erased.js";
import { listHolds } from "../../src/jobs/governance/holds.js";
import { addKeptEntry } from "../../src/jobs/governance/kept-index.js";
import { placeHold, releaseHold } from "../../src/jobs/governance/place-hold.js";
import { applyRetention } from "../../src/jobs/governance/retention.js";
import { sourceJobOf } from "../../src/jobs/keep/source-job.js";
import { listJobs, readJobs } from "../../src/jobs/queries.js";
import type { Project } from "../../src/store/project.js";
import { resolveConfig } from "../../src/suite/resolve/config.js";
import { aJob, storeJobs } from "../jobs/support.js";
import { project } from "../support/project.js";
import { onBothEngines } from "../support/stores.js";

const NOW = Date.UTC(2027, 0, 1);
const daysAgo = (days: number) => NOW - days * DAY_MS;
const configWith = (retention?: unknown) => resolveConfig({ file: "stillpass.config.yaml", value: { retention } });

test("an age is a number of days", () => {
  expect(configWith("90 days").retention).toEqual({ jobs: 90 });
  for (const wrong of [90, "0d", "3m", { tenants: { acme: "1y" } }, { job: "1d" }])
    expect(() => configWith(wrong)).toThrow(/retention/);
});

onBothEngines((open) => {
  async function opened(jobs, retention?: unknown) {
    const clock = { now: () => NOW, sleep: async () => {} };
    const made: Project = {
      ...(await open()),
      root: project({}).dir,
      config: configWith(retention),
      clock,
      actor: "eva",
      roles: ["admin"],
    };
    await storeJobs(made, jobs);
    const left = async () => (await listJobs(made.db, {}, { limit: 100 })).map(({ id }) => id).sort();
    const log = () => made.db.selectFrom("audit").selectAll().orderBy("seq").execute();
    return { ...made, left, log };
  }
  const idsOf = (...jobs) => jobs.map(({ id }) => id).sort();

  test("jobs expire by their tenant's age, unless they or a case made from them are held", async () => {
    const [young, old, brief, long, held, heldTurn] = [
      aJob({ startedAt: daysAgo(30) }),
      aJob({ startedAt: daysAgo(30) - 1 }),
      aJob({ startedAt: daysAgo(8), tenant: "brief" }),
      aJob({ startedAt: daysAgo(100), tenant: "long" }),
      aJob({ startedAt: daysAgo(40), subject: "anna" }),
      aJob({ startedAt: daysAgo(41), tenant: "other" }),
    ];
    const made = await opened([young, old, brief, long, held, heldTurn], {
      jobs: "30d",
      tenants: { brief: "7d", long: "365d" },
    });
    await addKeptEntry(made.db, { suite: "a", name: "a", file: "a.eval.yaml", jobs: [held.id, heldTurn.id], at: NOW });
    const hold = await placeHold(made, { scope: "subject", value: "anna", reason: "anna's claim" });

    expect(await applyRetention(made, { dryRun: true })).toMatchObject({ jobs: 2, held: 2 });
    expect(await made.left()).toHaveLength(6);
    await applyRetention(made);
    expect(await made.left()).toEqual(idsOf(young, long, held, heldTurn));
    await releaseHold(made, hold.id);
    expect(await applyRetention(made)).toMatchObject({ jobs: 2, held: 0 });
    expect(await applyRetention(made)).toMatchObject({ jobs: 0 });

    const log = await made.log();
    const expiry = ["retention.begun", "retention.finished"];
    expect(log.map(({ action }) => action)).toEqual(["hold.placed", ...expiry, "hold.released", ...expiry]);
    expect(JSON.stringify(log)).not.toContain("anna");
    expect(await erasedAmong(made.db, [old, held])).toEqual(new Set());
  });

  test("any hold on one of a subject's jobs stops their erasure, which needs an admin", async () => {
    const job = aJob({ subject: "anna", tenant: "acme" });
    const made = await opened([job]);
    for (const [scope, value] of [
      ["subject", "anna"],
      ["job", job.id],
      ["tenant", "acme"],
      ["agent", "support"],
      ["all", ""],
    ] as const) {
      const { id } = await placeHold(made, { scope, value, reason: "A claim" });
      await expect(erase(made, "anna")).rejects.toMatchObject({ code: "erase.held", exit: 4 });
      await expect(releaseHold({ ...made, roles: ["content"] }, id)).rejects.toMatchObject({ code: "token.forbidden" });
      await releaseHold(made, id);
    }
    await placeHold(made, { scope: "tenant", value: "other", reason: "A claim" });
    await expect(erase({ ...made, roles: ["content"] }, "anna")).rejects.toMatchObject({ code: "token.forbidden" });
    expect([await made.left(), await listHolds(made.db)]).toMatchObject([[job.id], [{ value: "other" }]]);
    expect(await erase(made, "anna")).toMatchObject({ jobs: 1 });
    expect(JSON.stringify(await made.log())).not.toContain("anna");
  });

  test("turns that name nobody are those of their thread's only subject, for a hold as for erasure", async () => {
    const [anonymous, named, otherTenant] = [{}, { subject: "anna", agent: "desk" }, { tenant: "other" }].map((facts) =>
      aJob({ thread: "t", ...facts }),
    );
    const made = await opened([anonymous, named, otherTenant], "1d");
    const { id } = await placeHold(made, { scope: "subject", value: "anna", reason: "A claim" });
    expect(await applyRetention(made, { dryRun: true })).toMatchObject({ jobs: 1, held: 2 });
    await releaseHold(made, id);
    expect((await sourceJobOf(made, anonymous.id)).isPersonal).toBe(true);
    await erase(made, "anna");
    expect(await made.left()).toEqual([otherTenant.id]);
  });

  test("later jobs of the thread lose their quotes and their judges' reasons, and old jobs stay out", async () => {
    const turn = { input: "I live at Storgatan 5", output: "Noted, thank you" };
    const [before, theirs, later, elsewhere] = [
      aJob({ thread: "t" }),
      aJob({ thread: "t", subject: "anna", ...turn }),
      aJob({ thread: "t", subject: "bo", history: [turn], input: "And me?" }),
      aJob({ thread: "t", tenant: "other", input: turn.output }),
    ];
    const made = await opened([before, theirs, later, elsewhere]);
    const scores = [before, theirs, later].map(({ id }) => ({
      job: id,
      judge: "tone",
      hash: "h",
      passed: 1,
      reason: "It names a street",
      usd: 0,
      at: NOW,
    }));
    await made.db.insertInto("job_scores").values(scores).execute();

    expect(await erase(made, "anna")).toMatchObject({ jobs: 1, later: [later.id] });
    expect(await readJobs(made.db, [later.id, elsewhere.id])).toMatchObject([
      { input: "And me?", history: [{ input: "[erased]", output: "[erased]" }] },
      { input: turn.output },
    ]);
    const reasons = await made.db.selectFrom("job_scores").select(["job", "reason"]).execute();
    expect(Object.fromEntries(reasons.map(({ job, reason }) => [job, reason]))).toEqual({
      [before.id]: "It names a street",
      [later.id]: "[erased]",
    });

    const [unseen, fresh] = [daysAgo(1), NOW + 1].map((startedAt) => aJob({ subject: "anna", startedAt }));
    const refused = await erasedAmong(made.db, [{ ...theirs, subject: null }, unseen, fresh, later]);
    expect([...refused].sort()).toEqual(idsOf(theirs, unseen));
  });
});
