/** What migrations need where SQLite and PostgreSQL differ. */
import type { ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from "kysely";

export type Engine = "sqlite" | "postgres";

/** A migration runs in one transaction. Once released it never changes: a later one amends it. */
export type Migration = (db: Kysely<unknown>, engine: Engine) => Promise<void>;

type Constraint = (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder;

export const required: Constraint = (column) => column.notNull();
export const unique: Constraint = (column) => column.notNull().unique();
export const key: Constraint = (column) => column.notNull().primaryKey();

/** A primary key that numbers rows in the order of their insertion, and is never used twice. */
export function withSequence<Table extends string>(
  table: CreateTableBuilder<Table>,
  engine: Engine,
): CreateTableBuilder<Table, "seq"> {
  return engine === "sqlite"
    ? table.addColumn("seq", "integer", (column) => column.primaryKey().autoIncrement())
    : table.addColumn("seq", "bigserial", (column) => column.primaryKey());
}
