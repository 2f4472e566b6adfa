import { type Generated, sql } from "kysely";
import { key, type Migration, required, unique, withSequence } from "../columns.js";

/** The columns `spec`, `progress`, `run`, `cases`, `watch` and `finding` hold JSON, whose types are in src/routines. */
export interface RoutinesTables {
  saved_routines: { name: string; spec: string };
  routine_progress: { routine: string; progress: string };
  /** A row for each budget, whose id is `purse`, and UTC day. `call_usd` is the mean cost of a call. */
  routine_spend: { purse: string; day: number; routine: string; stage: string; usd: number; call_usd: number };
  series: {
    seq: Generated<number>;
    id: string;
    routine: string;
    suite: string;
    agent: string;
    started_at: number;
    run: string;
    cases: string;
  };
  watches: { routine: string; suite: string; watch: string };
  findings: {
    seq: Generated<number>;
    id: string;
    kind: string;
    key: string;
    state: string;
    agent: string;
    finding: string;
  };
  stopped_agents: { agent: string; at: number; actor: string; reason: string | null };
}

export const createRoutines: Migration = async ({ schema }, engine) => {
  const statements = [
    schema.createTable("saved_routines").addColumn("name", "text", key).addColumn("spec", "text", required),
    schema.createTable("routine_progress").addColumn("routine", "text", key).addColumn("progress", "text", required),
    schema
      .createTable("routine_spend")
      .addColumn("purse", "text", required)
      .addColumn("day", "integer", required)
      .addColumn("routine", "text", required)
      .addColumn("stage", "text", required)
      .addColumn("usd", "double precision", required)
      .addColumn("call_usd", "double precision", required)
      .addPrimaryKeyConstraint("routine_spend_key", ["purse", "day"]),
    schema.createIndex("routine_spend_by_day").on("routine_spend").columns(["routine", "day"]),
    schema.createIndex("routine_spend_by_stage").on("routine_spend").column("stage"),
    withSequence(schema.createTable("series"), engine)
      .addColumn("id", "text", unique)
      .addColumn("routine", "text", required)
      .addColumn("suite", "text", required)
      .addColumn("agent", "text", required)
      .addColumn("started_at", "bigint", required)
      .addColumn("run", "text", required)
      .addColumn("cases", "text", required),
    schema.createIndex("series_by_suite").on("series").columns(["routine", "suite", "seq"]),
    schema.createIndex("series_by_agent").on("series").columns(["agent", "seq"]),
    schema
      .createTable("watches")
      .addColumn("routine", "text", required)
      .addColumn("suite", "text", required)
      .addColumn("watch", "text", required)
      .addPrimaryKeyConstraint("watches_key", ["routine", "suite"]),
    withSequence(schema.createTable("findings"), engine)
      .addColumn("id", "text", unique)
      .addColumn("kind", "text", required)
      .addColumn("key", "text", required)
      .addColumn("state", "text", required)
      .addColumn("agent", "text", required)
      .addColumn("finding", "text", required),
    schema.createIndex("findings_open_once").on("findings").column("key").unique().where(sql.ref("state"), "=", "open"),
    schema
      .createTable("stopped_agents")
      .addColumn("agent", "text", key)
      .addColumn("at", "bigint", required)
      .addColumn("actor", "text", required)
      .addColumn("reason", "text"),
  ];
  for (const statement of statements) await statement.execute();
};

/** A run's row is wide, so reading every row is slow. */
export const indexSeries: Migration = async ({ schema }) => {
  await schema.createIndex("series_watched").on("series").columns(["agent", "routine", "suite", "seq"]).execute();
  await schema.createIndex("series_by_routine").on("series").columns(["routine", "seq"]).execute();
};
