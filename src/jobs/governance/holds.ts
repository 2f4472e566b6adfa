/** Legal holds, which stop erasure and retention. */
import type { Db } from "../../store/schema.js";
import type { JobHead } from "../job.js";
import { countJobs } from "../queries.js";
import { subjectKey } from "../subjects.js";
import { idsOfSubject, slices } from "../write.js";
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
