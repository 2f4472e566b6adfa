import { expect, test } from "vitest";
import {
  agentsWithJobs,
  countJobs,
  earlierJobs,
  findJob,
  listJobs,
  reviewRate,
  skillUse,
} from "../../src/jobs/queries.js";
import { deleteJobs, idsOfSubject } from "../../src/jobs/write.js";
import { onBothEngines } from "../support/stores.js";
import { aJob, storeJobs } from "./support.js";

const ids = (jobs) => jobs.map(({ id }) => id);
const reading = (skill) => ({ steps: [{ kind: "tool", name: "Skill", args: { skill }, skill }] }) as never;
const score = (job) => ({ job: job.id, judge: "tone", hash: "h", passed: 1, reason: "fine", usd: null, at: 1 });

onBothEngines((open) => {
  test("a job comes back as it went in, and is found by the start of its id", async () => {
    const store = await open();
    const job = aJob({ id: "abc0000000000001", input: { text: "nul \0 here" }, labels: "unreadable", usd: null });
    await storeJobs(store, [job, aJob({ id: "abd0000000000001" })]);
    expect(await findJob(store.db, "ABC")).toEqual(job);
    expect((await findJob(store.db, "last")).id).toBe("abd0000000000001");
    await expect(findJob(store.db, "ab")).rejects.toMatchObject({ code: "job.ambiguous" });
    await expect(findJob(store.db, "%")).rejects.toMatchObject({ code: "job.not-found" });
  });

  test("pages neither skip nor repeat jobs that started at one time", async () => {
    const store = await open();
    const jobs = Array.from({ length: 7 }, (_, at) => aJob({ startedAt: at < 5 ? 1 : 2, tenant: at % 2 ? "a" : "b" }));
    await storeJobs(store, jobs);
    const first = await listJobs(store.db, {}, { limit: 4 });
    const second = await listJobs(store.db, {}, { limit: 4, after: first.at(-1) });
    expect(ids([...first, ...second]).sort()).toEqual(ids(jobs).sort());
    expect(first.map(({ startedAt }) => startedAt)).toEqual([2, 2, 1, 1]);
    expect(await countJobs(store.db, { tenant: "a", until: 2 })).toBe(2);
    expect(await agentsWithJobs(store.db)).toEqual([{ agent: "support", jobs: 7, firstAt: 1, lastAt: 2 }]);
  });

  test("a thread's earlier jobs are the completed ones of the same agent and tenant", async () => {
    const store = await open();
    const others = [{ status: "failed" }, { tenant: "other" }, { agent: "other" }, { thread: "other" }];
    const jobs = [{}, ...others, {}, {}, {}].map((given) => aJob({ thread: "t", ...given } as never));
    await storeJobs(store, jobs);
    expect(ids(await earlierJobs(store.db, jobs[6]))).toEqual(ids([jobs[0], jobs[5]]));
  });

  test("skills and the review rate count an agent's jobs, and go with them", async () => {
    const store = await open();
    const { db } = store;
    const jobs = [
      aJob({ startedAt: 1, trace: reading("old") }),
      aJob({ startedAt: 10, trace: reading("refunds"), subject: "ann" }),
      aJob({ startedAt: 11, trace: null, toolCalls: null }),
    ];
    await storeJobs(store, jobs);
    expect(await reviewRate(db, "support", 5)).toBeNull();
    await db.insertInto("job_scores").values(score(jobs[1])).execute();
    expect(await reviewRate(db, "support", 5)).toBe(0.5);
    const read = new Map([["refunds", { jobs: 1, lastAt: 10 }]]);
    expect(await skillUse(db, "support", 5)).toEqual({ observed: 1, firstAt: 1, read });

    await deleteJobs(db, await idsOfSubject(db, "ann"));
    expect(await countJobs(db, {})).toBe(2);
    for (const table of ["job_contents", "job_skills", "job_scores"] as const)
      expect(await db.selectFrom(table).select("job").where("job", "=", jobs[1].id).execute()).toEqual([]);
  });
});
