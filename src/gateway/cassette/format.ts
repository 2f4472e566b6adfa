/** A cassette: the calls of one attempt, as indented JSON. */
import { createParser } from "eventsource-parser";
import { asText, canonicalJson, isObject, type Json, type JsonObject, parseJson } from "../../base/json.js";
import type { CodeOutcome, SpanStart } from "../../trace/recorder.js";
import { coalesce, type StreamEvent } from "../../wire/coalesce.js";
import type { DialectName } from "../../wire/types.js";

export const CASSETTE_KIND = "stillpass.cassette";
export const CASSETTE_VERSION = 1;

/** One of `json`, `events` and `base64` holds the body. */
export interface RecordedResponse {
  status: number;
  contentType: string;
  json?: Json;
  events?: StreamEvent[];
  base64?: string;
  /** The connection broke after this. */
  broken?: true;
}

export interface RecordedCall {
  /** A dialect, or the method and the path. */
  api: string;
  request: JsonObject;
  response: RecordedResponse;
}

/** A `traced()` call. One that made model calls or other traced calls has no outcome: replay runs it. */
export interface RecordedStep extends Pick<SpanStart, "kind" | "name" | "args"> {
  outcome?: CodeOutcome;
  async?: boolean;
}

export interface Cassette {
  kind: typeof CASSETTE_KIND;
  version: typeof CASSETTE_VERSION;
  case?: string;
  repeat?: number;
  /** The local and the UTC date of the recording. */
  days: string[];
  calls: RecordedCall[];
  steps: RecordedStep[];
  /** In a suite's own cassette: the attempts a case, and the names of the providers' variables that were set. */
  repeats?: number;
  variables?: string[];
}

export function encodeResponse(
  dialect: DialectName | undefined,
  status: number,
  contentType: string,
  body: Buffer,
): RecordedResponse {
  if (!/json|^text\//.test(contentType)) return { status, contentType, base64: body.toString("base64") };
  const text = body.toString();
  if (!contentType.includes("event-stream")) {
    const json = parseJson(text) ?? text;
    // Without `alt=sse`, Gemini streams one JSON array.
    const pieces =
      dialect === "gemini" && Array.isArray(json)
        ? coalesce(
            dialect,
            json.map((data) => ({ data })),
          )
        : undefined;
    return { status, contentType, json: pieces?.map(({ data }) => data) ?? json };
  }
  const events: StreamEvent[] = [];
  createParser({ onEvent: ({ event, data }) => events.push({ event, data: parseJson(data) ?? data }) }).feed(
    `${text}\n\n`,
  );
  return { status, contentType, events: dialect ? coalesce(dialect, events) : events };
}

export function decodeBody({ json, events, base64 }: RecordedResponse): Buffer {
  if (base64 !== undefined) return Buffer.from(base64, "base64");
  const frame = ({ event, data }: StreamEvent): string =>
    `${event ? `event: ${event}\n` : ""}data: ${asText(data).replaceAll("\n", "\ndata: ")}\n\n`;
  return Buffer.from(events ? events.map(frame).join("") : asText(json));
}

const SAME = "$sameAsCall";
const SHORTEST_SHARED = 80;

/** A request repeats its conversation so far. Written once, a cassette grows with the conversation and not with its square. */
export function withoutRepetition(calls: RecordedCall[]): RecordedCall[] {
  const itemsOf = (value: Json): string[] => (Array.isArray(value) ? value.map(canonicalJson) : [canonicalJson(value)]);
  const seen: Map<string, string[]>[] = [];
  return calls.map((call) => {
    const fields = new Map(Object.entries(call.request).map(([key, value]) => [key, itemsOf(value)]));
    const entries = Object.entries(call.request).map(([key, value]): [string, Json] => {
      const items = fields.get(key) ?? [];
      let best = { call: 0, shared: 0 };
      seen.forEach((earlier, index) => {
        const theirs =
          Array.isArray(value) === Array.isArray(calls[index]?.request[key]) ? (earlier.get(key) ?? []) : [];
        const differs = items.findIndex((item, at) => item !== theirs[at]);
        const shared = differs < 0 ? items.length : differs;
        if (shared > best.shared) best = { call: index + 1, shared };
      });
      if (items.slice(0, best.shared).join().length < SHORTEST_SHARED) return [key, value];
      return [
        key,
        Array.isArray(value)
          ? [{ [SAME]: best.call, items: best.shared }, ...value.slice(best.shared)]
          : { [SAME]: best.call },
      ];
    });
    seen.push(fields);
    return { ...call, request: Object.fromEntries(entries) };
  });
}

export function withRepetition(calls: RecordedCall[]): RecordedCall[] {
  const whole: RecordedCall[] = [];
  for (const call of calls) {
    const entries = Object.entries(call.request).map(([key, value]) => {
      const mark = Array.isArray(value) ? value[0] : value;
      if (!isObject(mark) || typeof mark[SAME] !== "number") return [key, value];
      const earlier = whole[mark[SAME] - 1]?.request[key];
      return [
        key,
        Array.isArray(value) && Array.isArray(earlier)
          ? [...earlier.slice(0, Number(mark.items)), ...value.slice(1)]
          : earlier,
      ];
    });
    whole.push({ ...call, request: Object.fromEntries(entries) });
  }
  return whole;
}
