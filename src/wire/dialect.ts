import type { JsonObject } from "../base/json.js";
import type { ModelReply, ModelRequest, ToolCall } from "./types.js";

/** Builds one reply, from a whole body or from a stream's events. Errors are the reader's job. */
export interface Assembler {
  /** Returns false when the body is no reply in this dialect. */
  whole(body: JsonObject): boolean;
  event(data: JsonObject): void;
  /** `answered`: the model has stopped, but its usage may still follow. */
  readonly state: "open" | "answered" | "finished";
  /** Whether `[DONE]` is the terminal event. */
  readonly endsAtDone?: boolean;
  reply(): ModelReply;
}

/** A reply with all that clients insist on filled in. */
export interface Outgoing extends ModelReply {
  id: string;
  model: string;
  finish: NonNullable<ModelReply["finish"]>;
  toolCalls: (ToolCall & { id: string })[];
}

export interface Writer {
  body(reply: Outgoing): object;
  /** `content` holds one chunk an event. `end` holds all the events that close a stream. */
  stream(reply: Outgoing): { content: string[]; end: string };
  error(status: number, message: string, code?: string): object;
  errorEvent(status: number, message: string, code?: string): string;
}

export interface Dialect {
  readRequest(body: JsonObject, path: string): ModelRequest;
  assembler: new () => Assembler;
  writer: Writer;
}
