import type { JsonObject } from "../base/json.js";
import { AnthropicAssembler } from "./anthropic/reply.js";
import { readAnthropicRequest } from "./anthropic/request.js";
import { anthropicWriter } from "./anthropic/write.js";
import { ChatAssembler } from "./chat/reply.js";
import { readChatRequest } from "./chat/request.js";
import { chatWriter } from "./chat/write.js";
import type { Dialect } from "./dialect.js";
import { object } from "./fields.js";
import { GeminiAssembler } from "./gemini/reply.js";
import { readGeminiRequest } from "./gemini/request.js";
import { geminiWriter } from "./gemini/write.js";
import { Reader, type ResponseHead } from "./reader.js";
import { ResponsesAssembler } from "./responses/reply.js";
import { readResponsesRequest } from "./responses/request.js";
import { responsesWriter } from "./responses/write.js";
import type { DialectName, ModelReply, ModelRequest, ReplyReader } from "./types.js";
import { write } from "./write.js";

export { dialectOf, modelCallDialect, withModel } from "./paths.js";
export { readOtherReply } from "./usage.js";

const DIALECTS: Record<DialectName, Dialect> = {
  "openai-chat": { readRequest: readChatRequest, assembler: ChatAssembler, writer: chatWriter },
  "openai-responses": { readRequest: readResponsesRequest, assembler: ResponsesAssembler, writer: responsesWriter },
  anthropic: { readRequest: readAnthropicRequest, assembler: AnthropicAssembler, writer: anthropicWriter },
  gemini: { readRequest: readGeminiRequest, assembler: GeminiAssembler, writer: geminiWriter },
};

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
