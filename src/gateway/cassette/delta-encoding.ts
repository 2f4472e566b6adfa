/**
 * A request repeats its conversation so far. Each field is stored as its changes from an earlier call's, so that a
 * cassette grows with the conversation and not with its square, wherever in the request something else changes.
 */
import { groupBy } from "../../base/group-by.js";
import { isObject, type Json, type JsonObject, mapValues, stringifyJson } from "../../base/json.js";
import type { RecordedCall } from "./recorded-call.js";

/** Items of the earlier list, or characters of the earlier text. */
type Copy = [start: number, count: number];

/** `true`: as before. An item's change is from the earlier item at its own place. */
type FieldDelta =
  | true
  | { new: Json }
  | { text: (Copy | string)[] }
  | { items: (Copy | FieldDelta)[] }
  | { fields: { [key: string]: FieldDelta } };

const SAME = "$sameAsCall";
const MIN_SHARED = 80;
/** Shorter text stays whole, for people to read. */
const MIN_SPLIT_TEXT = 1000;
const LOOK_BACK = 20;
/** Once a change is this part of the whole, older calls are not tried. */
const SMALL_ENOUGH = 0.2;
const WORD = /[^\s,]+[\s,]*|[\s,]+/g;

export function encodeDeltas(calls: RecordedCall[]): RecordedCall[] {
  return calls.map((call, index) => ({
    ...call,
    request: mapValues(call.request, (value, key) => {
      const whole = stringifyJson(value)?.length ?? 0;
      let best = { stored: value, size: whole - MIN_SHARED };
      for (let earlier = index; earlier > Math.max(0, index - LOOK_BACK); earlier--) {
        if (best.size <= whole * SMALL_ENOUGH) break;
        const changes = changeOf(value, calls[earlier - 1]?.request[key]);
        const size = changes === true ? 0 : stringifyJson(changes).length;
        if (size < best.size)
          best = { stored: { [SAME]: earlier, ...(changes !== true && { changes }) } as Json, size };
      }
      return best.stored;
    }),
  }));
}

/** `undefined` when a stored change does not fit the call that it names. */
export function decodeDeltas(calls: RecordedCall[]): RecordedCall[] | undefined {
  const whole: RecordedCall[] = [];
  const restore = (value: Json, key: string): Json => {
    const mark = Array.isArray(value) ? value[0] : value;
    if (!isObject(mark) || typeof mark[SAME] !== "number") return value;
    const earlier = whole[mark[SAME] - 1]?.request[key];
    // Version 1 shares only the start of a list.
    if (Array.isArray(value)) return [...(earlier as Json[]).slice(0, Number(mark.items)), ...value.slice(1)];
    return applied((mark.changes ?? true) as FieldDelta, earlier);
  };
  try {
    for (const call of calls) whole.push({ ...call, request: mapValues(call.request, restore) });
    return whole;
  } catch (thrown) {
    if (thrown instanceof TypeError) return undefined;
    throw thrown;
  }
}

function changeOf(value: Json, earlier: Json | undefined): FieldDelta {
  const json = stringifyJson(value) ?? "";
  if (json.length < MIN_SHARED || earlier === undefined) return { new: value };
  if (json === stringifyJson(earlier)) return true;
  const change = partlySame(value, earlier);
  return change && stringifyJson(change).length < json.length - MIN_SHARED ? change : { new: value };
}

function partlySame(value: Json, earlier: Json): FieldDelta | undefined {
  if (Array.isArray(value) && Array.isArray(earlier)) {
    const [items, earlierItems] = [value, earlier].map((list) => list.map((item) => stringifyJson(item)));
    const parts = copiesOf(items ?? [], earlierItems ?? []);
    return {
      items: parts.map((part) => (typeof part === "number" ? changeOf(value[part] ?? null, earlier[part]) : part)),
    };
  }
  if (isObject(value) && isObject(earlier)) {
    const set = Object.entries(value).filter(([, item]) => item !== undefined);
    return { fields: Object.fromEntries(set.map(([key, item]) => [key, changeOf(item, earlier[key])])) };
  }
  if (typeof value === "string" && typeof earlier === "string" && areAlike(value, earlier))
    return { text: textChange(value, earlier) };
  return undefined;
}

/** A few samples spare splitting two long texts that have nothing in common. */
function areAlike(text: string, earlier: string): boolean {
  const sampleAt = (share: number): string => earlier.slice(earlier.length * share).slice(0, 40);
  return (
    Math.min(text.length, earlier.length) >= MIN_SPLIT_TEXT &&
    [0.2, 0.5, 0.8].some((share) => text.includes(sampleAt(share)))
  );
}

function textChange(text: string, earlier: string): (Copy | string)[] {
  const [words, earlierWords] = [text.match(WORD) ?? [], earlier.match(WORD) ?? []];
  const offsets = [0];
  for (const word of earlierWords) offsets.push((offsets.at(-1) ?? 0) + word.length);
  const parts: (Copy | string)[] = [];
  for (const part of copiesOf(words, earlierWords)) {
    if (typeof part !== "number") {
      const [start = 0, end = 0] = [offsets[part[0]], offsets[part[0] + part[1]]];
      parts.push([start, end - start]);
    } else parts.push((typeof parts.at(-1) === "string" ? (parts.pop() as string) : "") + words[part]);
  }
  return parts;
}

/** The pieces as long runs of earlier ones, and the indexes of those that are in no such run. */
function copiesOf(pieces: string[], earlier: string[]): (Copy | number)[] {
  const places = groupBy([...earlier.keys()], (index) => earlier[index] as string);
  const parts: (Copy | number)[] = [];
  let copied = 0;
  for (let at = 0; at < pieces.length; ) {
    // A piece may stand in many places. The next few after the last run are the likely ones.
    const all = places.get(pieces[at] as string) ?? [];
    const next = firstFrom(all, copied);
    let best = { start: 0, count: 0, size: 0 };
    for (const start of [...all.slice(next, next + 8), ...all.slice(0, Math.min(1, next))]) {
      let [count, size] = [0, 0];
      for (; start + count < earlier.length && pieces[at + count] === earlier[start + count]; count++)
        size += earlier[start + count]?.length ?? 0;
      if (size > best.size) best = { start, count, size };
    }
    if (best.size < MIN_SHARED) parts.push(at++);
    else {
      parts.push([best.start, best.count]);
      [at, copied] = [at + best.count, best.start + best.count];
    }
  }
  return parts;
}

/** The place of the first number in a rising list that is at least `least`. */
function firstFrom(rising: number[], least: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rising[middle] as number) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

function applied(change: FieldDelta, earlier: Json | undefined): Json {
  if (change !== true && "new" in change) return change.new;
  if (earlier === undefined) throw new TypeError("A change has nothing to apply to");
  if (change === true) return earlier;
  if ("fields" in change) return mapValues(change.fields, (inner, key) => applied(inner, (earlier as JsonObject)[key]));
  if ("text" in change) {
    const copy = ([start, count]: Copy): string => (earlier as string).slice(start, start + count);
    return change.text.map((part) => (typeof part === "string" ? part : copy(part))).join("");
  }
  const list = earlier as Json[];
  let items: Json[] = [];
  for (const part of change.items) {
    if (Array.isArray(part)) items = items.concat(list.slice(part[0], part[0] + part[1]));
    else items.push(applied(part, list[items.length]));
  }
  return items;
}
