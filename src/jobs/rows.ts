/** A job as its tables hold it. */
import { asText, type Json, parseJsonOrThrow, stringifyJson } from "../base/json.js";
import { clip } from "../base/text.js";
import type { Tables } from "../store/schema.js";
import { type JobContent, type JobHead, OPEN_LABELS, restrictionOf } from "./job.js";
import { jobOf, type UNHASHED } from "./otlp/assemble.js";
import type { StoredSpans } from "./otlp/span.js";

const MAX_PREVIEW_LENGTH = 160;

export type JobRow = Tables["jobs"];

export function rowOf(head: JobHead): JobRow {
  return {
    id: head.id,
    agent: head.agent,
    version: head.version,
    tenant: head.tenant,
    thread: head.thread,
    subject: head.subject,
    labels: restrictionOf(head) ? stringifyJson(head.labels) : null,
    status: head.status,
    rating: head.rating ?? null,
    source: head.source,
    flow: Number(head.flow),
    started_at: head.startedAt,
    seconds: head.seconds,
    usd: head.usd,
    input_tokens: head.inputTokens,
    cached_tokens: head.cachedTokens,
    output_tokens: head.outputTokens,
    model_calls: head.modelCalls,
    tool_calls: head.toolCalls,
  };
}

export function headOf(row: JobRow): JobHead {
  return {
    id: row.id,
    agent: row.agent,
    version: row.version,
    tenant: row.tenant,
    thread: row.thread,
    subject: row.subject,
    labels: row.labels === null ? OPEN_LABELS : parseJsonOrThrow(row.labels),
    status: row.status as JobHead["status"],
    rating: (row.rating ?? undefined) as JobHead["rating"],
    source: row.source as JobHead["source"],
    flow: row.flow === 1,
    startedAt: row.started_at,
    seconds: row.seconds,
    usd: row.usd,
    inputTokens: row.input_tokens,
    cachedTokens: row.cached_tokens,
    outputTokens: row.output_tokens,
    modelCalls: row.model_calls,
    toolCalls: row.tool_calls,
  };
}

export function ownContent(job: JobContent): JobContent {
  const { input, output, error, feedback, context, history, trace, traceId, otherSubjects, partial } = job;
  return { input, output, error, feedback, context, history, trace, traceId, otherSubjects, partial };
}

export function previewOf(input: Json | undefined): string {
  return clip(asText(input), MAX_PREVIEW_LENGTH).replaceAll("\0", " ").toWellFormed();
}

export function contentOf(json: string, hash?: typeof UNHASHED): JobContent {
  const stored: JobContent | StoredSpans = parseJsonOrThrow(json);
  return "spans" in stored ? ownContent(jobOf(stored.traceId, stored.spans, hash)) : stored;
}
