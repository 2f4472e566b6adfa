/** A cassette: the calls of one attempt, as indented JSON. */

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { createParser } from "eventsource-parser";
import { usageError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { asText, isObject, type Json, type JsonObject, parseJson, stringifyJson } from "../../base/json.js";
import type { SpanStart } from "../../trace/recorder.js";
import type { DialectName } from "../../wire/index.js";
import { coalesce, DIALECTS, type StreamEvent } from "../../wire/index.js";
import { decodeDeltas, encodeDeltas } from "./delta-encoding.js";
import type { RecordedCall, RecordedResponse } from "./recorded-call.js";

export const CASSETTE_KIND = "stillpass.cassette";
export const CASSETTE_VERSION = 2;

/** How a `traced()` call ended, and so what it does in a replay. */
export interface StepEnding {
  /** The step must really run: it, or a step inside it, calls a model or has `replay: false`. */
  runs?: true;
  async?: true;
  /** The step had not ended when the agent did. */
  pending?: true;
  result?: Json;
  error?: JsonObject;
  /** The kind of result that no file can hold. */
  lost?: string;
}

export interface RecordedStep extends Pick<SpanStart, "kind" | "name" | "args">, StepEnding {
  /** The steps inside a step that does not run, for the trace. */
  steps?: RecordedStep[];
}

export interface Cassette {
  kind: typeof CASSETTE_KIND;
  version: 1 | typeof CASSETTE_VERSION;
  /** The job that it was kept with. */
  job?: string;
  case?: string;
  repeat?: number;
  passed?: boolean;
  /** The attempt's writes were stubbed, and must not really run in a replay. */
  shadowed?: true;
  /** In a suite's own cassette: how many attempts each case has, and which of the providers' variables were set. A region has its value, after `=`. */
  cases?: Record<string, number>;
  variables?: string[];
  /** The dates that it was, in any time zone, when it was recorded. */
  days: string[];
  calls: RecordedCall[];
  steps: RecordedStep[];
}

export function writeCassette(file: string, cassette: Cassette): void {
  const stored = { ...cassette, calls: encodeDeltas(cassette.calls) };
  // An embedding takes one line, not thousands.
  const text = stringifyJson(stored, null, 1).replace(/\[\n[\d\s,.e+-]+\]/g, (list) => list.replace(/\s/g, ""));
  writeWhole(file, [`${text}\n`]);
}

export function readCassette(file: string): Cassette {
  const parsed = parseJson(new TextDecoder().decode(readFileSync(file)));
  const { kind, version, calls, steps, days } = isObject(parsed) ? parsed : ({} as JsonObject);
  if (kind === CASSETTE_KIND && version !== 1 && version !== CASSETTE_VERSION) {
    const message = `The cassette is of version ${version}, and this Stillpass reads versions 1 and ${CASSETTE_VERSION}.`;
    throw usageError("cassette.unknown-version", message, { file, hint: "Upgrade Stillpass." });
  }
  const listOf = (list: unknown, fits: (item: unknown) => boolean): boolean => Array.isArray(list) && list.every(fits);
  const whole =
    kind === CASSETTE_KIND &&
    listOf(calls, (call) => isObject(call) && isObject(call.request) && isObject(call.response)) &&
    listOf(steps, isObject) &&
    listOf(days, (day) => /^\d{4}-\d\d-\d\d$/.test(String(day)));
  const wholeCalls = whole && decodeDeltas(calls as unknown as RecordedCall[]);
  if (wholeCalls) return { ...(parsed as unknown as Cassette), calls: wholeCalls };
  const message = "The cassette cannot be read; it may hold a merge conflict.";
  throw usageError("cassette.invalid", message, { file, hint: "Record it again." });
}

export function encodeBody(
  dialect: DialectName | undefined,
  contentType: string,
  body: Buffer,
): Pick<RecordedResponse, "json" | "events" | "text" | "base64"> {
  const text = body.toString();
  if (contentType.includes("event-stream")) {
    const events: StreamEvent[] = [];
    const parser = createParser({
      onEvent: ({ event, data }) => events.push({ event, data: parseJson(data) ?? data }),
    });
    parser.feed(`${text}\n\n`);
    return { events: coalesce(dialect, events) };
  }
  const json = parseJson(text);
  if (json === undefined)
    return isUtf8(body) || /json|^text/.test(contentType) ? { text } : { base64: body.toString("base64") };
  if (!dialect || !DIALECTS[dialect].streamsAsArray || !Array.isArray(json)) return { json };
  const pieces = json.map((data) => ({ data }));
  return { json: coalesce(dialect, pieces).map(({ data }) => data) };
}

export function decodeBody({ json, events, text, base64 }: RecordedResponse): Buffer {
  if (base64 !== undefined) return Buffer.from(base64, "base64");
  const frame = ({ event, data }: StreamEvent): string =>
    `${event ? `event: ${event}\n` : ""}data: ${asText(data).replaceAll("\n", "\ndata: ")}\n\n`;
  return Buffer.from(events?.map(frame).join("") ?? text ?? stringifyJson(json) ?? "");
}
