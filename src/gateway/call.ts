import type { JsonObject } from "../base/json.js";
import { writeError } from "../wire/index.js";
import type { DialectName, ModelRequest } from "../wire/types.js";
import type { Route } from "./routing.js";
import type { Session } from "./session.js";

export type HeaderMap = Record<string, string>;

/** One request to a provider, on its way through the gateway. */
export interface Call extends Route {
  session: Session;
  method: string;
  headers: HeaderMap;
  body: Buffer;
  /** The body, when it is a JSON object. */
  json?: JsonObject;
  /** Set when it asks a model to continue a conversation. */
  conversation?: { dialect: DialectName; request: ModelRequest };
  /** The `traced()` call that it was made in. */
  span?: string;
  /** Set when the gateway added a request for usage: the call without it, for a provider that refuses the field. */
  unasked?: { call: Call; onRefused(): void };
  signal: AbortSignal;
}

export interface Answer {
  status: number;
  headers: HeaderMap;
  /** Throws when the connection breaks. */
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export type Handler = (call: Call) => Promise<Answer>;
export type GatewayStep = (call: Call, next: Handler) => Promise<Answer>;

export function withJson(call: Call, json: JsonObject): Call {
  return { ...call, json, body: Buffer.from(JSON.stringify(json)) };
}

export async function readBody(body: Answer["body"]): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  for await (const piece of body) pieces.push(piece);
  return Buffer.concat(pieces);
}

export function errorAnswer(dialect: DialectName, status: number, message: string, headers?: HeaderMap): Answer {
  const body = [Buffer.from(writeError(dialect, status, message))];
  return { status, headers: { "content-type": "application/json", ...headers }, body };
}

/** Clients retry most errors, for minutes. On this status and header they all stop at once. */
export function refusal({ conversation, upstream }: Call, message: string): Answer {
  return errorAnswer(conversation?.dialect ?? upstream.dialect, 402, `Stillpass: ${message}`, {
    "x-should-retry": "false",
  });
}
