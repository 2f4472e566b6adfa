import type { JsonObject } from "../../base/json.js";
import { byIndex, type CallResult, type Editor, interleave, latest, without, withTools } from "../editor.js";
import { isBlank, list, nonEmpty, object, objects, string } from "../fields.js";
import { sse } from "../write.js";
import { withWholeCalls } from "./partial-args.js";
import { either, functionCall, functionResponse, isNamelessCall, readTurn, snakeCase } from "./parts.js";
import { asksForAlternatives } from "./request.js";

const toolConfig = either("toolConfig");
const functionCallingConfig = either("functionCallingConfig");
const allowedFunctionNames = either("allowedFunctionNames");

const partsOf = (candidate: JsonObject | undefined): JsonObject[] => objects(object(candidate?.content).parts);

/** One part for each text, however the stream or a cassette has cut it. */
function joinTexts(pieces: JsonObject[]): JsonObject[] {
  const parts: JsonObject[] = [];
  for (const piece of pieces) {
    const last = parts.at(-1) ?? {};
    const alike = "text" in last && "text" in piece && Boolean(last.thought) === Boolean(piece.thought);
    if (alike && !(last.thoughtSignature && piece.thoughtSignature))
      Object.assign(last, piece, { text: string(last.text) + string(piece.text) });
    else if (piece.text !== "" || piece.thoughtSignature) parts.push(piece);
  }
  return parts;
}

function resultPart({ call: { id, name }, text, failed }: CallResult): JsonObject {
  return { functionResponse: { ...(id && { id }), name, response: failed ? { error: text } : { output: text } } };
}

function offered(group: JsonObject, isGone: (name: string) => boolean): JsonObject {
  const kept = Object.entries(group).flatMap(([key, value]) => {
    if (snakeCase(key) !== "function_declarations") return isGone(snakeCase(key)) ? [] : [[key, value]];
    const functions = objects(value).filter(({ name }) => !isGone(string(name)));
    return functions.length > 0 ? [[key, functions]] : [];
  });
  return Object.fromEntries(kept);
}

export const geminiEditor: Editor = {
  history: "contents",
  isModels: ({ role }) => role === "model",

  gather: (events) => ({
    ...latest(events),
    candidates: byIndex(events.map(({ candidates }) => candidates)).map((pieces) => ({
      ...latest(pieces),
      content: { role: "model", parts: joinTexts(withWholeCalls(pieces.flatMap(partsOf))) },
    })),
  }),

  stream: (reply) => sse(reply),

  calls({ candidates }) {
    const choices = objects(candidates).map((candidate) => partsOf(candidate).filter(functionCall));
    const inPieces = ({ willContinue, partialArgs }: JsonObject): unknown => willContinue || !isBlank(partialArgs);
    if (choices.flat().some((part) => isNamelessCall(part) || inPieces(object(functionCall(part))))) return undefined;
    return choices.flatMap((parts, choice) =>
      parts.flatMap((native) =>
        readTurn([native]).toolCalls.map((call) => ({ call, native, inFirstChoice: choice === 0 })),
      ),
    );
  },

  withoutCalls: (reply, natives) => ({
    ...reply,
    candidates: objects(reply.candidates).map((candidate) => {
      const parts = partsOf(candidate).filter((part) => !natives.has(part));
      return { ...candidate, content: { role: "model", parts: parts.length > 0 ? parts : [{ text: "" }] } };
    }),
  }),

  turn({ candidates }, request) {
    const followed = objects(candidates).slice(0, asksForAlternatives(request) ? 1 : undefined);
    return [{ role: "model", parts: followed.flatMap(partsOf) }];
  },

  withResults(following, results) {
    const [first = {}, ...rest] = following;
    const [parts, isResult] = [objects(first.parts), (part: JsonObject): boolean => Boolean(functionResponse(part))];
    if (!parts.some(isResult)) return [{ role: "user", parts: results.map(resultPart) }, ...following];
    return [{ ...first, parts: interleave(parts, isResult, results, resultPart) }, ...rest];
  },

  withInstructions: (request, text) => ({
    ...without(request, "systemInstruction", "system_instruction"),
    ...(text && { systemInstruction: { parts: [{ text }] } }),
  }),

  withoutTool(request, isGone) {
    const groups = objects(request.tools).map((group) => offered(group, isGone));
    return withTools(
      request,
      groups.filter((group) => Object.keys(group).length > 0),
    );
  },

  forced(request) {
    const config = object(functionCallingConfig(object(toolConfig(request))));
    const names = list(allowedFunctionNames(config));
    return /^any$/i.test(string(config.mode))
      ? { name: names.length === 1 ? nonEmpty(names[0]) : undefined }
      : undefined;
  },

  unforced: (request) => without(request, "toolConfig", "tool_config"),
};
