/** Attributes, from OTLP's typed values to plain ones. */
import { asText, isObject, type Json, type JsonObject } from "../../base/json.js";
import type { ModelReply } from "../../wire/index.js";
import { type Field, list, object, objects, string } from "../../wire/index.js";
import { numberOf, readMessages, structured } from "../messages.js";
import type { Attributes, SpanFields } from "./span.js";

export function attributesOf(pairs: Field, base?: Attributes): Attributes {
  const attributes: Attributes = Object.create(base ?? null);
  for (const { key, value } of objects(pairs)) if (typeof key === "string") attributes[key] = plainValue(value);
  return attributes;
}

/** Bytes are no text, and are left out. */
export function plainValue(typed: Field): Json | undefined {
  const { stringValue, intValue, doubleValue, boolValue, arrayValue, kvlistValue } = object(typed);
  if (stringValue != null) return stringValue;
  // An id may be too long for a number.
  if (intValue != null) return Number.isSafeInteger(numberOf(intValue)) ? numberOf(intValue) : asText(intValue);
  if (doubleValue != null) return numberOf(doubleValue);
  if (arrayValue) return list(object(arrayValue).values).map((item) => plainValue(item) ?? null);
  if (kvlistValue) return { ...attributesOf(object(kvlistValue).values) } as JsonObject;
  return boolValue ?? undefined;
}

export function firstOf(attributes: Attributes, keys: readonly string[]): Field {
  for (const key of keys) if (attributes[key] != null && attributes[key] !== "") return attributes[key];
  return undefined;
}

/** What lies under a dotted prefix, with the prefix taken off. */
export function under(attributes: Attributes, prefix: string): JsonObject | undefined {
  let found: JsonObject | undefined;
  for (const key of Object.keys(attributes)) {
    if (!key.startsWith(prefix)) continue;
    found ??= Object.create(null) as JsonObject;
    found[key.slice(prefix.length)] = attributes[key] ?? null;
  }
  return found;
}

/** A list that was flattened to `prefix.0.field`, `prefix.1.field`. Each item's own fields stay flat. */
export function flattened(attributes: Attributes, prefix: string): JsonObject[] {
  const items: Record<string, JsonObject> = Object.create(null);
  for (const key of Object.keys(attributes)) {
    const dot = key.startsWith(prefix) ? key.indexOf(".", prefix.length) : -1;
    const index = dot < 0 ? "" : key.slice(prefix.length, dot);
    if (!/^\d+$/.test(index)) continue;
    items[index] ??= Object.create(null) as JsonObject;
    items[index][key.slice(dot + 1)] = attributes[key] ?? null;
  }
  return Object.values(items);
}

export function nonEmptyObject(value: Field): JsonObject | undefined {
  return isObject(value) && Object.keys(value).length > 0 ? { ...value } : undefined;
}

export function messagesIn(written: Field): SpanFields["messages"] {
  const messages = readMessages(written);
  return messages.length > 0 ? messages : undefined;
}

/** Some libraries make a message of each item of a reply. Several `choices` are other replies, of which the first counts. */
export function replyIn(written: Field, choices?: Field): SpanFields["reply"] {
  const messages = objects(structured(written)).slice(0, numberOf(choices) > 1 ? 1 : undefined);
  const said = readMessages(messages).find((message) => message.role === "assistant");
  let reasoning = "";
  for (const { parts, content } of messages)
    for (const part of objects(parts ?? content))
      if (part.type === "reasoning") reasoning += string(part.content ?? part.text);
  return said && { text: said.text, toolCalls: said.toolCalls ?? [], reasoning: reasoning || undefined };
}

const FINISHES: [RegExp, ModelReply["finish"]][] = [
  [/tool|function/i, "tool-calls"],
  [/length|max_/i, "length"],
  [/filter|safety/i, "filtered"],
  [/refusal/i, "refusal"],
  [/stop|end_turn/i, "stop"],
];

export function finishOf(reasons: Field): ModelReply["finish"] {
  const [reason] = list(reasons);
  return typeof reason === "string" ? FINISHES.find(([pattern]) => pattern.test(reason))?.[1] : undefined;
}
