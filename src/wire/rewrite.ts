/**
 * Changes the texts of a request where they stand, in any dialect, so that its parts and cache marks stay. A place is
 * found by its text, and kept only if the dialect then reads the request as intended.
 */
import { canonicalJson, isObject, type Json, type JsonObject, parseJson } from "../base/json.js";
import { patched, patchedPieces, type TextPatch } from "../base/patches.js";
import { DIALECTS, type DialectName } from "./dialects.js";
import { without } from "./editor.js";
import { contentText, jsonText, object } from "./fields.js";
import type { ToolSpec } from "./types.js";

type Path = (string | number)[];

/** A request in its dialect's own form. */
export interface NativeRequest {
  dialect: DialectName;
  path: string;
  body: JsonObject;
}

const MAX_DEPTH = 12;
/** These name a tool without declaring it. */
const CHOICE = /choice$|^function_call$/i;

/** `undefined` when the message at that index cannot be found in the body. */
export function withPatchedMessage(
  request: NativeRequest,
  index: number,
  patches: TextPatch[],
): JsonObject | undefined {
  const { dialect, path, body } = request;
  const textsOf = (some: JsonObject): string[] =>
    DIALECTS[dialect].readRequest(some, path).messages.map(({ text }) => text);
  const texts = textsOf(body);
  const old = texts[index] ?? "";
  // A part that is dropped takes its separator with it.
  const compact = (some: string[]): string => JSON.stringify(some.map((text) => text.replace(/\s+/g, "")));
  const wanted = compact(texts.with(index, patched(old, patches)));
  for (const [place, value] of placesIn(body)) {
    const changed = patchedValue(value, old, patches);
    const candidate = changed === undefined ? undefined : withValue(body, place, changed);
    if (candidate && compact(textsOf(candidate)) === wanted) return candidate;
  }
  return undefined;
}

/** A message's text is a string, a list of parts, or a tool's result as JSON. */
function patchedValue(value: Json, old: string, patches: TextPatch[]): Json | undefined {
  // A harness may have added notes to a tool's result.
  if (typeof value === "string") return old !== "" && value.startsWith(old) ? patched(value, patches) : undefined;
  if (Array.isArray(value) && contentText(value) === old) {
    const parts = value.filter((part) => contentText([part]) !== "");
    const texts = patchedPieces(
      parts.map((part) => contentText([part])),
      "\n",
      patches,
    );
    return value.flatMap((part) => {
      const text = texts[parts.indexOf(part)];
      if (typeof object(part).text !== "string" || text === undefined) return [part];
      // Providers refuse a part without text.
      return text.trim() === "" ? [] : [{ ...object(part), text }];
    });
  }
  return /^[[{\d-]|^(true|false)$/.test(old) && jsonText(value) === old ? parseJson(patched(old, patches)) : undefined;
}

/** Gives a declared tool another description, or other parameters. `undefined` when its declaration cannot be found. */
export function withToolField(
  request: NativeRequest,
  name: string,
  field: "description" | "parameters",
  value: Json | undefined,
): JsonObject | undefined {
  const { dialect, path, body } = request;
  const read = (some: JsonObject): ToolSpec[typeof field] =>
    DIALECTS[dialect].readRequest(some, path).tools.find((tool) => tool.name === name)?.[field];
  const old = canonicalJson(read(body));
  for (const [place, tool] of placesIn(body)) {
    if (!isObject(tool) || tool.name !== name || place.some((key) => CHOICE.test(String(key)))) continue;
    const inner: Path | undefined =
      field === "description" ? [field] : [...placesIn(tool)].find(([, part]) => canonicalJson(part) === old)?.[0];
    const candidate = inner && withValue(body, [...place, ...inner], value);
    if (candidate && canonicalJson(read(candidate)) === canonicalJson(value)) return candidate;
  }
  return undefined;
}

/** A copy with the value at that path, or with none there. It shares all else with the original. */
export function withValue(body: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const put = (holder: Json | undefined, [key, ...rest]: Path): Json | undefined => {
    if (key === undefined) return value;
    if (Array.isArray(holder)) return holder.with(Number(key), put(holder[Number(key)], rest) ?? null);
    const inner = put(object(holder)[key], rest);
    return inner === undefined ? without(object(holder), String(key)) : { ...object(holder), [key]: inner };
  };
  return put(body, path) as JsonObject;
}

/** The innermost first. */
function* placesIn(value: Json, path: Path = []): Iterable<[Path, Json]> {
  if (typeof value === "object" && value !== null && path.length < MAX_DEPTH)
    for (const [key, item] of Object.entries(value)) yield* placesIn(item, [...path, key]);
  if (path.length > 0) yield [path, value];
}
