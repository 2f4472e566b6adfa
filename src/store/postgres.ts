/** The engine for a team. */
import { type Dialect, PostgresDialect } from "kysely";
import pg from "pg";

type ConnectionSettings = Pick<
  pg.PoolConfig,
  "connectionString" | "connectionTimeoutMillis" | "keepAlive" | "keepAliveInitialDelayMillis"
>;

const PATIENCE_MS = 10_000;

/** Without the probes, a connection to a machine that has vanished would wait for its answer for ever. */
export function connectionTo(url: string): ConnectionSettings {
  return {
    connectionString: url,
    connectionTimeoutMillis: PATIENCE_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: PATIENCE_MS,
  };
}

export function postgresDialect(url: string): Dialect {
  // Times, counts and sums are numbers, as in SQLite.
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({ ...connectionTo(url), types });
  // A connection that breaks fails its own query, and the next query gets a new one.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return new PostgresDialect({ pool });
}
