import { randomUUID } from "node:crypto";
import { asText, isObject } from "../base/json.js";
import type { Message, ModelReply, ModelRequest, ToolCall } from "../wire/index.js";
import { DIALECTS } from "../wire/index.js";
import type { ScriptReply, ScriptRequest } from "./script.js";

const FIELDS = [
  "text",
  "toolCalls",
  "reasoning",
  "finish",
  "model",
  "usage",
  "delayMs",
  "chunkDelayMs",
  "error",
  "cut",
];

export const newId = (prefix: string): string => prefix + randomUUID().replaceAll("-", "");

export const estimateTokens = (characters: number): number => Math.ceil(characters / 4);

export function sizeOf({ text, toolCalls = [] }: { text: string; toolCalls?: ToolCall[] }): number {
  return toolCalls.reduce((size, { name, args }) => size + name.length + asText(args).length, text.length);
}

export function estimateInput({ messages, tools }: ModelRequest): number {
  const toolSize = tools.length > 0 ? asText(tools).length : 0;
  return Math.max(1, estimateTokens(messages.reduce((size, message) => size + sizeOf(message), toolSize)));
}

export function currentTurn(messages: Message[]): Pick<ScriptRequest, "lastUser" | "toolResults"> {
  const start = messages.findLastIndex(({ role }) => role === "user");
  const names = new Map<string | undefined, string>();
  const toolResults: ScriptRequest["toolResults"] = [];
  for (const message of messages.slice(start + 1)) {
    if (message.role === "assistant") for (const { id, name } of message.toolCalls ?? []) names.set(id, name);
    if (message.role === "tool") toolResults.push({ ...message, name: message.name ?? names.get(message.callId) });
  }
  const lastUser = (messages[start]?.text ?? "").replace(/<system-reminder>.*?(?:<\/system-reminder>\s*|$)/gs, "");
  return { lastUser, toolResults };
}

/** Scripts are often untyped, and a misspelt field would otherwise pass as an empty answer. */
export function checkedReply(value: unknown): ScriptReply {
  if (typeof value === "string") return { text: value };
  if (!isObject(value))
    throw new Error(`The script returned ${asText(value) || "nothing"}. Return text or a reply object.`);
  const unknown = Object.keys(value).find((key) => !FIELDS.includes(key));
  if (unknown) throw new Error(`The script's reply has no field "${unknown}". Use: ${FIELDS.join(", ")}.`);
  const { text = "", reasoning = "", toolCalls = [], error } = value as ScriptReply;
  if (typeof text !== "string" || typeof reasoning !== "string") {
    throw new Error("The script's text and reasoning must be strings. For JSON output, use JSON.stringify().");
  }
  if (!Array.isArray(toolCalls) || !toolCalls.every((call) => typeof call?.name === "string")) {
    throw new Error("The script's toolCalls must be a list of { name, args }.");
  }
  if (error && !(error.status >= 400 && error.status <= 599)) {
    throw new Error("The script's error needs a status from 400 to 599.");
  }
  return value;
}

export function modelReply(request: ScriptRequest, scripted: ScriptReply): ModelReply & { id: string } {
  const {
    idPrefixes: { reply: replyPrefix, call: callPrefix },
    askForStreamUsage,
  } = DIALECTS[request.dialect];
  const { text = "", reasoning, finish, model = request.model, usage = {} } = scripted;
  const toolCalls = (scripted.toolCalls ?? []).map(({ name, args = {}, id = newId(callPrefix) }) => ({
    id,
    name,
    args,
  }));
  const { cachedTokens = 0, cacheWriteTokens = 0 } = usage;
  const inputTokens = usage.inputTokens ?? Math.max(estimateInput(request), cachedTokens + cacheWriteTokens);
  const thought = usage.reasoningTokens ?? estimateTokens(reasoning?.length ?? 0);
  const outputTokens = usage.outputTokens ?? thought + estimateTokens(sizeOf({ text, toolCalls }));
  const reasoningTokens = Math.min(thought, outputTokens);
  const counted = !request.stream || !askForStreamUsage?.(request.body);
  return {
    id: newId(replyPrefix),
    model,
    text,
    reasoning,
    toolCalls,
    finish,
    usage: counted ? { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, reasoningTokens } : null,
  };
}
