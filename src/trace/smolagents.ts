/** A smolagents `ToolCallingAgent` sends its tool calls and their results back to the model as plain text. */
import type { Message, ToolCall } from "../wire/index.js";
import type { ToolStep } from "./types.js";

const CALLS = "Calling tools:\n[";
const CALL = /\{'id': '([^']+)', 'type': 'function', 'function': \{'name': '([^']+)'/g;
const OBSERVATION = "Observation:\n";
/** With `planning_interval`, the request for a new plan is appended to the last observation. */
const PLAN_REQUEST = /\nNow write your updated facts below.*/s;
const FAILURE =
  /(?:^|\n)Error:\n(Error executing (?:tool|request to team member) '([^']+)'.*?)\nNow let's retry: .*?$/gms;

/** The calls that an assistant message lists in its text. Their arguments are in Python's syntax, and are not read. */
export function callsInText(text: string): ToolCall[] {
  const start = text.lastIndexOf(CALLS);
  if (start < 0) return [];
  return [...text.slice(start).matchAll(CALL)].map(([, id, name]) => ({ id, name: name as string, args: null }));
}

/** Rewrites the last step as a tool call and its result, if it answers a call among `waiting`. */
export function withToolMessages(messages: Message[], waiting: ReadonlyMap<ToolStep, unknown>): Message[] {
  const [echo, last] = [messages.at(-2), messages.at(-1)];
  if (last?.role !== "user" || waiting.size === 0) return messages;
  const open = [...waiting.keys()];

  // A step that failed is not echoed, and its error is appended to the user message before it.
  const [, error = "", failedTool] = [...last.text.matchAll(FAILURE)].at(-1) ?? [];
  const failed = open.findLast(({ name }) => name === failedTool);
  if (failed?.callId) {
    const { callId, name, args } = failed;
    const call: Message = { role: "assistant", text: "", toolCalls: [{ id: callId, name, args }] };
    return [...messages, call, { role: "tool", callId, text: error, failed: true }];
  }

  const toolCalls = echo?.role === "assistant" && last.text.startsWith(OBSERVATION) ? callsInText(echo.text) : [];
  if (!toolCalls.some(({ id }) => open.some(({ callId }) => callId === id))) return messages;
  // The results of parallel calls are joined by line breaks. If that is ambiguous, each call gets the whole text.
  const observation = last.text.slice(OBSERVATION.length).replace(PLAN_REQUEST, "");
  const lines = observation.split("\n");
  const results = toolCalls.map(
    ({ id }, at): Message => ({
      role: "tool",
      callId: id,
      text: (lines.length === toolCalls.length && lines[at]) || observation,
    }),
  );
  return [...messages.slice(0, -2), { role: "assistant", text: "", toolCalls }, ...results];
}
