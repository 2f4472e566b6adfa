/** A span as it is stored: what its convention says of an agent, and no other attribute. */
import type { Json, JsonObject } from "../../base/json.js";
import type { Message, ModelReply, Usage } from "../../wire/index.js";
import type { JobNames } from "../identity.js";
import type { JobHead } from "../job.js";

/** `null` and `undefined` read as missing. */
export type Attributes = Record<string, Json | undefined>;

export interface SpanEvent {
  name: string;
  attributes: Attributes;
}

/** What one convention makes of a span. */
export interface SpanFields {
  /** `request` is a call that is no conversation, and `event` a log record of its parent. Other code has no kind. */
  kind?: "model" | "request" | "tool" | "retrieval" | "guardrail" | "agent" | "chain" | "event";
  /** Of the tool or the step. */
  name?: string;
  input?: Json;
  output?: Json;
  callId?: string;
  provider?: string;
  model?: string;
  requestedModel?: string;
  /** Missing where the content was not captured, as is `reply`. */
  messages?: Message[];
  reply?: Pick<ModelReply, "text" | "toolCalls" | "reasoning">;
  replyId?: string;
  finish?: ModelReply["finish"];
  usage?: Usage;
  usd?: number;
  context?: JsonObject;
}

export interface Span extends SpanFields {
  id: string;
  parent?: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  error?: string;
  /** By `stillpass.*` attributes, which outrank the conventions' own. */
  told?: JobNames;
  names?: JobNames & { service?: string };
  /** Further names of people, beside the subject in `names`. */
  otherSubjects?: string[];
  labels?: JobHead["labels"];
}

/** A trace is stored as its spans, since more of them may come. */
export interface StoredSpans {
  traceId: string;
  spans: Span[];
}

/** A copy with every field in its place. Objects of one shape are read several times faster than those of many. */
export function spanOf(own: Omit<Span, keyof SpanFields>, reading: SpanFields): Span {
  return {
    id: own.id,
    parent: own.parent,
    start: own.start,
    end: own.end,
    error: own.error,
    told: own.told,
    names: own.names,
    otherSubjects: own.otherSubjects,
    labels: own.labels,
    kind: reading.kind,
    name: reading.name,
    input: reading.input,
    output: reading.output,
    callId: reading.callId,
    provider: reading.provider,
    model: reading.model,
    requestedModel: reading.requestedModel,
    messages: reading.messages,
    reply: reading.reply,
    replyId: reading.replyId,
    finish: reading.finish,
    usage: reading.usage,
    usd: reading.usd,
    context: reading.context,
  };
}

/** The fields that hold the agent's or the user's words. */
export const SPAN_CONTENT = ["name", "input", "output", "messages", "reply", "context", "error"];

/** Fills the gaps of `target`. */
export function fill<T extends object>(target: T, from: Partial<T> | undefined): T {
  for (const key in from) if (target[key] === undefined && from[key] !== undefined) target[key] = from[key];
  return target;
}
