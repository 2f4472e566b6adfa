import { asText } from "../../base/json.js";
import type { Outgoing, Writer } from "../dialect.js";
import type { ToolCall } from "../types.js";
import { pieces, sse } from "../write.js";

const FINISH = {
  stop: "stop",
  "tool-calls": "tool_calls",
  length: "length",
  refusal: "stop",
  filtered: "content_filter",
};
const CODES: Record<number, string> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };

export function openAiError(status: number, message: string, code = CODES[status]): { error: Record<string, unknown> } {
  const type = status >= 500 ? "server_error" : status === 429 ? code : "invalid_request_error";
  return { error: { message, type, param: null, code: code ?? null } };
}

function usageOf({ usage, reportedUsd }: Outgoing): object | undefined {
  if (!usage) return undefined;
  return {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: { cached_tokens: usage.cachedTokens, cache_write_tokens: usage.cacheWriteTokens },
    completion_tokens_details: { reasoning_tokens: usage.reasoningTokens },
    cost: reportedUsd,
  };
}

function payload({ type }: ToolCall, text: string, name?: string): object {
  return type === "custom_tool_call" ? { custom: { name, input: text } } : { function: { name, arguments: text } };
}

function entry(call: ToolCall, text: string): object {
  const type = call.type === "custom_tool_call" ? "custom" : "function";
  return { id: call.id, type, ...payload(call, text, call.name) };
}

export const chatWriter: Writer = {
  body(reply) {
    const { id, model, text, toolCalls, finish } = reply;
    const refused = finish === "refusal";
    const message = {
      role: "assistant",
      content: refused || (text === "" && toolCalls.length > 0) ? null : text,
      refusal: refused ? text : null,
      reasoning_content: reply.reasoning,
      tool_calls: toolCalls.length > 0 ? toolCalls.map((call) => entry(call, asText(call.args))) : undefined,
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: FINISH[finish] }];
    return { id, object: "chat.completion", created: 0, model, choices, usage: usageOf(reply) };
  },

  stream(reply) {
    const head = { id: reply.id, object: "chat.completion.chunk", created: 0, model: reply.model };
    const chunk = (delta: object, finish: string | null = null): string =>
      sse({ ...head, choices: [{ index: 0, delta, finish_reason: finish }] });
    const field = reply.finish === "refusal" ? "refusal" : "content";
    const usage = usageOf(reply);
    return {
      content: [
        chunk({ role: "assistant", [field]: "" }),
        ...pieces(reply.reasoning).map((piece) => chunk({ reasoning_content: piece })),
        ...pieces(reply.text).map((piece) => chunk({ [field]: piece })),
        ...reply.toolCalls.flatMap((call, index) => [
          chunk({ tool_calls: [{ index, ...entry(call, "") }] }),
          ...pieces(asText(call.args)).map((piece) => chunk({ tool_calls: [{ index, ...payload(call, piece) }] })),
        ]),
      ],
      end: `${chunk({}, FINISH[reply.finish])}${usage ? sse({ ...head, choices: [], usage }) : ""}data: [DONE]\n\n`,
    };
  },

  error: openAiError,
  errorEvent: (...failure) => sse(openAiError(...failure)),
};
