/** Plain chat transcripts. Each turn is a job, and the conversation their thread. */
import { hashOf } from "../../base/hash.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { TraceRecorder } from "../../trace/recorder.js";
import { recordTranscript } from "../../trace/transcript.js";
import { contentText, type Field, instructions, jsonText, nonEmpty, object } from "../../wire/fields.js";
import { NAMES, type Names, namesOf, readLabels } from "../about.js";
import type { Job } from "../job.js";
import { numberOf, readMessages, turnsOf } from "../messages.js";
import { totalsOf } from "../totals.js";
import { Flaw } from "./bytes.js";

const LISTS = ["messages", "conversation", "conversations", "contents"];
const OTHER_NAMES: Record<keyof Names, string[]> = {
  agent: [],
  version: [],
  tenant: ["tenantId", "tenant_id"],
  thread: ["threadId", "thread_id", "conversationId", "conversation_id", "sessionId", "session_id", "id"],
  subject: ["user", "userId", "user_id"],
};
const TIMES = ["startedAt", "timestamp", "createdAt", "created_at", "created"];

export function isMessage(value: unknown): value is JsonObject {
  return isObject(value) && (typeof value.role === "string" || (typeof value.from === "string" && "value" in value));
}

export function isTranscript(value: unknown): value is JsonObject {
  return isObject(value) && LISTS.some((key) => Array.isArray(value[key]) && value[key].some(isMessage));
}

/** A job's id comes from what was said, so that a conversation which has grown adds only its new turns. */
export function jobsOfTranscript(transcript: JsonObject, told: Names, now: number): Job[] {
  const fields = { ...object(transcript.metadata), ...transcript };
  const first = (keys: string[]): Field =>
    keys.map((key) => fields[key]).find((value) => value != null && value !== "");
  const list = LISTS.map((key) => transcript[key]).find(Array.isArray);
  const messages = [...instructions(contentText(transcript.system)), ...readMessages(list)];
  const said = Object.fromEntries(NAMES.map((name) => [name, first([name, ...OTHER_NAMES[name]])]));
  if (isObject(said.subject)) said.subject = said.subject.id;
  const names = namesOf({ ...said, thread: said.thread ?? hashOf(messages), ...told });
  const startedAt = timeOf(first(TIMES)) ?? now;
  const turns = turnsOf(messages);
  return turns.map(({ input, output, messages: own }, index): Job => {
    const recorder = new TraceRecorder(() => 0);
    recordTranscript(recorder, own, nonEmpty(fields.model));
    const trace = recorder.steps().length > 0 ? { steps: recorder.steps() } : null;
    const error =
      index === turns.length - 1 && fields.error ? jsonText(object(fields.error).message ?? fields.error) : undefined;
    return {
      // Not the names that the command gave, so that importing it under others adds nothing.
      id: hashOf([said.tenant, said.subject, names.thread, index, own]),
      ...names,
      labels: readLabels(fields.labels),
      status: error === undefined ? (output === undefined ? "incomplete" : "completed") : "failed",
      source: "transcript",
      flow: false,
      // A millisecond apart, which keeps them in order.
      startedAt: startedAt + index,
      seconds: null,
      ...totalsOf(trace),
      input,
      output,
      error,
      context: object(fields.context),
      trace,
    };
  });
}

/** Retention goes by it, so one that may be misread is refused. Without a zone it is UTC. */
function timeOf(written: Field): number | undefined {
  if (written === undefined) return undefined;
  const iso = typeof written === "string" && /^\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|UTC|[+-][\d:]+)?)?$/.exec(written);
  const number = iso ? Date.parse(iso[1] && !iso[2] ? `${written}Z` : written) : numberOf(written);
  // Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973.
  const ms = Math.round(!iso && number < 1e11 ? number * 1000 : number);
  if (ms > Date.UTC(2000, 0) && ms < Date.UTC(9999, 0)) return ms;
  throw new Flaw(
    `the time ${jsonText(written).slice(0, 40)} is neither ISO 8601 nor seconds or milliseconds since 1970`,
  );
}
