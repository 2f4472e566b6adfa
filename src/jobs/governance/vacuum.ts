/** Removes deleted rows from the database's own files. */
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Fault } from "../../base/errors.js";
import { messageOf } from "../../base/text.js";
import type { Project } from "../../store/project.js";
import type { Db, Tables } from "../../store/schema.js";

/** The tables that hold a job's content, a subject, or the name of a kept case. */
const PERSONAL_TABLES: (keyof Tables)[] = [
  ...(["jobs", "job_contents", "job_scores", "job_skills", "waiting_spans", "other_subjects"] as const),
  ...(["holds", "kept_cases", "series", "watches", "findings", "notices"] as const),
];
const WAIT_MS = 10_000;
const POLL_MS = 50;

const notRebuilt = (place: string, thrown: unknown, hint: string): Fault => ({
  code: "removal.not-rebuilt",
  file: place,
  message: `The jobs are deleted, but copies of their rows may stay until the database's files are rebuilt. ${messageOf(thrown)}`,
  hint,
});

/** Deleted rows are zeroed, but SQLite leaves old copies behind when it moves rows between pages. */
export async function rebuildFile({ db, place }: Project): Promise<Fault[]> {
  try {
    // The copy would otherwise be made in memory.
    await sql`pragma temp_store = file`.execute(db);
    await sql`vacuum`.execute(db);
    return [];
  } catch (thrown) {
    const hint = "A rebuild needs as much free room as the file takes, beside it and in the temporary folder.";
    return [notRebuilt(place, thrown, hint)];
  }
}

/** PostgreSQL only marks a row as deleted. `refused` names the tables that this role may not rewrite. */
export async function rewriteTables(
  { db, place }: Pick<Project, "db" | "place">,
  waitMs = WAIT_MS,
): Promise<{ faults: Fault[]; refused: string[] }> {
  try {
    const refused = await db.connection().execute(async (connection) => {
      await sql`set lock_timeout = ${sql.lit(waitMs)}`.execute(connection);
      try {
        const tables = await rewrite(connection, PERSONAL_TABLES, waitMs);
        // The planner's statistics hold samples of values.
        return [...tables, ...(await rewrite(connection, ["pg_statistic"], waitMs))];
      } finally {
        await sql`reset lock_timeout`.execute(connection);
      }
    });
    return { faults: [], refused };
  } catch (thrown) {
    const hint =
      "A rewrite needs every older transaction to have ended, and as much free room as the largest table takes.";
    return { faults: [notRebuilt(place, thrown, hint)], refused: [] };
  }
}

/** Returns the tables that were skipped, which PostgreSQL says only in a warning. */
async function rewrite(db: Db, tables: string[], waitMs: number): Promise<string[]> {
  await outlastOlderTransactions(db, waitMs);
  const skipped: string[] = [];
  for (const table of tables) {
    const fileOf = async (): Promise<unknown> =>
      (await sql<{ file: unknown }>`select pg_relation_filenode(${table}) as file`.execute(db)).rows[0]?.file;
    const before = await fileOf();
    await sql`vacuum (full, analyze) ${sql.id(table)}`.execute(db);
    if ((await fileOf()) === before) skipped.push(table);
  }
  return skipped;
}

/** A rewrite copies each deleted row that an open transaction, or a replica, could still see. */
async function outlastOlderTransactions(db: Db, waitMs: number): Promise<void> {
  const { rows } = await sql<{ id: string }>`select pg_current_xact_id()::xid::text as id`.execute(db);
  const age = sql`age(${rows[0]?.id}::xid)`;
  const older = sql`
    select 1 from pg_stat_activity
    where pid <> pg_backend_pid()
      and (age(backend_xid) > ${age} or (coalesce(datname, current_database()) = current_database() and age(backend_xmin) > ${age}))
    union all select 1 from pg_prepared_xacts where age(transaction) > ${age}
    union all select 1 from pg_replication_slots where age(xmin) > ${age}`;
  for (let waited = 0; (await older.execute(db)).rows.length > 0; waited += POLL_MS) {
    if (waited >= waitMs) throw new Error("A transaction that began before the erasure is still open.");
    await sleep(POLL_MS);
  }
}
