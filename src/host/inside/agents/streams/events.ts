/** Tells a stream of events from a whole answer, and splits it. */
import { createParser } from "eventsource-parser";
import { isObject, type Json, parseJson } from "../../../../base/json.js";
import type { Message } from "../../../../wire/index.js";

export interface AgentEvent {
  /** A server-sent event's name. */
  name?: string;
  text: string;
  /** Missing when the text is not JSON. */
  json?: Json;
}

/** What a stream in a known format says. */
export interface StreamedTurn {
  /** The assistant's messages and the tools' results, in order. */
  messages: Message[];
  /** The stream lacks its terminal event. */
  isCut: boolean;
  /** Whether a stream of this kind without a tool call shows that none was made. */
  showsAllCalls: boolean;
}

export const DONE = "[DONE]";

const JSON_LINES_TYPE = /ndjson|jsonl|json-seq|stream\+json/i;
const SSE_START = /^\s*(?:(?::|id:|retry:|event:).*[\r\n]+)*data:/;
/** The data stream of the AI SDK up to version 4 has lines such as `0:"text"`. */
const PREFIXED_JSON = /^[\da-z]:["[{]/;

/** `undefined` when the body is no stream. Servers often stream under a wrong content type, so the body's form counts too. */
export function eventsIn(body: string, contentType: string): AgentEvent[] | undefined {
  if (/event-stream/i.test(contentType) || (SSE_START.test(body) && /\n\r?\n/.test(body))) return sentEvents(body);
  const isDeclared = JSON_LINES_TYPE.test(contentType);
  if (!isDeclared && !/^\s*(?:\{|[\da-z]:)/.test(body)) return undefined;
  // JSON text sequences start each record with a separator.
  const lines = body.replaceAll("\x1e", "").split(/\r?\n/);
  const events = lines.filter((line) => line.trim() !== "").map((text) => ({ text, json: parseJson(text) }));
  const isLines =
    events.length > 1 && events.slice(0, Math.max(2, events.length - 1)).every(({ json }) => isObject(json));
  const isPrefixed = events.every(({ text }) => PREFIXED_JSON.test(text) && parseJson(text.slice(2)) !== undefined);
  return isDeclared || isLines || isPrefixed ? events : undefined;
}

/** `undefined` for plain text, which some servers send as `text/event-stream` to keep proxies from buffering it. */
function sentEvents(body: string): AgentEvent[] | undefined {
  const events: AgentEvent[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ name: event, text: data, json: parseJson(data) }),
  });
  // A last event may lack its blank line.
  parser.feed(`${body}\n\n`);
  const isText = events.length === 0 && !/^(?::|id:|retry:|event:|\s*$)/.test(body);
  return isText ? eventsIn(body, "") : events;
}
