import { randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { buffer as readBytes } from "node:stream/consumers";
import { EVAL_TRACE } from "../../../base/eval-trace-id.js";
import {
  asText,
  isObject,
  type Json,
  type JsonObject,
  mapStrings,
  parseJson,
  stringifyJson,
} from "../../../base/json.js";
import type { AttemptError, HeaderMap } from "../../../gateway/index.js";
import { connectionFailure, MAX_WAIT_MS, openTransport, RefusalStreak } from "../../../gateway/index.js";
import type { AgentCall } from "../../../suite/agent-call.js";
import type { UrlAgent } from "../../../suite/types.js";
import { retryAfterMs } from "../../../wire/index.js";
import { AttemptAborted, nowMs } from "../attempt/context.js";
import type { RunnerConnection } from "../connection.js";
import type { AgentDriver } from "../prepared-suite.js";
import { answerText } from "./bytes.js";
import { turnFacts } from "./turn-context.js";

const DEFAULT_BODY = { input: "{{input}}", history: "{{history}}", context: "{{context}}" };
const SLOT = /\{\{\s*([\w.-]+)\s*\}\}/g;
const SLOT_NAMES = ["input", "history", "messages", "context", "state", "threadId", "caseName", "repeat"];

/** One POST a turn. The runner has filled in the variables of `url` and `headers`. */
export async function urlAgent(spec: UrlAgent, connection: RunnerConnection): Promise<AgentDriver> {
  const url = new URL(spec.url);
  const template = spec.body ?? DEFAULT_BODY;
  for (const [, path = ""] of stringifyJson(template).matchAll(SLOT)) {
    if (!SLOT_NAMES.includes(path.split(".")[0] ?? "")) {
      throw new Error(`The agent's body holds {{${path}}}, which is none of ${SLOT_NAMES.join(", ")}.`);
    }
  }
  const transport = await openTransport(url, process.env);
  const headers = { "content-type": "application/json", ...spec.headers };

  let refusals = new RefusalStreak();

  async function post(body: string, signal: AbortSignal): Promise<[IncomingMessage, Buffer]> {
    const random = (bytes: number): string => randomBytes(bytes).toString("hex");
    const traceparent = `00-${EVAL_TRACE}${random(10)}-${random(8)}-01`;
    try {
      const response = await transport.send({ method: "POST", headers: { traceparent, ...headers } }, body, signal);
      return [response, await readBytes(response)];
    } catch (thrown) {
      throw new AttemptAborted({
        status: "error",
        reason: `${url.origin} could not be reached: ${connectionFailure(thrown)}`,
      });
    }
  }

  return {
    async call(input, call) {
      const values = { ...turnFacts(call), input, messages: chatMessages(input, call) };
      const [response, bytes] = await post(stringifyJson(fill(template, values)), call.signal);
      const status = response.statusCode ?? 0;
      if (status !== 429) refusals = new RefusalStreak();
      if (status >= 300) {
        const waitMs = retryAfterMs(response.headers as HeaderMap);
        const mayWait = status === 429 && (waitMs ?? 0) <= MAX_WAIT_MS && !refusals.add(nowMs(), waitMs);
        const attemptError = failureOf(
          status,
          `the agent's URL answered ${status}: ${bytes.toString().trim()}`,
          mayWait,
        );
        if (attemptError.retry === "patiently") connection.channel.send({ type: "rate-limit", retryAfterMs: waitMs });
        throw new AttemptAborted(attemptError);
      }
      const type = response.headers["content-type"] ?? "";
      const text = answerText(bytes, /charset="?([\w-]+)/i.exec(type)?.[1]);
      const reply = type.includes("json") || spec.output || spec.messages ? (parseJson(text) ?? text) : text;
      const messages = spec.messages === undefined ? undefined : pointInto(reply, spec.messages);
      if (Array.isArray(messages)) connection.report({ type: "transcript", messages: sinceLastUser(messages) });
      const output = pointInto(reply, spec.output ?? "");
      if (output !== undefined) return output;
      throw new AttemptAborted({
        status: "failed",
        reason: `the reply has nothing at "${spec.output}": ${text.trim()}`,
      });
    },
  };
}

/** A 500 is the agent throwing. Errors of the way to it, or of our settings, are not its doing. */
function failureOf(status: number, reason: string, mayWait: boolean): AttemptError {
  if (mayWait) return { status: "error", reason, retry: "patiently" };
  if (status < 400 || [401, 403, 404, 405, 429].includes(status)) {
    const hint = status === 429 ? undefined : "Check the agent's url and headers.";
    return {
      status: "error",
      reason,
      halt: { code: "agent.url-refused", message: `The agent's URL answered ${status}.`, hint },
    };
  }
  return { status: [408, 502, 503, 504].includes(status) ? "error" : "failed", reason };
}

function chatMessages(input: Json, { history }: AgentCall): Json[] {
  const said = (role: string, value: Json): Json => ({ role, content: asText(value) });
  return [
    ...history.flatMap((turn) => [said("user", turn.input), said("assistant", turn.output)]),
    said("user", input),
  ];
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

/** A string that is one slot becomes the value itself. Values are never read as templates again. */
function fill(template: Json, values: JsonObject): Json {
  return mapStrings(template, (text) => {
    const [only] = [...text.matchAll(SLOT)];
    if (only?.[0] === text) return pointInto(values, only[1] ?? "") ?? null;
    return text.replace(SLOT, (_slot, path: string) => asText(pointInto(values, path)));
  });
}

/** By JSON pointer (`/choices/0/text`) or dotted path (`choices[0].text`). */
function pointInto(value: Json, path: string): Json | undefined {
  const keys = path.startsWith("/")
    ? path
        .slice(1)
        .split("/")
        .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))
    : path
        .replace(/^\$/, "")
        .split(/[.[\]]/)
        .filter(Boolean);
  return keys.reduce<Json | undefined>(
    (at, key) =>
      typeof at === "object" && at !== null && Object.hasOwn(at, key) ? (at as JsonObject)[key] : undefined,
    value,
  );
}
