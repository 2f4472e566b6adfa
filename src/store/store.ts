/** Opens the history, and brings its tables up to date. */
import { Kysely, Migrator, sql } from "kysely";
import { StillpassError, usageError } from "../base/errors.js";
import type { Engine } from "./columns.js";
import { isOutage, namingOutages, unavailable } from "./outage.js";
import { type Db, MIGRATIONS, type Tables } from "./schema.js";

export interface Store {
  db: Db;
  engine: Engine;
  /** The file, or the URL without its login. */
  place: string;
  /**
   * A transaction that no other of the same name overlaps, in any process. Query through the given `db` only:
   * SQLite has one connection, so the store's own would wait for the transaction.
   */
  exclusively<T>(name: string, work: (db: Db) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** The name under which every transaction that changes routines or findings runs `exclusively`. */
export const QUALITY_LOCK = "quality";

export const POSTGRES_URL = /^postgres(ql)?:\/\//i;

/** `address` is a PostgreSQL URL, or the path of a SQLite file. */
export async function openStore(address: string): Promise<Store> {
  const engine = POSTGRES_URL.test(address) ? "postgres" : "sqlite";
  const place =
    engine === "sqlite" ? address : address.replace(/\/\/.*@|\?.*/g, (part) => (part[0] === "?" ? "" : "//"));
  // libsql asks for a report to learn the C library, and that would look up the name of every open socket.
  Object.assign(process.report, { excludeNetwork: true });
  let opened: Db | undefined;
  try {
    const dialect =
      engine === "sqlite"
        ? (await import("./sqlite.js")).sqliteDialect(address)
        : (await import("./postgres.js")).postgresDialect(address);
    const db = new Kysely<Tables>({ dialect: namingOutages(dialect, engine, place) });
    opened = db;
    await migrate(db, engine, place);
    return {
      db,
      engine,
      place,
      exclusively: (name, work) =>
        db.transaction().execute(async (transaction) => {
          if (engine === "postgres") await sql`select pg_advisory_xact_lock(hashtext(${name}))`.execute(transaction);
          return work(transaction);
        }),
      close: () => db.destroy(),
    };
  } catch (thrown) {
    await opened?.destroy();
    throw StillpassError.is(thrown) ? thrown : unavailable(engine, place, thrown);
  }
}

async function migrate(db: Db, engine: Engine, place: string): Promise<void> {
  // Read without a lock first, since there is mostly nothing to do. A new database has no such table.
  const applied = await sql<{ name: string }>`select name from stillpass_migration`.execute(db).then(
    ({ rows }) => rows.map(({ name }) => name),
    (thrown): string[] | Promise<never> => (isOutage(thrown) ? Promise.reject(thrown) : []),
  );
  const unknown = applied.find((name) => !(name in MIGRATIONS));
  if (unknown !== undefined) {
    const message = `The history at ${place} was written by a later Stillpass (migration ${unknown}).`;
    throw usageError("store.unknown-version", message, { hint: "Upgrade Stillpass." });
  }
  if (applied.length === Object.keys(MIGRATIONS).length) return;

  const migrations = Object.entries(MIGRATIONS).map(([name, up]) => [
    name,
    { up: (on: Kysely<unknown>) => up(on, engine) },
  ]);
  const { error } = await new Migrator({
    db,
    provider: { getMigrations: async () => Object.fromEntries(migrations) },
    migrationTableName: "stillpass_migration",
    migrationLockTableName: "stillpass_migration_lock",
  }).migrateToLatest();
  if (error) throw error;
}
