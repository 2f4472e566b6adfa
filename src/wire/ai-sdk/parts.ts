/** The typed parts of the AI SDK's prompts and replies. */
import type { JsonObject } from "../../base/json.js";
import type { Media } from "../../base/media.js";
import { defined, type Field, nonEmpty, object, objects, readArgs, shallow, string } from "../fields.js";
import { inlineMedia, mediaInDataUrl } from "../media.js";
import type { HostedRun, ToolCall } from "../types.js";

interface AiSdkTurn {
  text: string;
  reasoning: string;
  toolCalls: ToolCall[];
  lateResults: [id: string, run: HostedRun][];
}

function partText({ type, text, mediaType }: JsonObject): string {
  if (type === "text") return string(text);
  if (!/^(file|image|media)/.test(string(type))) return "";
  return `${string(type)} ${string(mediaType)}`.includes("image") ? "[image]" : "[file]";
}

export function partsText(content: Field): string {
  return typeof content === "string" ? content : objects(content).map(partText).filter(Boolean).join("\n");
}

/** A file's `data` is a URL, a data URL or base64. From version 4 of the protocol, it is wrapped in an object. */
export function readMedia(content: Field): Media[] {
  return objects(content).flatMap(({ data: given, mediaType, filename }) => {
    const data = string(object(given).data ?? object(given).url ?? given);
    return /^[\w+.-]{1,20}:/.test(data) ? mediaInDataUrl(data, filename) : inlineMedia(mediaType, data, filename);
  });
}

/** Reads the model's turn, in a reply or echoed in a request. */
export function readTurn(parts: JsonObject[]): AiSdkTurn {
  const turn: AiSdkTurn = { text: "", reasoning: "", toolCalls: [], lateResults: [] };
  for (const { type, text, toolCallId, toolName, input, providerExecuted, result, isError, preliminary } of parts) {
    if (type === "text") turn.text += string(text);
    if (type === "reasoning") turn.reasoning += string(text);
    if (type === "tool-call" && nonEmpty(toolName)) {
      const hosted = providerExecuted === true ? ({ failed: false, pending: true } as const) : undefined;
      turn.toolCalls.push(defined({ id: nonEmpty(toolCallId), name: string(toolName), args: readArgs(input), hosted }));
    }
    if (type !== "tool-result" || preliminary) continue;
    const run = defined({ result: shallow(result), failed: isError === true });
    const call = turn.toolCalls.find(({ id, hosted }) => hosted && id === toolCallId);
    if (call) call.hosted = run;
    else turn.lateResults.push([string(toolCallId), run]);
  }
  return turn;
}
