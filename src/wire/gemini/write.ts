import type { Outgoing, Writer } from "../dialect.js";
import { object } from "../fields.js";
import { pieces, sse } from "../write.js";

const FINISH = { stop: "STOP", "tool-calls": "STOP", length: "MAX_TOKENS", refusal: "SAFETY", filtered: "SAFETY" };
const STATUSES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
  504: "DEADLINE_EXCEEDED",
};

function partsOf({ reasoning, text, toolCalls }: Outgoing, split: (text?: string) => string[]): object[] {
  return [
    ...split(reasoning).map((piece) => ({ text: piece, thought: true })),
    ...split(text).map((piece) => ({ text: piece })),
    ...toolCalls.map(({ id, name, args }) => ({ functionCall: { id, name, args: object(args) } })),
  ];
}

function usageOf({ usage }: Outgoing): object | undefined {
  if (!usage) return undefined;
  return {
    promptTokenCount: usage.inputTokens,
    cachedContentTokenCount: usage.cachedTokens,
    candidatesTokenCount: Math.max(0, usage.outputTokens - usage.reasoningTokens),
    thoughtsTokenCount: usage.reasoningTokens,
    totalTokenCount: usage.inputTokens + usage.outputTokens,
  };
}

function chunk(reply: Outgoing, parts: object[], last: boolean): object {
  const content = { role: "model", parts: parts.length > 0 ? parts : [{ text: "" }] };
  return {
    candidates: [{ content, finishReason: last ? FINISH[reply.finish] : undefined, index: 0 }],
    usageMetadata: last ? usageOf(reply) : undefined,
    modelVersion: reply.model,
    responseId: reply.id,
  };
}

function error(code: number, message: string, reason?: string): object {
  const status = STATUSES[code] ?? (code >= 500 ? "INTERNAL" : "INVALID_ARGUMENT");
  const details = reason ? [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason }] : undefined;
  return { error: { code, message, status, details } };
}

export const geminiWriter: Writer = {
  body: (reply) =>
    chunk(
      reply,
      partsOf(reply, (text) => (text ? [text] : [])),
      true,
    ),
  stream: (reply) => ({
    content: partsOf(reply, pieces).map((part) => sse(chunk(reply, [part], false))),
    end: sse(chunk(reply, [], true)),
  }),
  error,
  errorEvent: (...failure) => sse(error(...failure)),
};
