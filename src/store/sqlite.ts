/** The embedded engine. */
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type DialectAdapter,
  type Driver,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
} from "kysely";
import Database from "libsql";

const BUSY_MS = 30_000;
const LONG_SQL = 1000;
const MAX_PREPARED = 32;
const PAGE_BYTES = 2 ** 14;
const CACHED_PAGES = 2 ** 11;

export function sqliteDialect(file: string): Dialect {
  const database = new Database(file);
  // Not WAL: this SQLite has a race there between processes, and a log would keep what erasure deletes.
  database.exec(`pragma busy_timeout = ${BUSY_MS}; pragma secure_delete = on; pragma foreign_keys = on`);
  // A job's content is a few KB, and would leave half of each default page empty. An import changes most index pages.
  database.exec(`pragma page_size = ${PAGE_BYTES}; pragma cache_size = ${CACHED_PAGES}`);
  const config = { database: reusingInserts(database as unknown as SqliteDatabase) };
  return new (class extends SqliteDialect {
    override createDriver = (): Driver => new LockingDriver(config);
    override createAdapter = (): DialectAdapter => new TransactionalAdapter();
  })(config);
}

/** An import makes the same inserts of many rows again and again, and they are slow to prepare. */
function reusingInserts(database: SqliteDatabase): SqliteDatabase {
  const prepare = database.prepare.bind(database);
  const inserts = new Map<string, SqliteStatement>();
  database.prepare = (sql) => {
    if (sql.length < LONG_SQL || !sql.startsWith("insert")) return prepare(sql);
    const statement = inserts.get(sql) ?? prepare(sql);
    if (inserts.size >= MAX_PREPARED) inserts.clear();
    inserts.set(sql, statement);
    return statement;
  };
  return database;
}

/** A transaction that reads first and then asks for the write lock fails at once when another process has it. */
class LockingDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  /** SQLite rolls back by itself when the disk is full, and the refusal to do so again would hide that cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch((thrown) => {
      if (!/no transaction is active/.test(String(thrown))) throw thrown;
    });
  }
}

class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}
