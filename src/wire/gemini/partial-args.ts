/** Vertex AI can stream a call's arguments over many parts, each value under its JSON path. */
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { type Field, object, objects, string } from "../fields.js";

/** `.name`, `[0]` or `['a name']`. An empty `[]` closes a list. */
const SEGMENT = /\.([^.[]+)|\[(\d*)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/g;

/** The parts with each such call in one. A piece that continues no call stays as it is. */
export function withWholeCalls(parts: JsonObject[]): JsonObject[] {
  const whole: JsonObject[] = [];
  let open: { part: JsonObject; args: JsonObject } | undefined;
  for (const part of parts) {
    const { partialArgs, willContinue, ...call } = object(part.functionCall);
    if (call.name && (partialArgs || willContinue)) {
      const args = { ...object(call.args) };
      open = { part: { ...part, functionCall: { ...call, args } }, args };
      whole.push(open.part);
    } else if (call.name || !part.functionCall || !open) {
      whole.push(part);
      continue;
    }
    if (part.thoughtSignature) open.part.thoughtSignature ??= part.thoughtSignature;
    for (const piece of objects(partialArgs)) addPiece(open.args, piece);
  }
  return whole;
}

function addPiece(args: JsonObject, piece: JsonObject): void {
  const path = string(piece.jsonPath);
  const keys = [...path.matchAll(SEGMENT)].flatMap(([, name, index, single, double]): (string | number)[] => {
    if (index === undefined) return [name ?? (single ?? double ?? "").replace(/\\(.)/g, "$1")];
    return index === "" ? [] : [Number(index)];
  });
  let holder: Json = args;
  for (const [at, key] of keys.entries()) {
    if (typeof key === "number" ? !Array.isArray(holder) || key > holder.length : !isObject(holder)) return;
    const known: Field = Object.hasOwn(holder as object, key) ? (holder as JsonObject)[key] : undefined;
    const next = keys[at + 1];
    const value: Json = next === undefined ? leaf(known, piece, path) : (known ?? (typeof next === "number" ? [] : {}));
    // An assignment to `__proto__` would set no field.
    Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
    holder = value;
  }
}

/** Text comes in pieces. A path without any value stands for an empty list or object. */
function leaf(known: Field, piece: JsonObject, path: string): Json {
  if (typeof piece.stringValue === "string") return string(known) + piece.stringValue;
  if ("nullValue" in piece) return null;
  const empty = piece.willContinue ? "" : path.endsWith("[]") ? [] : {};
  return piece.numberValue ?? piece.boolValue ?? known ?? empty;
}
