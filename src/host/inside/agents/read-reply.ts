/** From the body that an agent's URL sent to its answer and its tool calls. */
import type { IncomingHttpHeaders } from "node:http";
import { isObject, type Json, parseJson } from "../../../base/json.js";
import { pointInto } from "../../../base/pointer.js";
import type { UrlAgent } from "../../../suite/types.js";
import { readRequest } from "../../../wire/index.js";
import { eventsIn } from "./streams/events.js";
import { readStream, type UrlReading } from "./streams/read.js";

export function readReply(
  text: string,
  headers: IncomingHttpHeaders,
  spec: Pick<UrlAgent, "output" | "event" | "messages">,
): UrlReading<Json> {
  const type = headers["content-type"] ?? "";
  const events = eventsIn(text, type);
  if (events) return readStream(events, spec, "x-vercel-ai-ui-message-stream" in headers);

  const reply = type.includes("json") || spec.output || spec.messages ? (parseJson(text) ?? text) : text;
  const listed = spec.messages === undefined ? undefined : pointInto(reply, spec.messages);
  const messages = Array.isArray(listed)
    ? readRequest("openai-chat", "", { messages: sinceLastUser(listed) }).messages
    : undefined;
  const output = pointInto(reply, spec.output ?? "");
  if (output !== undefined) return { messages, output };
  return {
    messages,
    problem: { status: "failed", reason: `the reply has nothing at "${spec.output}": ${text.trim()}` },
  };
}

/** A server may send the whole thread back, and earlier turns' calls must not count again. */
function sinceLastUser(messages: Json[]): Json[] {
  return messages.slice(
    Math.max(
      0,
      messages.findLastIndex((message) => isObject(message) && message.role === "user"),
    ),
  );
}
