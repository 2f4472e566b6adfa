/** From the events that an agent's URL streamed to its answer. */
import { isObject } from "../../../../base/json.js";
import { pointInto } from "../../../../base/pointer.js";
import { clip } from "../../../../base/text.js";
import type { AttemptError } from "../../../../gateway/index.js";
import type { UrlAgent } from "../../../../suite/types.js";
import { errorIn, type Message, nonEmpty, object } from "../../../../wire/index.js";
import { type AgentEvent, DONE } from "./events.js";
import { readOpenAiStream } from "./openai.js";
import { readUiMessages } from "./ui-messages.js";

/** `messages` is missing when the stream does not show which tools were called. */
export type UrlReading<Output> = { messages?: Message[] } & ({ output: Output } | { problem: AttemptError });

type TextPlace = Pick<UrlAgent, "output" | "event">;

const EVENTS_SHOWN = 3;
const CUT: AttemptError = { status: "error", reason: "the agent's stream ended before its answer was complete" };

export function readStream(events: AgentEvent[], place: TextPlace, isUiStream: boolean): UrlReading<string> {
  const turn = readUiMessages(events, isUiStream) ?? readOpenAiStream(events);
  const said = turn?.messages.filter((message) => message.role === "assistant") ?? [];
  const messages = turn?.showsAllCalls || said.some(({ toolCalls }) => toolCalls) ? turn?.messages : undefined;

  const error = events.map(errorOf).find((message) => message !== undefined);
  if (error !== undefined)
    return { messages, problem: { status: "failed", reason: `the agent's stream reported an error: ${error}` } };
  if (turn?.isCut || events.length === 0 || endsInsideEvent(events)) return { messages, problem: CUT };
  if (place.output !== undefined) return { messages, ...textAt(events, place.output, place.event) };
  if (!turn) return { problem: unreadable("is in no known format", events) };
  // The user is shown the text of every step, so all of it is checked.
  return { messages, output: said.flatMap(({ text }) => text || []).join("\n\n") };
}

function errorOf({ name, text, json }: AgentEvent): string | undefined {
  const data = object(json);
  if (data.type === "error") return nonEmpty(data.errorText) ?? errorIn(data)?.message;
  if (data.type === "finish" && data.finishReason === "error") return "it finished with an error";
  // An event of another type may tell of a tool that failed, which the agent can get over.
  const isAboutAnswer = data.type === undefined || data.type === "response.failed";
  const found = isAboutAnswer && (name ?? "message") === "message" ? errorIn(data)?.message : undefined;
  return name === "error" || data.event === "error" || name === "response.failed"
    ? (errorIn(data)?.message ?? text)
    : found;
}

/** Only a stream of JSON objects shows this. */
function endsInsideEvent(events: AgentEvent[]): boolean {
  const [before, last] = [events.at(-2), events.at(-1)];
  return isObject(before?.json) && last?.json === undefined && last?.text.startsWith("{") === true;
}

function textAt(all: AgentEvent[], pointer: string, event: string | undefined): UrlReading<string> {
  const isChosen = ({ name = "message", json }: AgentEvent): boolean =>
    event === undefined || [name, object(json).type, object(json).event].includes(event);
  const events = all.filter((one) => one.text !== DONE && isChosen(one));
  // Where the data is the text itself, a piece such as `7` or `"a"` only happens to be JSON.
  const isPlain = pointer === "" && !events.every(({ json }) => typeof json === "string");
  const pieces = events
    .map(({ text, json = null }) => (isPlain && !isObject(json) ? text : pointInto(json, pointer)))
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
