/** Legal holds, which stop erasure and retention. */
import { randomBytes } from "node:crypto";
import { usageError } from "../../base/errors.js";
import { clip } from "../../base/text.js";
import { audit } from "../../store/audit.js";
import type { Project } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import type { Db } from "../../store/schema.js";
import type { JobHead } from "../job.js";
import { countJobs, findJob } from "../queries.js";
import { takeInSpool } from "../spool.js";
import { subjectKey } from "../subjects.js";
import { idsOfSubject, JOBS_LOCK, slices } from "../write.js";
import { keptEntries } from "./kept-index.js";
import { isWhollyOf, threadsWith } from "./threads.js";

export const HOLD_SCOPES = ["subject", "job", "tenant", "agent", "all"] as const;

export interface Hold {
  id: string;
  scope: (typeof HOLD_SCOPES)[number];
  /** Empty for `all`. */
  value: string;
  reason: string;
  actor: string;
  at: number;
}

export const HELD_BY = ["id", "subject", "tenant", "agent"] as const;
export type Holdable = Pick<JobHead, (typeof HELD_BY)[number]>;

export async function listHolds(db: Db): Promise<Hold[]> {
  return (await db.selectFrom("holds").selectAll().orderBy("at").orderBy("id").execute()) as Hold[];
}

/** A hold also covers jobs that come later. */
export async function placeHold(project: Project, wanted: Pick<Hold, "scope" | "value" | "reason">): Promise<Hold> {
  demand(project, "admin", "Placing a hold");
  const { actor, clock } = project;
  const { scope } = wanted;
  await takeInSpool(project);
  return project.exclusively(JOBS_LOCK, async (db) => {
    const value = scope === "job" ? (await findJob(db, wanted.value)).id : wanted.value;
    const hold = { ...wanted, value, id: `hold-${randomBytes(4).toString("hex")}`, actor, at: clock.now() };
    await db.insertInto("holds").values(hold).execute();
    // A hold's reason may well name the person.
    const detail = { scope, ...(scope !== "subject" && { value }) };
    await audit(db, { at: hold.at, actor, action: "hold.placed", target: hold.id, detail });
    return hold;
  });
}

export async function releaseHold(project: Project, id: string): Promise<Hold> {
  demand(project, "admin", "Releasing a hold");
  return project.exclusively(JOBS_LOCK, async (db) => {
    const hold = await db.deleteFrom("holds").where("id", "=", id).returningAll().executeTakeFirst();
    if (!hold) {
      const hint = "See them with: stillpass hold list";
      throw usageError("hold.not-found", `There is no hold "${clip(id, 60)}".`, { hint });
    }
    await audit(db, { at: project.clock.now(), actor: project.actor, action: "hold.released", target: id });
    return hold as Hold;
  });
}

export async function countHeld(db: Db, { scope, value }: Hold): Promise<number> {
  return scope === "job" ? 1 : countJobs(db, scope === "all" ? {} : { [scope]: value });
}

function covers({ scope, value }: Hold, job: Partial<Holdable>): boolean {
  if (scope === "subject") return job.subject != null && subjectKey(job.subject) === subjectKey(value);
  return scope === "all" || job[scope === "job" ? "id" : scope] === value;
}

/** Gives the holds on a job. A held job's case must stay, and so must the other jobs that it was made from. */
export async function holdsOn(db: Db): Promise<(job: Partial<Holdable>) => Hold[]> {
  const holds = await listHolds(db);
  const kept = holds.length > 0 ? await keptEntries(db) : [];
  const through = new Map<string | undefined, Set<Hold>>();
  const add = (id: string, more: Hold[]): unknown => through.set(id, new Set([...(through.get(id) ?? []), ...more]));
  const on = (job: Partial<Holdable>): Hold[] =>
    holds.filter((hold) => covers(hold, job) || through.get(job.id)?.has(hold));
  for (const hold of holds.filter(({ scope }) => scope === "subject")) {
    const ids = new Set(await idsOfSubject(db, hold.value));
    for (const id of ids) add(id, [hold]);
    for (const jobs of await threadsWith(db, { subject: hold.value }, ({ id }) => ids.has(id)))
      if (isWhollyOf(jobs, ids)) for (const { id } of jobs) add(id, [hold]);
  }
  const own = new Map<string, Hold[]>();
  for (const ids of slices([...new Set(kept.flatMap(({ jobs }) => jobs))])) {
    for (const job of await db.selectFrom("jobs").select(HELD_BY).where("id", "in", ids).execute())
      own.set(job.id, on(job));
  }
  for (const { jobs } of kept) {
    const found = jobs.flatMap((id) => own.get(id) ?? []);
    for (const id of jobs) add(id, found);
  }
  return on;
}
