/** Which cases were made from which jobs, and which of those jobs are gone. */
import { rmSync } from "node:fs";
import type { SelectQueryBuilder } from "kysely";
import { writeWhole } from "../../base/files.js";
import { hashOf } from "../../base/hash.js";
import type { Db, Tables } from "../../store/schema.js";
import { removedJobsFile } from "../../suite/case-file/kept.js";

export interface KeptEntry {
  suite: string;
  name: string;
  /** The suite's, from the project's root. */
  file: string;
  /** The case's own job, then those of its earlier turns. */
  jobs: string[];
  /** When it was kept. A run from before then may have had another case of its name. */
  at: number;
}

const idOf = ({ suite, name, jobs }: KeptEntry): string => hashOf([suite, name, jobs[0]]);

export async function addKeptEntry(db: Db, entry: KeptEntry): Promise<void> {
  const { jobs, suite, name, file, at } = entry;
  await db
    .insertInto("kept_cases")
    .values({ id: idOf(entry), suite, name, file, at, jobs: JSON.stringify(jobs) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function keptEntries(db: Db): Promise<KeptEntry[]> {
  const rows = await db.selectFrom("kept_cases").selectAll().orderBy("at").execute();
  return rows.map(({ id: _, jobs, ...rest }) => ({ ...rest, jobs: JSON.parse(jobs) }));
}

export async function removeKeptEntries(db: Db, entry: KeptEntry): Promise<void> {
  await db.deleteFrom("kept_cases").where("id", "=", idOf(entry)).execute();
}

/** An expired job that was imported again is not gone. */
export function selectGone(db: Db): SelectQueryBuilder<Tables, "removed_jobs", { job: string }> {
  return db
    .selectFrom("removed_jobs")
    .select("job")
    .where(({ not, exists, selectFrom }) => not(exists(selectFrom("jobs").select("id").whereRef("id", "=", "job"))));
}

/** Tells runs, which open no database, whose cases must not come back from git. */
export async function publishRemoved(db: Db, root: string): Promise<void> {
  const rows = await selectGone(db).where("had_case", "=", 1).orderBy("job").execute();
  if (rows.length === 0) rmSync(removedJobsFile(root), { force: true });
  else
    writeWhole(
      removedJobsFile(root),
      rows.map(({ job }) => `${job}\n`),
    );
}
