/** The model APIs behind one shape. Other folders import only from here. */

export { Attachments, asUserMessage, sdkParts, UnreadableFile } from "./attachments.js";
export { writeChatMessage } from "./chat/media.js";
export { coalesce, type StreamEvent } from "./coalesce.js";
export {
  DIALECTS,
  dialectOf,
  modelCallDialect,
  readRequest,
  replyReader,
  withModel,
  writeError,
  writePrompt,
  writeReply,
} from "./dialects.js";
export { type AskedCall, answered, type CallResult, type Editor, historyOf, without } from "./editor.js";
export { errorIn, httpError } from "./errors.js";
export {
  amount,
  assistant,
  contentText,
  defined,
  type Field,
  instructions,
  jsonText,
  list,
  NO_REPLY,
  nonEmpty,
  object,
  objects,
  readArgs,
  string,
} from "./fields.js";
export { dataUrlOf, partsOf } from "./media.js";
export {
  isModelRequest,
  MODEL_REQUESTS,
  meteredRequests,
  openRules,
  type RequestRule,
  requestHead,
  stillNeeded,
} from "./model-requests.js";
export { routeOf } from "./paths.js";
export { outputItems } from "./responses/write.js";
export { type NativeRequest, withPatchedMessage, withToolField, withValue } from "./rewrite.js";
export {
  DEFAULT_DIALECT,
  DIALECT_NAMES,
  type DialectName,
  type Extras,
  type HelperAnswer,
  type HelperQuestion,
  type HostedRun,
  type Message,
  type ModelReply,
  type ModelRequest,
  type Prompt,
  type PromptMessage,
  type ProviderError,
  type ReplyReader,
  type ToolCall,
  type ToolSpec,
  type Usage,
} from "./types.js";
export { callsToTrace, uncertainCallIn } from "./uncertain-calls.js";
export { anthropicUsage, inputWithCache, knownUsage, readOtherReply, reportedUsd } from "./usage.js";
export { retryAfterMs } from "./waits.js";
export { readWholeReply } from "./whole-reply.js";
export { outgoing } from "./write.js";
