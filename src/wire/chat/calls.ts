/** The tool calls of a Chat Completions message, in all the forms that vendors send. */
import { isObject, type JsonObject, parseJson } from "../../base/json.js";
import {
  defined,
  type Field,
  isBlank,
  jsonText,
  list,
  nonEmpty,
  object,
  objects,
  readArgs,
  string,
} from "../fields.js";
import type { ToolCall } from "../types.js";

/** Proxies fill the variant that a call does not use with empty values, and some vendors leave out the wrapper. */
function calledBy(entry: JsonObject): { name: string; args: Field; custom: boolean } {
  const custom = object(entry.custom).name
    ? !object(entry.function).name
    : isBlank(entry.function) && !isBlank(entry.custom);
  const called = custom ? object(entry.custom) : isBlank(entry.function) ? entry : object(entry.function);
  return { name: string(called.name), args: called.arguments || called.input || called.parameters, custom };
}

export const isCall = (entry: JsonObject): boolean => calledBy(entry).name !== "";

/** A message's calls, with the older `function_call` in the newer form. Some proxies repeat a call there. */
export function callEntries(message: JsonObject): JsonObject[] {
  const entries = objects(message.tool_calls).filter(isCall);
  const { name } = object(message.function_call);
  const isOwnCall = nonEmpty(name) && !entries.some((entry) => calledBy(entry).name === name);
  return isOwnCall ? [...entries, { function: object(message.function_call) }] : entries;
}

export function readCall(entry: JsonObject): ToolCall {
  const { name, args, custom } = calledBy(entry);
  const id = nonEmpty(entry.id);
  return defined(
    custom ? { id, name, args: string(args), type: "custom_tool_call" } : { id, name, args: readArgs(args) },
  );
}

/** Whether a message or a delta holds a call in a shape that `callEntries` does not read. */
export function hasMisshapenCall({ tool_calls, function_call }: JsonObject): boolean {
  const wrappers = objects(tool_calls).flatMap((entry) => [entry.function, entry.custom]);
  const isMisshapen = (part: Field): boolean => !isObject(part) && !isBlank(part);
  const isAmbiguous = (entry: JsonObject): boolean => {
    const [one, other] = [object(entry.function).name, object(entry.custom).name];
    return Boolean(one && other && one !== other);
  };
  const isOtherKind = (entry: JsonObject): boolean => !isCall(entry) && isForeign(entry);
  return (
    [...list(tool_calls), ...wrappers, function_call].some(isMisshapen) ||
    objects(tool_calls).some((entry) => isAmbiguous(entry) || isOtherKind(entry))
  );
}

function isForeign({ type, ...fields }: JsonObject): boolean {
  return type !== "function" && type !== "custom" && !isBlank(fields[string(type)]);
}

export function hasNamelessCall({ tool_calls, function_call }: JsonObject): boolean {
  const entries = [...objects(tool_calls), { function: object(function_call) }];
  return entries.map(calledBy).some(({ name, args }) => name === "" && !isBlank(readArgs(args)));
}

interface PartialCall {
  id: string;
  namePieces: string[];
  args: string;
  custom: boolean;
  /** The call came as `function_call`. */
  legacy: boolean;
  /** Where Google keeps the call's signature. */
  extra?: Field;
}

const LEGACY = "function_call";

/** Joins the deltas of one choice's calls. */
export class StreamedCalls {
  readonly #calls: PartialCall[] = [];
  readonly #open = new Map<Field, PartialCall>();
  /** Of the last whole message. Some vendors stream those, beside the deltas or in their place. */
  #whole: JsonObject = {};

  /** The names that came in several deltas. */
  get splitNames(): string[][] {
    return this.#calls.map(({ namePieces }) => namePieces).filter((pieces) => pieces.length > 1);
  }

  add(delta: JsonObject, message: JsonObject): void {
    for (const entry of objects(delta.tool_calls)) this.#addDelta(entry, entry.index ?? nonEmpty(entry.id));
    if (!isBlank(delta.function_call)) this.#addDelta({ function: object(delta.function_call) }, LEGACY);
    const { tool_calls = null, function_call = null } = message;
    if (isBlank([tool_calls, function_call])) return;
    const later = objects(tool_calls);
    const earlier = objects(this.#whole.tool_calls).filter((entry) => !later.some((one) => isSameCall(one, entry)));
    this.#whole = {
      tool_calls: [...earlier, ...later],
      function_call: isBlank(function_call) ? (this.#whole.function_call ?? null) : function_call,
    };
  }

  /** The calls so far, as a whole message holds them. */
  message(): JsonObject {
    const legacy = this.#calls.findLast((call) => call.legacy);
    const streamed = this.#calls.filter((call) => call !== legacy).map(entryOf);
    const whole = objects(this.#whole.tool_calls);
    const entries = [...streamed, ...whole.filter((entry) => !streamed.some((one) => isSameCall(one, entry)))];
    const function_call = legacy ? entryOf(legacy).function : this.#whole.function_call;
    return { ...(entries.length > 0 && { tool_calls: entries }), ...(function_call && { function_call }) };
  }

  #addDelta(entry: JsonObject, key: Field): void {
    const { name, args: given, custom } = calledBy(entry);
    const [id, args] = [string(entry.id), jsonText(given ?? "")];
    let call = key === undefined ? this.#calls.at(-1) : this.#open.get(key);
    // A whole call may be sent once more at the end.
    if (call && id !== "" && id === call.id && args === call.args && parseJson(args) !== undefined) return;
    if (!call || startsAnother(call, id, name, args)) {
      call = { id: "", namePieces: [], args: "", custom: false, legacy: key === LEGACY };
      this.#calls.push(call);
      this.#open.set(key, call);
    }
    if (call.namePieces.length === 0) Object.assign(call, { id: id || call.id, custom });
    if (name !== "" && name !== call.namePieces.join("")) call.namePieces.push(name);
    call.id ||= id;
    call.args += args;
    call.extra ??= entry.extra_content;
  }
}

function entryOf({ id, namePieces, args, custom, extra }: PartialCall): JsonObject {
  const [type, name] = [custom ? "custom" : "function", namePieces.join("")];
  const called: JsonObject = custom ? { name, input: args } : { name, arguments: args };
  return { id, type, [type]: called, ...(extra !== undefined && { extra_content: extra }) };
}

function isSameCall(one: JsonObject, other: JsonObject): boolean {
  return calledBy(one).name === calledBy(other).name && (!one.id || !other.id || one.id === other.id);
}

/** Some vendors give parallel calls one index or none, and others repeat the id and the name in every delta. */
function startsAnother(call: PartialCall, id: string, name: string, args: string): boolean {
  const known = call.namePieces.join("");
  if (name === "" || known === "") return false;
  if (id !== "" && id !== call.id) return true;
  if (name !== known) return call.args !== "";
  return args.startsWith("{") && call.args.endsWith("}") && parseJson(call.args) !== undefined;
}
