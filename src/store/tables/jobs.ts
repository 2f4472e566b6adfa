import { type ColumnDefinitionBuilder, sql } from "kysely";
import { key, type Migration, required } from "../columns.js";

export interface JobsTables {
  /** No content, so that listing and counting read little. */
  jobs: {
    id: string;
    agent: string;
    version: string | null;
    tenant: string | null;
    thread: string | null;
    subject: string | null;
    /** `null` for open labels. */
    labels: string | null;
    status: string;
    /** What the feedback in its content comes to. */
    rating: string | null;
    source: string;
    flow: number;
    started_at: number;
    seconds: number | null;
    usd: number | null;
    input_tokens: number | null;
    cached_tokens: number | null;
    output_tokens: number | null;
    model_calls: number | null;
    tool_calls: number | null;
  };
  /** `preview` is the start of the input. */
  job_contents: { job: string; preview: string; content: string };
  job_skills: { job: string; skill: string; agent: string; at: number };
  /** A judge's verdicts. `hash` is that of the judge's definition, and `reason` is content. */
  job_scores: {
    job: string;
    judge: string;
    hash: string;
    passed: number;
    reason: string;
    usd: number | null;
    at: number;
  };
  /** Traces that show no agent so far, kept a while under the id that their job would get. */
  waiting_spans: { job: string; subject: string | null; received_at: number; content: string };
  /** Whom a job, or a waiting trace, is about beside its first subject. */
  other_subjects: { job: string; subject: string };
}

const ofJob = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder =>
  column.notNull().references("jobs.id").onDelete("cascade");

export const createJobs: Migration = async ({ schema }) => {
  await schema
    .createTable("jobs")
    .addColumn("id", "text", key)
    .addColumn("agent", "text", required)
    .addColumn("version", "text")
    .addColumn("tenant", "text")
    .addColumn("thread", "text")
    .addColumn("subject", "text")
    .addColumn("labels", "text")
    .addColumn("status", "text", required)
    .addColumn("source", "text", required)
    .addColumn("flow", "integer", required)
    .addColumn("started_at", "bigint", required)
    .addColumn("seconds", "double precision")
    .addColumn("usd", "double precision")
    .addColumn("input_tokens", "bigint")
    .addColumn("cached_tokens", "bigint")
    .addColumn("output_tokens", "bigint")
    .addColumn("model_calls", "integer")
    .addColumn("tool_calls", "integer")
    .execute();
  await schema.createIndex("jobs_by_time").on("jobs").columns(["started_at", "id"]).execute();
  await schema.createIndex("jobs_by_agent").on("jobs").columns(["agent", "started_at", "id"]).execute();
  for (const name of ["thread", "subject"]) {
    await schema.createIndex(`jobs_by_${name}`).on("jobs").column(name).where(sql.ref(name), "is not", null).execute();
  }

  await schema
    .createTable("job_contents")
    .addColumn("job", "text", (column) => ofJob(column).primaryKey())
    .addColumn("preview", "text", required)
    .addColumn("content", "text", required)
    .execute();
  await schema
    .createTable("job_skills")
    .addColumn("job", "text", ofJob)
    .addColumn("skill", "text", required)
    .addColumn("agent", "text", required)
    .addColumn("at", "bigint", required)
    .addPrimaryKeyConstraint("job_skills_key", ["job", "skill"])
    .execute();
  await schema.createIndex("job_skills_by_agent").on("job_skills").columns(["agent", "skill", "at"]).execute();
  await schema
    .createTable("job_scores")
    .addColumn("job", "text", ofJob)
    .addColumn("judge", "text", required)
    .addColumn("hash", "text", required)
    .addColumn("passed", "integer", required)
    .addColumn("reason", "text", required)
    .addColumn("usd", "double precision")
    .addColumn("at", "bigint", required)
    .addPrimaryKeyConstraint("job_scores_key", ["job", "judge", "hash"])
    .execute();
  await schema
    .createTable("waiting_spans")
    .addColumn("job", "text", key)
    .addColumn("subject", "text")
    .addColumn("received_at", "bigint", required)
    .addColumn("content", "text", required)
    .execute();
  await schema.createIndex("waiting_spans_by_time").on("waiting_spans").column("received_at").execute();
  await schema
    .createTable("other_subjects")
    .addColumn("job", "text", required)
    .addColumn("subject", "text", required)
    .addPrimaryKeyConstraint("other_subjects_key", ["job", "subject"])
    .execute();
  await schema.createIndex("other_subjects_by_name").on("other_subjects").column("subject").execute();
};

export const addRatings: Migration = async ({ schema }) => {
  await schema.alterTable("jobs").addColumn("rating", "text").execute();
  await schema
    .createIndex("jobs_by_rating")
    .on("jobs")
    .columns(["rating", "started_at", "id"])
    .where(sql.ref("rating"), "is not", null)
    .execute();
};
