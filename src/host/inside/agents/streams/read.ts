/** From the events that an agent's URL streamed to its answer. */
import { isObject, type Json } from "../../../../base/json.js";
import { pointInto } from "../../../../base/pointer.js";
import { clip } from "../../../../base/text.js";
import type { AttemptError } from "../../../../gateway/index.js";
import type { UrlAgent } from "../../../../suite/types.js";
import { errorIn, type Message, nonEmpty, object, string } from "../../../../wire/index.js";
import { type AgentEvent, DONE } from "./events.js";
import { readOpenAiStream } from "./openai.js";
import { readUiMessages } from "./ui-messages.js";

/** `messages` is missing when the stream does not show which tools were called. */
export type UrlReading<Output> = { messages?: Message[] } & ({ output: Output } | { problem: AttemptError });

type TextPlace = Pick<UrlAgent, "output" | "event">;

const EVENTS_SHOWN = 3;
/** Also AG-UI's `RUN_ERROR`. */
const ERROR_EVENT = /^(error|run_?error|response\.failed)$/i;
const CUT: AttemptError = { status: "error", reason: "the agent's stream ended before its answer was complete" };

export function readStream(events: AgentEvent[], place: TextPlace, isUiStream: boolean): UrlReading<string> {
  const turn = readUiMessages(events, isUiStream) ?? readOpenAiStream(events);
  const said = turn?.messages.filter((message) => message.role === "assistant") ?? [];
  const messages = turn?.showsAllCalls ? turn.messages : undefined;

  const error = events.map((event) => errorOf(event, place.event)).find((message) => message !== undefined);
  if (error !== undefined)
    return { messages, problem: { status: "failed", reason: `the agent's stream reported an error: ${error}` } };
  if (turn?.isCut || events.length === 0 || endsInsideEvent(events)) return { messages, problem: CUT };
  if (place.output !== undefined) return { messages, ...textAt(events, place.output, place.event) };
  if (!turn) return { problem: unreadable("is in no known format", events) };
  // The user is shown the text of every step, so all of it is checked.
  return { messages, output: said.flatMap(({ text }) => text || []).join("\n\n") };
}

/** An event may be named by its stream or in its data. */
function namesOf({ name = "message", json }: AgentEvent): string[] {
  return [name, string(object(json).type), string(object(json).event)];
}

/** `chosen` names the events that hold the answer. */
function errorOf(event: AgentEvent, chosen: string | undefined): string | undefined {
  const data = object(event.json);
  const names = namesOf(event);
  if (names.some((name) => ERROR_EVENT.test(name)))
    return nonEmpty(data.errorText) ?? errorIn(data)?.message ?? nonEmpty(data.message) ?? event.text;
  if (data.type === "finish" && data.finishReason === "error") return "it finished with an error";
  // An event of another name or type may tell of a tool that failed, which the agent can get over.
  const isUnnamed = names[0] === "message" && data.type === undefined;
  return isUnnamed || (chosen !== undefined && names.includes(chosen)) ? errorIn(data)?.message : undefined;
}

/** Only a stream of JSON shows this. */
function endsInsideEvent(events: AgentEvent[]): boolean {
  const [before, last] = [events.at(-2), events.at(-1)];
  if (before?.json === undefined || last === undefined || last.json !== undefined) return false;
  return isStructured(before.json) ? /^\[?\{/.test(last.text) : holdsJsonStrings(events) && /^["{]/.test(last.text);
}

/** A piece of text may happen to be JSON, as `7` and `[1]` are. */
const isStructured = (json: Json): boolean => isObject(json) || (Array.isArray(json) && json.some(isObject));

/** Whether the pieces of text are quoted as JSON. The last of three or more may be a mark, such as `[END]`. */
function holdsJsonStrings(events: AgentEvent[]): boolean {
  return events
    .slice(0, Math.max(2, events.length - 1))
    .every(({ json = null }) => typeof json === "string" || isStructured(json));
}

function textAt(all: AgentEvent[], pointer: string, event: string | undefined): UrlReading<string> {
  const events = all.filter((one) => one.text !== DONE && (event === undefined || namesOf(one).includes(event)));
  const isPlain = pointer === "" && !holdsJsonStrings(events);
  const pieces = events
    .map(({ text, json = null }) => (isPlain && !isStructured(json) ? text : pointInto(json, pointer)))
    .filter((piece) => piece !== undefined && piece !== null);
  const place = `at "${pointer}"${event === undefined ? "" : ` in an event "${event}"`}`;
  if (pieces.some((piece) => typeof piece !== "string"))
    return { problem: unreadable(`holds something other than text ${place}`, events) };
  if (pieces.length > 0) return { output: pieces.join("") };
  return { problem: { status: "failed", reason: `the stream has nothing ${place}: ${sample(all)}` } };
}

function unreadable(what: string, events: AgentEvent[]): AttemptError {
  const message = `The agent's stream ${what}. It begins: ${sample(events)}`;
  const hint =
    'Set the agent\'s output to where each event holds its piece of text, such as output: delta.text, or to "" if the data is the text. To read only some events, name them with event.';
  return {
    status: "error",
    reason: `the agent's stream ${what}`,
    halt: { code: "agent.unknown-stream", message, hint },
  };
}

function sample(events: AgentEvent[]): string {
  const shown = events.slice(0, EVENTS_SHOWN);
  return shown.map(({ name, text }) => `${name ? `${name}: ` : ""}${clip(text, 200)}`).join(" ");
}
