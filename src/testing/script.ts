import type { IncomingHttpHeaders } from "node:http";
import type { Json, JsonObject } from "../base/json.js";
import type { DialectName, Message, ModelReply, ModelRequest, Usage } from "../wire/index.js";

export interface ScriptRequest extends ModelRequest {
  dialect: DialectName;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  /** The JSON as the client sent it. */
  body: JsonObject;
  /** How many model calls reached this server before this one. */
  index: number;
  /** The text of the last user message, without any `<system-reminder>` blocks. */
  lastUser: string;
  /** The tool messages since the last user message, each with its tool's name. */
  toolResults: Extract<Message, { role: "tool" }>[];
}

export interface ScriptReply {
  text?: string;
  /** `args` defaults to `{}`. Text is sent as it is, so it can be broken JSON. */
  toolCalls?: { name: string; args?: Json; id?: string }[];
  reasoning?: string;
  /** Defaults to `tool-calls` when there are any, or else `stop`. */
  finish?: ModelReply["finish"];
  /** The model to report. Defaults to the requested one. */
  model?: string;
  /** Counts that are left out are estimated at four characters a token. */
  usage?: Partial<Omit<Usage, "extras">>;
  /** The wait before the response starts. */
  delayMs?: number;
  /** The wait between a stream's events. */
  chunkDelayMs?: number;
  /** Answers with an HTTP error in the dialect's form. */
  error?: { status: number; message?: string; code?: string; retryAfterSeconds?: number };
  /** Ends a stream halfway, or resets the connection of a call that does not stream. */
  cut?: boolean;
}

export type Script = (request: ScriptRequest) => ScriptReply | string | Promise<ScriptReply | string>;

/** Gives a script its types. */
export function defineScript(script: Script): Script {
  return script;
}
