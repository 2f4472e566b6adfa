/** An interaction is a list of typed steps, in a request as in a reply. */
import type { JsonObject } from "../../base/json.js";
import { contentText, defined, type Field, nonEmpty, objects, readArgs, shallow, string } from "../fields.js";
import type { HostedRun, ToolCall } from "../types.js";

const CONTENT = /^(text|image|audio|video|document)$/;
const CLIENTS_STEP = /^(user_input|system_input|function_result)$/;

interface InteractionTurn {
  text: string;
  reasoning: string;
  toolCalls: ToolCall[];
  lateResults: [id: string, run: HostedRun][];
}

export const isModels = ({ type }: JsonObject): boolean => !CLIENTS_STEP.test(string(type));

/** A request may give the user's words as a text or as contents, with no step around them. */
export function stepsOf(input: Field): JsonObject[] {
  const steps: JsonObject[] = [];
  let contents: JsonObject[] | undefined;
  for (const item of typeof input === "string" ? [{ type: "text", text: input }] : objects(input)) {
    if (!CONTENT.test(string(item.type))) {
      steps.push(item);
      contents = undefined;
    } else if (contents) {
      contents.push(item);
    } else {
      contents = [item];
      steps.push({ type: "user_input", content: contents });
    }
  }
  return steps;
}

/** The name of the tool that a step calls. A hosted tool's step has that name in its type. */
function calledTool({ type, name }: JsonObject): string | undefined {
  if (!string(type).endsWith("_call")) return undefined;
  return nonEmpty(name) ?? (type === "function_call" ? undefined : string(type).slice(0, -"_call".length));
}

/** Reads the model's steps. One of Google's agents runs functions too, and then their results are among the steps. */
export function readTurn(steps: JsonObject[]): InteractionTurn {
  const turn: InteractionTurn = { text: "", reasoning: "", toolCalls: [], lateResults: [] };
  for (const step of steps) {
    const { type, call_id: callId } = step;
    if (type === "model_output") turn.text += contentText(step.content, "");
    if (type === "thought") turn.reasoning += contentText(step.summary, "");
    const name = calledTool(step);
    if (name) {
      const hosted = type === "function_call" ? undefined : ({ failed: false, pending: true } as const);
      turn.toolCalls.push(defined({ id: nonEmpty(step.id), name, args: readArgs(step.arguments), hosted }));
    }
    if (!string(type).endsWith("_result")) continue;
    const run = defined({ result: shallow(step.result), failed: step.is_error === true });
    const call = turn.toolCalls.find(({ id }) => id !== undefined && id === callId);
    if (call) call.hosted = run;
    else if (type !== "function_result") turn.lateResults.push([string(callId), run]);
  }
  return turn;
}
