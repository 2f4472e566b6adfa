/** Converse's content blocks. Each has one field, whose name says what it is. */
import type { JsonObject } from "../../base/json.js";
import { isImage, type Media } from "../../base/media.js";
import { defined, type Field, jsonText, nonEmpty, object, objects, readArgs, shallow, string } from "../fields.js";
import { inlineMedia } from "../media.js";
import type { HostedRun, ToolCall } from "../types.js";

const DOCUMENT_TYPES = new Map<Field, string>([
  ["pdf", "application/pdf"],
  ["csv", "text/csv"],
  ["html", "text/html"],
  ["md", "text/markdown"],
  ["txt", "text/plain"],
]);

interface ConverseTurn {
  text: string;
  reasoning: string;
  toolCalls: ToolCall[];
  lateResults: [id: string, run: HostedRun][];
}

function blockText({
  text,
  json,
  image,
  document,
  video,
  audio,
  guardContent,
  citationsContent,
  searchResult,
}: JsonObject): string {
  if (json !== undefined || searchResult) return jsonText(json ?? searchResult);
  if (image || object(guardContent).image) return "[image]";
  if (document || video || audio) return "[file]";
  const cited = objects(object(citationsContent).content).map((part) => string(part.text));
  return string(text) + string(object(object(guardContent).text).text) + cited.join("");
}

export function blocksText(blocks: Field): string {
  return objects(blocks).map(blockText).filter(Boolean).join("\n");
}

export function readMedia(blocks: Field): Media[] {
  return objects(blocks).flatMap(({ image, document }) => {
    const { format, source, name } = object(image ?? document);
    const type = image ? `image/${string(format)}` : (DOCUMENT_TYPES.get(format) ?? "application/octet-stream");
    return inlineMedia(type, object(source).bytes, name);
  });
}

/** The documents of one request must have different names. */
export function mediaBlock(media: Media, number: number): JsonObject {
  const source = { bytes: media.base64 };
  if (isImage(media)) return { image: { format: media.mediaType.slice("image/".length), source } };
  return { document: { format: "pdf", name: `Document ${number}`, source } };
}

/** Reads the model's turn, in a reply or echoed in a request. */
export function readTurn(blocks: JsonObject[]): ConverseTurn {
  const turn: ConverseTurn = { text: "", reasoning: "", toolCalls: [], lateResults: [] };
  for (const block of blocks) {
    const [use, result] = [object(block.toolUse), object(block.toolResult)];
    turn.text += blockText(block);
    turn.reasoning += string(object(object(block.reasoningContent).reasoningText).text);
    if (nonEmpty(use.name)) {
      const hosted = use.type === "server_tool_use" ? ({ failed: false, pending: true } as const) : undefined;
      turn.toolCalls.push(
        defined({ id: nonEmpty(use.toolUseId), name: string(use.name), args: readArgs(use.input), hosted }),
      );
    }
    if (!block.toolResult) continue;
    const run = defined({ result: shallow(result.content), failed: result.status === "error" });
    const call = turn.toolCalls.find(({ id, hosted }) => hosted && id === result.toolUseId);
    if (call) call.hosted = run;
    else turn.lateResults.push([string(result.toolUseId), run]);
  }
  return turn;
}
