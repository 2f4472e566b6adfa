/** What differs between a recording and its replay without the agent having changed. */
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Pattern } from "../../suite/manifest.js";

/** By name: a folder or an id that belongs to this machine or this attempt. */
export type Locals = Record<string, string>;

/** Only the providers' bookkeeping reads these. */
const UNREAD_FIELDS = new Set(["metadata", "user", "safety_identifier", "prompt_cache_key", "stream_options"]);

/** What the Claude Agent SDK writes into its prompts of the machine, the session and its own version. */
const HARNESS_NOISE = [
  /^[ -]*(OS Version|Platform|Shell): .*$/gm,
  /^x-anthropic-billing-header: .*$/gm,
  /\b(agentId|duration_ms)\b\W{1,3}\w+/g,
];

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
const TIME =
  "(?:(?:T|,? (?:at )?)\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?:\\s?[AP]M)?(?:Z|[+-]\\d\\d:?\\d\\d| GMT[+-]?\\d*| UTC)?)?";

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** The longest first, since a project often lies in the home folder. */
export function withoutLocals(locals: Locals): (text: string) => string {
  const longestFirst = Object.entries(locals)
    .filter(([, local]) => local.length > 3)
    .sort(([, a], [, b]) => b.length - a.length);
  return (text) =>
    longestFirst.reduce(
      (changed, [name, local]) =>
        changed.replaceAll(local, (found, at: number) =>
          /\w/.test(changed[at + found.length] ?? "") ? found : `{{stillpass:${name}}}`,
        ),
      text,
    );
}

export function withLocals(locals: Locals): (text: string) => string {
  return (text) => text.replace(/\{\{stillpass:([\w-]+)\}\}/g, (mark, name: string) => locals[name] ?? mark);
}

/** The local and the UTC date. */
export function daysOf(now: Date): string[] {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return [...new Set([local, now].map((date) => date.toISOString().slice(0, 10)))];
}

/** Blanks the given days with any time of day, harnesses' noise and the user's own patterns. Other dates still count. */
export function blanker(days: string[], ignore: Pattern[]): (text: string) => string {
  const own = ignore.map(({ $regex, flags }) => new RegExp($regex, `${flags.replace(/[gy]/g, "")}g`));
  const patterns = [
    new RegExp(`${WEEKDAY}(?<!\\d)(?:${days.flatMap(spellingsOfDay).join("|")})${TIME}`, "g"),
    ...HARNESS_NOISE,
    ...own,
  ];
  return (text) => patterns.reduce((blanked, pattern) => blanked.replace(pattern, "…"), text);
}

function spellingsOfDay(day: string): string[] {
  const [year, month = 1, date] = day.split("-").map(Number);
  const name = MONTHS[month - 1] ?? "";
  const [monthName, dayOfMonth] = [`${name.slice(0, 3)}(?:${name.slice(3)})?`, `0?${date}(?:st|nd|rd|th)?`];
  return [
    day,
    `${monthName} ${dayOfMonth},? ${year}`,
    `${dayOfMonth} ${monthName},? ${year}`,
    `0?${month}/0?${date}/${year}`,
    `0?${date}[./]0?${month}[./]${year}`,
  ];
}

/** The request without what no model reads. Gemini's clients make up the ids of calls. */
export function readByModel(request: JsonObject): JsonObject {
  const read = Object.fromEntries(Object.entries(request).filter(([key]) => !UNREAD_FIELDS.has(key)));
  return read.contents ? { ...read, contents: withoutCallIds(read.contents) } : read;
}

function withoutCallIds(value: Json, holder = ""): Json {
  if (Array.isArray(value)) return value.map((item) => withoutCallIds(item));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key]) => key !== "id" || !/^function(Call|Response)$/.test(holder));
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutCallIds(item, key)]));
}
