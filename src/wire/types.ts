import type { Json, JsonObject } from "../base/json.js";
import type { Media } from "../base/media.js";

export interface HostedRun {
  result?: Json;
  failed: boolean;
  /** The hosted call has yet to end. Its result comes in a later reply, if at all. */
  pending?: true;
}

export interface ToolCall {
  /** Missing where the provider gives none, or an empty one. Such calls pair with their results by name and order. */
  id?: string;
  name: string;
  /** The parsed arguments, or their raw text when it is not JSON. */
  args: Json;
  /** Set when the provider ran the tool itself, such as a web search. */
  hosted?: HostedRun;
  /** OpenAI's item type, such as `custom_tool_call` or `shell_call`, when the client must run something other than a function. */
  type?: string;
  /** The group of tools that it belongs to: OpenAI's namespace, or Anthropic's toolset. */
  namespace?: string;
  /** The call stands in a reply's second or later choice. */
  laterChoice?: true;
}

/** One message of a conversation. Each tool result is a message of its own, whatever the dialect. */
export type Message = (
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; text: string; toolCalls?: ToolCall[] }
  | { role: "tool"; text: string; callId?: string; name?: string; failed?: boolean; running?: true }
) & {
  /** The images and documents whose content it holds. */
  media?: Media[];
};

export interface ToolSpec {
  name: string;
  description?: string;
  parameters?: JsonObject;
  /** The provider runs it. */
  hosted?: boolean;
}

export interface ModelRequest {
  model: string;
  stream: boolean;
  /** Instructions come first, as a system message. An image or a file stands in the text as `[image]` or `[file]`. */
  messages: Message[];
  /** With those that joined the conversation in its middle. */
  tools: ToolSpec[];
  /** The reply or stored conversation that this request continues, when it holds only the new messages. */
  previousId?: string;
  /** The request asks for several choices. */
  alternatives?: true;
}

export interface Usage {
  /** Includes cached and cache-written tokens. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  /** Includes reasoning tokens. */
  outputTokens: number;
  reasoningTokens: number;
  /** Missing when these counts, at the model's standard rates, are the whole bill. */
  extras?: Extras;
}

/** What else sets the price of a call. */
export interface Extras {
  /** The tokens that may have a rate of their own, by the price catalogue's names, such as `input_audio_tokens`. */
  tokens?: Record<string, number>;
  /** How often it used each hosted tool that has a fee. */
  fees?: Record<string, number>;
  /** A service tier, speed or region whose rates are not the standard ones. */
  tier?: string;
  /** Other models that worked on the reply. Their tokens are not among its counts. */
  others?: { model: string; usage: Usage }[];
}

export interface ProviderError {
  /**
   * - `rate-limit`: waiting helps.
   * - `quota`: the account has run out, and waiting does not help.
   * - `auth`: the key is missing, wrong or not allowed.
   * - `not-found`: the provider does not serve this model, or nothing at this address.
   * - `outage`: a 5xx, a timeout, a reset, a stream that ended early, an empty reply or an unexplained 403.
   * - `request`: the provider refused what the agent sent.
   */
  kind: "rate-limit" | "quota" | "auth" | "not-found" | "outage" | "request";
  message: string;
  status?: number;
  /** The wait that the provider asks for, if any. */
  retryAfterMs?: number;
}

export interface ModelReply {
  id?: string;
  /** The model that the provider reported. */
  model?: string;
  /** The answer, or the refusal when `finish` is `refusal`. */
  text: string;
  reasoning?: string;
  /** Of all its choices, in their order. */
  toolCalls: ToolCall[];
  /** Describes something in the reply that may be a call, and cannot be read as one. */
  unreadableCall?: string;
  /** The pieces of each call's name that came in several deltas. */
  splitNames?: string[][];
  /** How hosted calls of earlier replies ended, by their ids. */
  lateResults?: [id: string, run: HostedRun][];
  /** The provider works on in the background, and the client will ask for the reply by its id. */
  pending?: true;
  finish?: "stop" | "tool-calls" | "length" | "refusal" | "filtered";
  /** `null` when the provider reported none. */
  usage: Usage | null;
  /** What the provider says that the call cost. */
  reportedUsd?: number;
  error?: ProviderError;
}

/** Reads one response body, streamed or not, from pieces split anywhere. It never throws. */
export interface ReplyReader {
  push(bytes: Uint8Array): void;
  /** True once a stream's terminal event was read. Clients may hang up from then on. */
  readonly finished: boolean;
  /** The reply so far. A stream without its terminal event gives an `outage` error beside what did arrive. */
  reply(): ModelReply;
}

export interface PromptMessage {
  role: "user" | "assistant";
  text: string;
  /** Only in a user's message, and only PDFs and what `isImage` takes. */
  media?: Media[];
}

/** A request of Stillpass's own, for a judge or a simulated user. */
export interface Prompt {
  system: string;
  messages: PromptMessage[];
  temperature?: number;
  maxOutputTokens?: number;
}

/** What Stillpass itself asks of a model: a reply, or the embeddings of some texts. */
export type HelperQuestion = Prompt | { embed: string[] };

export type HelperAnswer = ModelReply & { vectors?: number[][] };
