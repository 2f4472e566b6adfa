/** What is remembered of an erasure, so that an import does not undo it. */
import { randomBytes } from "node:crypto";
import { hashOf } from "../../base/hash.js";
import type { Db } from "../../store/schema.js";
import type { JobHead } from "../job.js";
import { subjectKey } from "../subjects.js";
import { slices } from "../write.js";

type Personal = Pick<JobHead, "id" | "subject" | "startedAt">;
export type RemovalCause = "erasure" | "retention";

/** The ids of those that were erased, or are about an erased subject and began before the erasure. */
export async function erasedAmong(db: Db, jobs: (Personal & { otherSubjects?: string[] })[]): Promise<Set<string>> {
  const salt = await saltOf(db);
  const erased = new Set<string>();
  if (salt === undefined) return erased;
  const each = jobs.flatMap(({ id, startedAt, subject, otherSubjects = [] }) =>
    [subject, ...otherSubjects].flatMap(spellingsOf).map((subject) => ({ id, startedAt, subject })),
  );
  for (const some of slices(each)) for (const id of await erasedIn(db, salt, some)) erased.add(id);
  return erased;
}

/** Release 0.1.0 remembered an e-mail address in the letter case that was given. */
function spellingsOf(subject: string | null): (string | null)[] {
  return subject === null ? [null] : [...new Set([subject, subjectKey(subject)])];
}

export async function wasErased(db: Db, subject: string): Promise<boolean> {
  return (await erasedAmong(db, [{ id: "", startedAt: 0, subject }])).size > 0;
}

async function erasedIn(db: Db, salt: string, jobs: Personal[]): Promise<string[]> {
  const digests = jobs.map(({ subject }) => (subject === null ? "" : hashOf([salt, subject])));
  const ids = jobs.map(({ id }) => id);
  const known = await db
    .selectFrom("removed_jobs")
    .select("job")
    .where("erased", "=", 1)
    .where("job", "in", ids)
    .execute();
  const subjects = await db.selectFrom("erased_subjects").selectAll().where("digest", "in", digests).execute();
  const erasedAt = new Map(subjects.map(({ digest, at }) => [digest, at]));
  const older = jobs.filter(({ startedAt }, index) => startedAt <= (erasedAt.get(digests[index] ?? "") ?? -Infinity));
  return [...known.map(({ job }) => job), ...older.map(({ id }) => id)];
}

export async function noteRemoved(db: Db, ids: string[], cause: RemovalCause): Promise<void> {
  const erased = Number(cause === "erasure");
  for (const some of slices(ids)) {
    await db
      .insertInto("removed_jobs")
      .values(some.map((job) => ({ job, erased, had_case: 0 })))
      .onConflict((conflict) => conflict.column("job").doUpdateSet({ erased }))
      .execute();
  }
}

export async function rememberErased(db: Db, subject: string, at: number): Promise<void> {
  const salt = (await saltOf(db)) ?? randomBytes(16).toString("hex");
  await db
    .insertInto("erased_subjects")
    .values({ digest: hashOf([salt, subjectKey(subject)]), salt, at })
    .onConflict((conflict) => conflict.column("digest").doUpdateSet({ at }))
    .execute();
}

/** All rows share one, so that an import hashes each subject once. */
async function saltOf(db: Db): Promise<string | undefined> {
  return (await db.selectFrom("erased_subjects").select("salt").limit(1).executeTakeFirst())?.salt;
}
