/** Notices a tool call that a client may act on, but that cannot be read for certain. */
import type { JsonObject } from "../base/json.js";
import { type Field, isBlank, objects, string } from "./fields.js";
import type { ModelReply, ModelRequest, ToolCall } from "./types.js";

export const NAMELESS_CALL = "a tool call without a name";
export const UNKNOWN_CALL = "a tool call in a form that its API does not have";
export const MISSING_CALL = "a stop for tool calls, and no call";

/** What a call is named in any dialect, as a field or as a part's type. */
const CALL_WORD = /^(tool|function)[_-]?(call|use)s?$/i;

/** Whether a field other than the dialect's own holds a call, as from a proxy that translated only part of a reply. */
export function hasForeignCall(holder: JsonObject, ...own: string[]): boolean {
  return Object.keys(holder).some((field) => CALL_WORD.test(field) && !own.includes(field) && !isBlank(holder[field]));
}

/** The same for a list of typed parts. */
export function hasForeignPart(parts: Field, ...own: string[]): boolean {
  return objects(parts).some(({ type }) => CALL_WORD.test(string(type)) && !own.includes(string(type)));
}

/** How open models write a call, which a server without a parser for them leaves in the text. */
const CALL_IN_TEXT =
  /"name"\s*:\s*"([^"]{1,128})"\s*,\s*"(?:arguments|parameters)"\s*:|<function=([^>]{1,128})>|<invoke name="([^"]{1,128})"|<tool_call>\s*([\w.-]{1,128})/g;

/** What the reply holds that may be a call besides its `toolCalls`, or `undefined` when there is no doubt. */
export function uncertainCallIn(reply: ModelReply, tools: ReadonlySet<string>): string | undefined {
  if (reply.unreadableCall) return reply.unreadableCall;
  // Clients keep the first piece, or the last, or join them.
  const isClear = (pieces: string[]): boolean =>
    tools.has(pieces.join("")) && !pieces.some((piece) => tools.has(piece));
  if (reply.splitNames?.some((pieces) => !isClear(pieces))) return "a tool call whose name changed as it streamed";
  if (tools.size === 0) return undefined;
  // Some frameworks look for a call in the text, and run it.
  const written = Array.from(reply.text.matchAll(CALL_IN_TEXT), (match) => match.slice(1).join(""));
  const isUnseen = (name: string): boolean => tools.has(name) && !reply.toolCalls.some((call) => call.name === name);
  return written.some(isUnseen) ? "a tool call written as text" : undefined;
}

/**
 * The calls that the agent may act on. Proxies spread one reply over several choices. Where the request asked for
 * alternatives, the first is followed, and the others add only the tools that it does not call.
 */
export function callsToTrace(
  { toolCalls }: ModelReply,
  { alternatives }: Pick<ModelRequest, "alternatives">,
): ToolCall[] {
  if (!alternatives) return toolCalls;
  return toolCalls.filter(
    (call, at) => !call.laterChoice || toolCalls.findIndex(({ name }) => name === call.name) === at,
  );
}
