/** Tells a stream of events from a whole answer, and splits it. */
import { createParser } from "eventsource-parser";
import { isObject, type Json, type JsonObject, parseJson } from "../../../../base/json.js";
import { type Message, object } from "../../../../wire/index.js";

export interface AgentEvent {
  /** A server-sent event's name, or a line's prefix. */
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
  /** Whether `messages` can be taken to hold every tool call that was made. */
  showsAllCalls: boolean;
}

export const DONE = "[DONE]";

/** Whether a terminal event follows the last part of the answer. An earlier one only ended one of several replies. */
export function hasEnded(
  events: AgentEvent[],
  isTerminal: (chunk: JsonObject) => boolean,
  isPart: (chunk: JsonObject) => boolean,
): boolean {
  const end = events.findLastIndex(({ text, json }) => text === DONE || isTerminal(object(json)));
  return end >= 0 && !events.slice(end + 1).some(({ json }) => isPart(object(json)));
}

const JSON_LINES_TYPE = /ndjson|jsonl|json-seq|stream\+json/i;
const SSE_START = /^\s*(?:(?::|id:|retry:|event:).*[\r\n]+)*data:/;
/** The data stream of the AI SDK up to version 4 has lines such as `0:"text"`. */
const PREFIXED_JSON = /^[\da-z]:["[{]/;
const ERROR_PREFIX = "3";
/** A blank line, or the next `data:` of a server that leaves blank lines out. */
const SSE_GOES_ON = /\n(?:\r?\n|data:)/;

/** `undefined` when the body is no stream. Servers often stream under a wrong content type, so the body's form counts too. */
export function eventsIn(body: string, contentType: string): AgentEvent[] | undefined {
  if (/event-stream/i.test(contentType) || (SSE_START.test(body) && SSE_GOES_ON.test(body))) return sentEvents(body);
  const isDeclared = JSON_LINES_TYPE.test(contentType);
  if (!isDeclared && !/^\s*(?:\{|[\da-z]:)/.test(body)) return undefined;
  // JSON text sequences start each record with a separator.
  const lines = body.replaceAll("\x1e", "").split(/\r?\n/);
  const events = lines.filter((line) => line.trim() !== "").map(eventOfLine);
  // The last of three or more lines may be cut.
  const whole = events.slice(0, Math.max(2, events.length - 1));
  const isLines = events.length > 1 && whole.every(({ json }) => isObject(json));
  const isPrefixed = whole.every(({ name, json }) => name !== undefined && json !== undefined);
  return isDeclared || isLines || isPrefixed ? events : undefined;
}

/** A line's prefix is its event's name. */
function eventOfLine(line: string): AgentEvent {
  if (!PREFIXED_JSON.test(line)) return { text: line, json: parseJson(line) };
  const [prefix, text] = [line.charAt(0), line.slice(2)];
  return { name: prefix === ERROR_PREFIX ? "error" : prefix, text, json: parseJson(text) };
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
