/** Plain chat transcripts. Each turn is a job, and the conversation their thread. */
import { hashOf } from "../../base/hash.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { TraceRecorder } from "../../trace/recorder.js";
import { recordTranscript } from "../../trace/transcript.js";
import { contentText, type Field, instructions, jsonText, nonEmpty, object } from "../../wire/index.js";
import type { Conversation } from "../conversations.js";
import type { EncoderRules } from "../encoder.js";
import { fieldFor, nameOf, namesOf, readLabels } from "../identity.js";
import type { Job } from "../job.js";
import { numberOf, readMessages, turnsOf } from "../messages.js";
import { readSubjects, type Subjects } from "../subjects.js";
import { totalsOf } from "../totals.js";
import { ImportError } from "./bytes.js";

const LISTS = ["messages", "conversation", "conversations", "contents"];
const TIMES = ["startedAt", "timestamp", "createdAt", "created_at", "created"];

export function isMessage(value: unknown): value is JsonObject {
  return isObject(value) && (typeof value.role === "string" || (typeof value.from === "string" && "value" in value));
}

export function isTranscript(value: unknown): value is JsonObject {
  return isObject(value) && LISTS.some((key) => Array.isArray(value[key]) && value[key].some(isMessage));
}

/** A job's id comes from what was said, so that a conversation which has grown adds only its new turns. */
export function readTranscript(
  transcript: JsonObject,
  { told, subjectField }: EncoderRules,
  now: number,
): Conversation {
  const fields = { ...object(transcript.metadata), ...transcript };
  const first = (keys: string[]): Field =>
    keys.map((key) => fields[key]).find((value) => value != null && value !== "");
  const list = LISTS.map((key) => transcript[key]).find(Array.isArray);
  const messages = [...instructions(contentText(transcript.system)), ...readMessages(list)];
  const { subjects, unread } = subjectsOf(transcript, fields.subject, subjectField);
  const [subject, ...others] = subjects;
  const [tenant, thread] = [fieldFor("tenant", fields), fieldFor("thread", fields) ?? first(["id"])];
  const said = { agent: fields.agent, version: fields.version, tenant, thread: thread ?? hashOf(messages), subject };
  const names = namesOf({ ...said, ...told });
  const startedAt = timeOf(first(TIMES)) ?? now;
  const turns = turnsOf(messages);
  // Not the names that the command gave, so that importing it under others adds nothing.
  const idOf = (index: number, about: unknown): string =>
    hashOf([tenant, about, names.thread, index, turns[index]?.messages]);
  const jobs = turns.map(({ input, output, messages: own }, index): Job => {
    const recorder = new TraceRecorder(() => 0);
    recordTranscript(recorder, own, nonEmpty(fields.model));
    const trace = recorder.steps().length > 0 ? { steps: recorder.steps() } : null;
    const error =
      index === turns.length - 1 && fields.error ? jsonText(object(fields.error).message ?? fields.error) : undefined;
    return {
      id: idOf(index, subject),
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
      otherSubjects: others.length > 0 ? others : undefined,
    };
  });
  return { jobs, subjects, unread, hasId: thread !== undefined, idOf };
}

/** `subject` is our word for the person, and a ticket's or an e-mail's for its title. */
function subjectsOf(transcript: JsonObject, written: Field, field: string | undefined): Subjects {
  const read = readSubjects(transcript, field);
  const own = field === undefined ? nameOf(isObject(written) ? written.id : written) : undefined;
  if (own === undefined || read.subjects.includes(own)) return read;
  const similar = /\s/.test(own) && read.unread.some((path) => !/(^|\.)subject\b/.test(path));
  if (read.subjects.length === 0 && !similar) return { subjects: [own], unread: [] };
  throw new ImportError(
    'it has "subject" beside another field that names a person, so "subject" may be a title. ' +
      "Say which field is the data subject, such as with --subject-field user_id or --subject-field subject",
  );
}

/** Retention goes by it, so one that may be misread is refused. Without a zone it is UTC. */
function timeOf(written: Field): number | undefined {
  if (written === undefined) return undefined;
  const iso = typeof written === "string" && /^\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|UTC|[+-][\d:]+)?)?$/.exec(written);
  const number = iso ? Date.parse(iso[1] && !iso[2] ? `${written}Z` : written) : numberOf(written);
  // Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973.
  const ms = Math.round(!iso && number < 1e11 ? number * 1000 : number);
  if (ms > Date.UTC(2000, 0) && ms < Date.UTC(9999, 0)) return ms;
  throw new ImportError(
    `the time ${jsonText(written).slice(0, 40)} is neither ISO 8601 nor seconds or milliseconds since 1970`,
  );
}
