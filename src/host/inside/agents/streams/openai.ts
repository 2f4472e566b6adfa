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
import { type AgentEvent, hasEnded, type StreamedTurn } from "./events.js";

const deltaOf = ({ choices }: JsonObject): JsonObject => object(objects(choices)[0]?.delta);
const finishOf = ({ choices }: JsonObject): string => string(objects(choices)[0]?.finish_reason);
const isFinish = (chunk: JsonObject): boolean => finishOf(chunk) !== "";

function isPart(chunk: JsonObject): boolean {
  const { content, tool_calls } = deltaOf(chunk);
  return Boolean(content) || objects(tool_calls).length > 0;
}

/** `undefined` when the events are in another format. */
export function readOpenAiStream(events: AgentEvent[]): StreamedTurn | undefined {
  const chunks = events.map(({ json }) => object(json));
  const isChat = chunks.some(({ choices }) => objects(choices).some(({ delta }) => delta));
  if (!isChat && !chunks.some(({ type }) => /^response\.(created|completed|output_)/.test(string(type))))
    return undefined;

  const messages: Message[] = [];
  const replies: ModelReply[] = [];
  let round: AgentEvent[] = [];
  let hasAskedForTools = false;
  const endRound = (): void => {
    // After a tool's result, a stream may hold only its usage and its end.
    if (round.some(({ json }) => !isChat || objects(object(json).choices).length > 0)) {
      const reply = replyOf(isChat ? "openai-chat" : "openai-responses", round);
      replies.push(reply);
      if (reply.text !== "" || reply.toolCalls.length > 0) messages.push(assistant(reply));
      for (const [callId, { result, failed }] of reply.lateResults ?? [])
        messages.push({ role: "tool", callId, text: string(result), failed });
    }
    round = [];
    hasAskedForTools = false;
  };
  for (const event of events) {
    const chunk = object(event.json);
    const delta = deltaOf(chunk);
    const isResult = delta.role === "tool";
    if (isResult || chunk.type === "response.created" || (hasAskedForTools && delta.content)) endRound();
    if (isResult) messages.push(...readRequest("openai-chat", "", { messages: [delta] }).messages);
    else round.push(event);
    hasAskedForTools ||= finishOf(chunk) === "tool_calls";
  }
  endRound();
  return {
    messages,
    isCut: replies.at(-1)?.error !== undefined || (isChat && !hasEnded(events, isFinish, isPart)),
    // A server that shows no call may hide them all.
    showsAllCalls: replies.some(({ toolCalls }) => toolCalls.length > 0) && !replies.some((one) => one.unreadableCall),
  };
}

function replyOf(dialect: DialectName, events: AgentEvent[]): ModelReply {
  const reader = replyReader(dialect, { status: 200, contentType: "text/event-stream" });
  for (const { text } of events) reader.push(Buffer.from(`data: ${text.replaceAll("\n", "\ndata: ")}\n\n`));
  return reader.reply();
}
