/** The dialects, and what callers do with one by its name. */

import { copyJson, isObject, type JsonObject } from "../base/json.js";
import { aiSdk } from "./ai-sdk/index.js";
import { anthropic } from "./anthropic/index.js";
import { converse, invokeAnthropic } from "./bedrock/index.js";
import { chat } from "./chat/index.js";
import type { Dialect } from "./dialect.js";
import { without } from "./editor.js";
import type { Embedder } from "./embeddings.js";
import { object } from "./fields.js";
import { gemini } from "./gemini/index.js";
import { interactions } from "./interactions/index.js";
import { isGooglePath, routeOf, withModelInPath } from "./paths.js";
import { Reader, type ResponseHead } from "./reader.js";
import { responses } from "./responses/index.js";
import type { HelperQuestion, ModelReply, ModelRequest, ReplyReader } from "./types.js";
import { write } from "./write.js";

const LISTED = {
  "openai-chat": chat,
  "openai-responses": responses,
  anthropic,
  gemini,
  "gemini-interactions": interactions,
  bedrock: converse,
  "bedrock-anthropic": invokeAnthropic,
  "ai-sdk": aiSdk,
};

export type DialectName = keyof typeof LISTED;
export const DIALECTS: Record<DialectName, Dialect> = LISTED;
export const DIALECT_NAMES = Object.keys(LISTED) as [DialectName, ...DialectName[]];
/** What a provider speaks when nothing says otherwise. */
export const DEFAULT_DIALECT: DialectName = "openai-chat";

/** The dialect that a model call to this path would speak. `modelCallDialect` says whether a request is one. */
export function dialectOf(path: string): DialectName | undefined {
  const route = routeOf(path);
  return DIALECT_NAMES.find((name) => DIALECTS[name].servesRoute(route));
}

/** The dialect of a POST that is a model call, or else `undefined`. */
export function modelCallDialect(path: string, body: unknown): DialectName | undefined {
  const dialect = dialectOf(path);
  if (!dialect || !isObject(body)) return undefined;
  return DIALECTS[dialect].isModelCall?.(body as JsonObject, routeOf(path)) === false ? undefined : dialect;
}

/** The same request for another model. The body that was passed in stays as it is. */
export function withModel(
  dialect: DialectName,
  path: string,
  body: JsonObject,
  model: string,
): { path: string; body: JsonObject } {
  const own = DIALECTS[dialect].withModel?.(path, body, model);
  return own ?? { path: withModelInPath(path, model), body: isGooglePath(path) ? body : { ...body, model } };
}

export function writePrompt(
  dialect: DialectName,
  model: string,
  prompt: HelperQuestion,
  key: string | undefined,
): { path: string; headers: Record<string, string>; body: JsonObject } {
  const { keyHeader, writePrompt, embedder } = DIALECTS[dialect];
  const { path, body, headers }: ReturnType<Dialect["writePrompt"]> =
    "embed" in prompt ? (embedder as Embedder).write(model, prompt.embed) : writePrompt(model, prompt);
  const credentials = key ? { [keyHeader ?? "authorization"]: keyHeader ? key : `Bearer ${key}` } : {};
  return {
    path,
    headers: { "content-type": "application/json", ...headers, ...credentials },
    body: copyJson(body) as JsonObject,
  };
}

/** The body with the fields that its dialect sends as headers, so that all of a request is in one place. */
export function withHeaderFields(dialect: DialectName, body: JsonObject, headers: Record<string, unknown>): JsonObject {
  const { headerFields } = DIALECTS[dialect];
  if (!headerFields) return body;
  const sent = Object.entries(headerFields).filter(([, header]) => headers[header] !== undefined);
  return { ...body, ...Object.fromEntries(sent.map(([field, header]) => [field, String(headers[header])])) };
}

/** The reverse, for the way to the provider. */
export function withoutHeaderFields(
  dialect: DialectName,
  body: JsonObject,
): { body: JsonObject; headers: Record<string, string> } {
  const held = Object.entries(DIALECTS[dialect].headerFields ?? {}).filter(([field]) => field in body);
  return {
    body: without(body, ...held.map(([field]) => field)),
    headers: Object.fromEntries(held.map(([field, header]) => [header, String(body[field])])),
  };
}

export function readRequest(dialect: DialectName, path: string, body: JsonObject): ModelRequest {
  return DIALECTS[dialect].readRequest(object(body), path);
}

export function replyReader(dialect: DialectName, head: ResponseHead): ReplyReader {
  return new Reader(DIALECTS[dialect].assembler, head);
}

/**
 * The body of a 200 response. A stream's last chunk holds all its closing events, so one that lacks any trailing
 * chunks reads as cut short. A reply's `error` takes the place of those events, or of the whole body.
 */
export function writeReply(
  dialect: DialectName,
  reply: ModelReply,
  stream: boolean,
): { contentType: string; chunks: string[] } {
  return write(DIALECTS[dialect].writer, reply, stream);
}

/** The JSON body of an error response. */
export function writeError(dialect: DialectName, status: number, message: string, code?: string): string {
  return JSON.stringify(DIALECTS[dialect].writer.error(status, message, code));
}
