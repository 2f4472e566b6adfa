/** Streams in the form of OpenAI's Chat Completions or Responses. An agent's server may send several replies in one. */
import type { JsonObject } from "../../../../base/json.js";
import {
  assistant,
  type DialectName,
  type Message,
  type ModelReply,
  object,
  objects,
  readRequest,
  replyReader,
  string,
} from "../../../../wire/index.js";
import type { AgentEvent, StreamedTurn } from "./events.js";

const deltaOf = ({ choices }: JsonObject): JsonObject => object(objects(choices)[0]?.delta);

/** `undefined` when the events are in another format. */
export function readOpenAiStream(events: AgentEvent[]): StreamedTurn | undefined {
  const chunks = events.map(({ json }) => object(json));
  const isChat = chunks.some(({ choices }) => objects(choices).some(({ delta }) => delta));
  if (!isChat && !chunks.some(({ type }) => /^response\.(created|completed|output_)/.test(string(type))))
    return undefined;

  const messages: Message[] = [];
  let round: AgentEvent[] = [];
  let last: ModelReply | undefined;
  const endRound = (): void => {
    if (round.length === 0) return;
    last = replyOf(isChat ? "openai-chat" : "openai-responses", round);
    if (last.text !== "" || last.toolCalls.length > 0) messages.push(assistant(last));
    for (const [callId, { result, failed }] of last.lateResults ?? [])
      messages.push({ role: "tool", callId, text: string(result), failed });
    round = [];
  };
  for (const event of events) {
    const chunk = object(event.json);
    const isResult = deltaOf(chunk).role === "tool";
    if (isResult || chunk.type === "response.created") endRound();
    if (isResult) messages.push(...readRequest("openai-chat", "", { messages: [deltaOf(chunk)] }).messages);
    else round.push(event);
  }
  endRound();
  return { messages, isCut: last?.error !== undefined, showsAllCalls: false };
}

function replyOf(dialect: DialectName, events: AgentEvent[]): ModelReply {
  const reader = replyReader(dialect, { status: 200, contentType: "text/event-stream" });
  for (const { text } of events) reader.push(Buffer.from(`data: ${text.replaceAll("\n", "\ndata: ")}\n\n`));
  return reader.reply();
}
