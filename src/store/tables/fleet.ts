import { key, type Migration, required } from "../columns.js";

/** What is going on now, and no history. Times are the database's own. */
export interface FleetTables {
  fleet_workers: { id: string; state: string; seen_at: number };
  fleet_runs: {
    id: string;
    /** The id of the stored run that the workers add attempts to. */
    journal: string;
    plan: string;
    /** The little that workers read at every beat. */
    state: string;
    placed_at: number;
    seen_at: number;
  };
  /** A candidate's code, as a tarball. */
  fleet_trees: { run: string; lane: number; tarball: Buffer };
  /** The table outlasts a coordinator that is killed, and holds nothing but sums. */
  fleet_spend: { journal: string; shift: string; usd: number; reserved: number | null; worker: string | null };
}

export const createFleet: Migration = async (db, engine) => {
  if (engine !== "postgres") return;
  const withState = (table: string) =>
    db.schema
      .createTable(table)
      .addColumn("id", "text", key)
      .addColumn("state", "text", required)
      .addColumn("seen_at", "bigint", required);
  const ofRun = (table: string) =>
    db.schema
      .createTable(table)
      .addColumn("run", "text", (column) => column.notNull().references("fleet_runs.id").onDelete("cascade"));
  await withState("fleet_workers").execute();
  await withState("fleet_runs")
    .addColumn("journal", "text", required)
    .addColumn("plan", "text", required)
    .addColumn("placed_at", "bigint", required)
    .execute();
  await ofRun("fleet_trees")
    .addColumn("lane", "integer")
    .addColumn("tarball", "bytea", required)
    .addPrimaryKeyConstraint("fleet_trees_key", ["run", "lane"])
    .execute();
  await ofRun("fleet_spend")
    .addColumn("shift", "text")
    .addColumn("usd", "double precision", required)
    .addPrimaryKeyConstraint("fleet_spend_key", ["run", "shift"])
    .execute();
};

export const keepFleetSpend: Migration = async ({ schema }, engine) => {
  if (engine !== "postgres") return;
  await schema.alterTable("fleet_spend").dropConstraint("fleet_spend_run_fkey").execute();
  await schema.alterTable("fleet_spend").renameColumn("run", "journal").execute();
};

export const reserveFleetSpend: Migration = async ({ schema }, engine) => {
  if (engine !== "postgres") return;
  await schema
    .alterTable("fleet_spend")
    .addColumn("reserved", "double precision")
    .addColumn("worker", "text")
    .execute();
};
