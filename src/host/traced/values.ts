/** A traced function's arguments and result, as a trace holds them. */
import { type Json, parseJsonOrThrow, stringifyJson } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import type { CodeOutcome, SpanStart } from "../../trace/recorder.js";

/** Frameworks pass a tool its arguments first, and then options of their own. */
export function argumentsOf(kind: SpanStart["kind"], args: unknown[]): Json {
  return toJson(args.length === 1 || (kind === "tool" && typeof args[0] === "object") ? args[0] : args);
}

export function outcomeOf(value: unknown): CodeOutcome {
  return { result: value === undefined ? undefined : toJson(value) };
}

/** Recording must never break the code that it records. */
export function toJson(value: unknown): Json {
  try {
    return parseJsonOrThrow(stringifyJson(value, (_key, item) => plain(item)) ?? "null");
  } catch (thrown) {
    return `[not JSON: ${messageOf(thrown).split("\n")[0]}]`;
  }
}

function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}
