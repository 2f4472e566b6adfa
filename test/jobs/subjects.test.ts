import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import pg from "pg";
import { expect, test } from "vitest";
import { hashOf } from "../../src/base/hash.js";
import { erase } from "../../src/jobs/governance/erase.js";
import { placeHold } from "../../src/jobs/governance/place-hold.js";
import { rewriteTables } from "../../src/jobs/governance/vacuum.js";
import { readSubjects } from "../../src/jobs/subjects.js";
import { withProject } from "../../src/store/project.js";
import { lacksPostgres } from "../support/postgres.js";
import { project } from "../support/project.js";
import { newDatabase, onBothEngines, testStore } from "../support/stores.js";
import { aJob, allJobs, importInto, jobsIn, projectOn, refundSpans, request, storeJobs, takeIn } from "./support.js";

const json = JSON.stringify;
const turns = (...asked: string[]) =>
  asked.flatMap((content) => [
    { role: "user", content },
    { role: "assistant", content: `Re: ${content}` },
  ]);
const lines = (...transcripts: object[]) => transcripts.map((one) => json(one)).join("\n");
const subjectsOf = (jobs) => jobs.map(({ subject, otherSubjects = [] }) => [subject, ...otherSubjects].join(" "));

test("the usual fields name the person in any spelling, and similar ones are only reported", () => {
  for (const fields of [
    { UserId: "a@b.c" },
    { USER_ID: "a@b.c" },
    { customer_id: "a@b.c" },
    { email: "a@b.c" },
    { user: { id: "a@b.c", name: "Ann" } },
    { metadata: { customer: { id: "a@b.c" } } },
    { metadata: '{"user_id":"a@b.c"}' },
    { context: { userEmail: ["a@b.c"] } },
    { "ai.settings.context.user.id": "a@b.c" },
  ])
    expect(readSubjects(fields).subjects, json(fields)).toEqual(["a@b.c"]);
  expect(readSubjects({ email: "a@b.c", user_id: 7 }).subjects).toEqual(["7", "a@b.c"]);
  const others = { requester: { id: 7 }, email: "Dear Ann", user_id: { $oid: "1" }, user_agent: "curl", title: "Hi" };
  expect(readSubjects(others)).toEqual({ subjects: [], unread: ["requester.id", "email", "user_id"] });
  expect(readSubjects({ ...others, customer_id: 9 }, "requester.id").subjects).toEqual(["7"]);
});

test("a long number stays exact, in every form of a file", async () => {
  const chat = (id: string) => `{"id":1,"user_id":${id},"messages":${json(turns("Hi"))}}`;
  const spans = json(request(refundSpans(1, { "user.id": 42 }))).replace('"42"', "1234567890123456785");
  const app = project({
    "a.jsonl": `${chat("1234567890123456789")}\n${chat("1234567890123456788")}`,
    "b.json": `[\n${chat("1234567890123456787").replace("Hi", "Ho")}\n]`,
    "c.json": spans,
  });
  const { jobs } = await importInto(app, "a.jsonl", "b.json", "c.json");
  expect(subjectsOf(jobs).sort()).toEqual([5, 7, 8, 9].map((last) => `123456789012345678${last}`));
  expect(await withProject(app.dir, (opened) => erase(opened, "1234567890123456789"))).toMatchObject({ jobs: 1 });
});

test("an import asks which field is the subject, counts the jobs without one, and adds it when told", async () => {
  const app = project({
    "tickets.jsonl": lines(
      { id: 1, subject: "Broken mug", user_id: "ann", messages: turns("a") },
      { id: 2, subject: "Broken mug", requester_id: "bo", messages: turns("b") },
      { id: 3, subject: "carl", messages: turns("c") },
      { id: 4, requester_id: "dan", messages: turns("d") },
    ),
    "spans.json": json(request(refundSpans(1, { requester_id: "eva" }))),
  });
  const args = ["jobs", "import", "tickets.jsonl", "spans.json"];
  const { code, result, error, warnings } = await app.json(args);
  expect([code, result]).toMatchObject([2, { added: 3, withoutSubject: 2, subjectLikeFields: ["requester_id"] }]);
  expect(error.faults).toMatchObject(
    [1, 2].map((line) => ({ line, message: expect.stringContaining("--subject-field") })),
  );
  expect(warnings[0].message).toMatch(/^2 jobs have no data subject.*: requester_id\.$/);

  expect((await app.json([...args, "--subject-field", "requester_id"])).result).toMatchObject({ added: 2 });
  expect(subjectsOf(await jobsIn(app)).sort()).toEqual(["", "bo", "carl", "dan", "eva"]);
});

test("a transcript that has grown and names someone new adds one job, and all of it is theirs", async () => {
  const chats = {
    anonymous: { id: "t", messages: turns("Hi") },
    guest: { id: "t", user_id: 17, messages: turns("Hi", "Refund 7") },
    ann: { id: "t", user_id: "ann", messages: turns("Hi", "Refund 7", "Thanks") },
    bo: { id: "t", user_id: "bo", messages: turns("Hi", "Another person") },
  };
  const files = Object.fromEntries(Object.entries(chats).map(([name, chat]) => [name, json(chat)]));
  const app = project(files);
  const added = [];
  for (const name of ["anonymous", "guest", "ann", "ann", "guest", "anonymous", "bo"])
    added.push((await importInto(app, name)).added);
  expect(added).toEqual([1, 1, 1, 0, 0, 0, 2]);
  const expected = ["ann", "ann 17", "ann 17", "bo", "bo"];
  expect(subjectsOf(await jobsIn(app)).sort()).toEqual(expected);
  expect(subjectsOf((await importInto(project(files), ...Object.keys(files))).jobs).sort()).toEqual(expected);

  expect(await withProject(app.dir, (opened) => erase(opened, "ann"))).toMatchObject({ jobs: 3 });
  expect(await importInto(app, "ann")).toMatchObject({ added: 0, erased: 3 });
});

test("a turn that release 0.1.0 stored is known again", async () => {
  const app = project({ chat: json({ id: "t", user_id: 17, messages: turns("Hi") }) });
  const said = [
    { role: "user", text: "Hi" },
    { role: "assistant", text: "Re: Hi" },
  ];
  const stored = aJob({ id: hashOf([undefined, 17, "t", 0, said]), source: "transcript", thread: "t", subject: "17" });
  await withProject(app.dir, (opened) => storeJobs(opened, [stored]));
  expect(await importInto(app, "chat")).toMatchObject({ added: 0, repeatedJobs: 1 });
});

test("erase exits with 6 for nobody, however often, and lists similar subjects", async () => {
  const app = project({});
  await withProject(app.dir, (opened) => storeJobs(opened, [aJob({ subject: "User-7" })]));
  for (const _ of [1, 2])
    expect(await app.json(["erase", "user-7"])).toMatchObject({
      code: 6,
      error: { code: "erase.no-jobs" },
      warnings: [{ message: 'Similar subjects are not erased: "User-7" (1 job).' }],
    });
  for (const jobs of [1, 0]) expect(await app.json(["erase", "User-7"])).toMatchObject({ code: 0, result: { jobs } });
});

onBothEngines((open) => {
  test("the AI SDK 7's context gives the subject, thread, tenant and labels", async () => {
    const app = projectOn(await open());
    const context = { userId: "ann", session_id: "s", "tenant.id": "acme", "stillpass.level": 2 };
    const attributes = Object.entries(context).map(([key, value]) => [`ai.settings.context.${key}`, value]);
    await takeIn(app, request(refundSpans(1, { ...Object.fromEntries(attributes), "thread.id": 12 })));
    expect(await allJobs(app)).toMatchObject([{ subject: "ann", thread: "s", tenant: "acme", labels: { level: 2 } }]);
  });

  test("letter case is folded in e-mail addresses only, for erasure, holds and later imports", async () => {
    const app = projectOn(await open());
    const subjects = ["Åsa@Example.com", "åsa@example.com", "åsa+shop@example.com", "Bo", "bo", "C@d.e"];
    await storeJobs(app, [
      ...subjects.map((subject) => aJob({ subject })),
      aJob({ subject: "u1", otherSubjects: ["ÅSA@EXAMPLE.COM"] }),
    ]);
    const similar = [{ subject: "åsa+shop@example.com", jobs: 1 }];
    expect(await erase(app, "åsa@example.COM")).toMatchObject({ jobs: 3, similar, left: [] });
    expect(await erase(app, "bo", { dryRun: true })).toMatchObject({ jobs: 1, similar: [{ subject: "Bo" }] });
    await placeHold(app, { scope: "subject", value: "c@D.e", reason: "claim" });
    await expect(erase(app, "C@d.e")).rejects.toMatchObject({ code: "erase.held" });

    app.time.now += 10_000;
    await erase(app, "åsa@example.com");
    expect(await takeIn(app, request(refundSpans(1, { "user.email": "Åsa@example.com" })))).toMatchObject({
      erased: 1,
    });
  });
});

test.skipIf(lacksPostgres)("on PostgreSQL an erasure rewrites the tables' files, or says what remains", async () => {
  const url = await newDatabase();
  const app = projectOn(await testStore(url));
  const jobs = ["anna-4711", "anna-4711", "bo"].map((subject) => aJob({ subject, input: `I am ${subject}` }));
  await storeJobs(app, jobs);
  const holding = async () => {
    await sql`checkpoint`.execute(app.db);
    const { rows } = await sql<{ name: string; folder: string; file: string }>`
      select relname as name, current_setting('data_directory') as folder, pg_relation_filepath(oid) as file
      from pg_class where pg_relation_filepath(oid) is not null order by relname`.execute(app.db);
    return rows
      .filter(({ folder, file }) => readFileSync(join(folder, file)).includes("anna-4711"))
      .map(({ name }) => name);
  };
  await sql`analyze jobs, job_contents`.execute(app.db);
  expect(await holding()).toEqual(["job_contents", "jobs", "jobs_by_subject", "pg_statistic"]);
  expect(await erase(app, "anna-4711")).toMatchObject({ jobs: 2, left: [], notRewritten: [] });
  expect(await holding()).toEqual([]);

  const reader = new pg.Client(url);
  await reader.connect();
  await reader.query("begin isolation level repeatable read; select 1");
  await storeJobs(app, [aJob()]);
  expect((await rewriteTables(app, 0)).faults).toMatchObject([{ code: "removal.not-rebuilt" }]);
  await reader.end();

  const role = `r${url.slice(-12)}`;
  await sql.raw(`create role ${role} login; grant all on all tables in schema public to ${role}`).execute(app.db);
  const guest = await testStore(url.replace("stillpass@", `${role}@`));
  expect((await rewriteTables(guest)).refused).toContain("pg_statistic");
});
