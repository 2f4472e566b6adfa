import { isObject, type JsonObject } from "../../base/json.js";
import type { Media } from "../../base/media.js";
import { defined, type Field, isBlank, nonEmpty, object, objects, readArgs, shallow, string } from "../fields.js";
import { inlineMedia, partsOf } from "../media.js";
import type { PromptMessage, ToolCall } from "../types.js";

export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Gemini takes every field in camel case and in snake case. An empty one is a proxy's placeholder. */
export const either = (camel: string): ((from: JsonObject) => Field) => {
  const snake = snakeCase(camel);
  return (from) => [from[camel], from[snake]].find((value) => !isBlank(value));
};

export const functionCall = either("functionCall");
export const functionResponse = either("functionResponse");
const executableCode = either("executableCode");
const codeExecutionResult = either("codeExecutionResult");
const inlineData = either("inlineData");
const fileData = either("fileData");
const mimeType = either("mimeType");

export function partText(part: JsonObject): string {
  const media = inlineData(part) ?? fileData(part);
  if (!media) return string(part.text);
  return string(mimeType(object(media))).startsWith("image/") ? "[image]" : "[file]";
}

export function readMedia(parts: Field): Media[] {
  return objects(parts)
    .map((part) => object(inlineData(part)))
    .flatMap((blob) => inlineMedia(mimeType(blob), blob.data));
}

export function writeContent(message: PromptMessage): JsonObject {
  const mediaPart = ({ mediaType, base64 }: Media): JsonObject => ({
    inlineData: { mimeType: mediaType, data: base64 },
  });
  return { role: message.role === "user" ? "user" : "model", parts: partsOf(message, (text) => ({ text }), mediaPart) };
}

function readCall(part: JsonObject): ToolCall | undefined {
  const code = functionCall(part) ? undefined : executableCode(part);
  if (code) return { name: "code_execution", args: shallow(code), hosted: { failed: false } };
  const { id, name, toolType, args } = object(functionCall(part) ?? part.toolCall);
  if (!name && !toolType) return undefined;
  const call = defined({
    id: nonEmpty(id),
    name: string(name) || string(toolType).toLowerCase(),
    args: readArgs(args),
  });
  return toolType ? { ...call, hosted: { failed: false } } : call;
}

export function isNamelessCall(part: JsonObject): boolean {
  const call = functionCall(part);
  return !readCall(part) && !isBlank(isObject(call) ? { ...call, id: null } : call);
}

/** Reads the parts of the model's turn, in a reply or echoed in a request. */
export function readTurn(parts: JsonObject[]): { text: string; reasoning: string; toolCalls: ToolCall[] } {
  const turn = { text: "", reasoning: "", toolCalls: [] as ToolCall[] };
  const hosted = new Map<string | undefined, ToolCall>();
  for (const part of parts) {
    turn[part.thought === true ? "reasoning" : "text"] += partText(part);
    const call = readCall(part);
    if (call) turn.toolCalls.push(call);
    if (call?.hosted) hosted.set(call.id, call);
    const result = codeExecutionResult(part) ?? part.toolResponse;
    if (!result) continue;
    const { id, outcome = "OUTCOME_OK", output, response } = object(result);
    const ran = hosted.get(nonEmpty(id)) ?? hosted.get(undefined);
    if (ran) ran.hosted = defined({ result: shallow(output ?? response), failed: outcome !== "OUTCOME_OK" });
  }
  return turn;
}
