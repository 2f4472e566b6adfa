/** Tells a history that is away, full or broken from a fault in a query, which is ours. */
import type { DatabaseConnection, Dialect } from "kysely";
import { StillpassError, usageError } from "../base/errors.js";
import { messageOf } from "../base/text.js";
import type { Engine } from "./columns.js";

const HINTS: Record<Engine, string> = {
  sqlite: "Check that its disk has room, and that you may write there.",
  postgres: "Check the config's `database`, and that the server is up.",
};

/** By an error's code. A connection to PostgreSQL that breaks has the system's, or none. */
const OUTAGES: Record<Engine, RegExp> = {
  sqlite: /^SQLITE_(BUSY|CANTOPEN|CORRUPT|FULL|IOERR|NOTADB|READONLY)/,
  postgres: /^(08|25006|53|57|58|E[A-Z_]+$|$)/,
};

export function unavailable(engine: Engine, place: string, cause: unknown): StillpassError {
  const message = `The history at ${place} cannot be used: ${messageOf(cause)}.`;
  return usageError("store.unavailable", message, { hint: HINTS[engine] });
}

export function isOutage(thrown: unknown): boolean {
  return StillpassError.is(thrown) && thrown.code === "store.unavailable";
}

export function namingOutages(dialect: Dialect, engine: Engine, place: string): Dialect {
  const driver = dialect.createDriver();
  const acquire = driver.acquireConnection.bind(driver);
  const watched = new WeakSet<DatabaseConnection>();
  const rethrow = (thrown: { code?: string }): never => {
    throw OUTAGES[engine].test(thrown.code ?? "") ? unavailable(engine, place, thrown) : thrown;
  };
  driver.acquireConnection = async () => {
    const connection = await acquire().catch(rethrow);
    if (watched.has(connection)) return connection;
    watched.add(connection);
    const execute = connection.executeQuery.bind(connection);
    connection.executeQuery = async (query) => {
      try {
        return await execute(query);
      } catch (thrown) {
        return rethrow(thrown as Error & { code?: string });
      }
    };
    return connection;
  };
  return Object.assign(dialect, { createDriver: () => driver });
}
