/** Joins a stream's deltas, so that each text stands whole in one event: readable, and open to masking. */
import { isObject, type Json, type JsonObject } from "../base/json.js";
import type { DialectName } from "./types.js";

export interface StreamEvent {
  event?: string;
  /** Text that is not JSON, such as `[DONE]`, stays text. */
  data: Json;
}

const PIECES = new Set([
  "content",
  "text",
  "delta",
  "arguments",
  "input",
  "partial_json",
  "thinking",
  "reasoning",
  "reasoning_content",
  "refusal",
]);
const IDENTITIES = ["index", "output_index", "content_index", "summary_index", "thought"];
/** These change from event to event, and clients need only the last or none. */
const NOISE = new Set(["sequence_number", "obfuscation", "created", "usageMetadata"]);

function isDelta(dialect: DialectName, { type }: JsonObject): boolean {
  if (dialect === "anthropic") return type === "content_block_delta";
  return dialect !== "openai-responses" || String(type).endsWith(".delta");
}

export function coalesce(dialect: DialectName, events: StreamEvent[]): StreamEvent[] {
  const firstHolders = new Map<string, JsonObject>();
  const shapes = new Set<string>();

  /** Returns whether the value held a piece, which has moved to an earlier event. */
  function gather(value: Json | undefined, slot: string): boolean {
    if (Array.isArray(value)) return value.map((item) => gather(item, slot)).includes(true);
    if (!isObject(value)) return false;
    const here = slot + IDENTITIES.map((key) => value[key] ?? "").join(":");
    // Some vendors give parallel calls no index, or all the same. A call's name comes only with its start.
    if (slot.endsWith("/function") && value.name) firstHolders.delete(`${here}/arguments`);
    return Object.entries(value)
      .map(([key, item]) => {
        if (key === "functionCall") return false;
        if (typeof item !== "string" || !PIECES.has(key)) return gather(item, `${here}/${key}`);
        const first = firstHolders.get(`${here}/${key}`);
        if (!first) firstHolders.set(`${here}/${key}`, value);
        else [first[key], value[key]] = [first[key] + item, ""];
        return first !== undefined;
      })
      .includes(true);
  }

  return events.filter(({ data }, index) => {
    if (!isObject(data) || !isDelta(dialect, data)) return true;
    const moved = gather(data, String(data.type ?? ""));
    if (!moved) return true;
    const shape = JSON.stringify(data, (key, item) => (NOISE.has(key) ? undefined : item));
    const repeated = shapes.has(shape) && index < events.length - 1;
    shapes.add(shape);
    return !repeated;
  });
}
