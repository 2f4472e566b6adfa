/** A person's verdict on what one judge was asked about one attempt. */
import { isNumber, stringifyJson } from "../base/json.js";
import { clip } from "../base/text.js";
import { asFlag, fold } from "../suite/spelling.js";

export interface Label {
  /** The attempt's. */
  id: string;
  /** These three are for readers: `id` alone finds the attempt. */
  run?: string;
  case?: string;
  repeat?: number;
  judge: string;
  labeler: string;
  passed: boolean;
  /** From 1 to 4. */
  score?: number;
  tags: string[];
  note?: string;
}

/** The message says what is wrong with a label. */
export class BadLabel extends Error {}

const FIELDS = ["id", "run", "case", "repeat", "judge", "labeler", "passed", "score", "tags", "note"] as const;
const BY_NAME = new Map<string, keyof Label>([
  ...FIELDS.map((field) => [field, field] as const),
  ["labeller", "labeler"],
  ["notes", "note"],
  ["tag", "tags"],
]);

/** The field that a key or a column names, in any letter case. */
export function labelField(name: string): keyof Label | undefined {
  return BY_NAME.get(name) ?? BY_NAME.get(fold(name));
}

/** People type names, so "Anna" and "anna." are one. */
export function nameKey(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/\.$/, "");
}

/** A file holds one label for each of these. */
export function labelKey({ id, judge, labeler }: Label): string {
  return stringifyJson([id, nameKey(judge), nameKey(labeler)]);
}

function asWords(value: unknown): string | undefined {
  return typeof value === "string" || isNumber(value) ? String(value).trim() : undefined;
}

function asVerdict(value: unknown): boolean | undefined {
  const word = asWords(value) ?? "";
  return /^pass(ed)?$/i.test(word) || (/^fail(ed)?$/i.test(word) ? false : asFlag(value));
}

function asWhole(value: unknown, most = Number.POSITIVE_INFINITY): number | undefined {
  const number = Number(asWords(value)?.replace(/,0+$/, ""));
  return Number.isInteger(number) && number >= 1 && number <= most ? number : undefined;
}

function asTags(value: unknown): string[] | undefined {
  const items = typeof value === "string" ? value.replace(/[[\]"'“”]/g, "").split(/[,;\n]/) : value;
  const tags = Array.isArray(items) ? items.map(asWords) : [undefined];
  return tags.every((tag) => tag !== undefined) ? [...new Set(tags.filter(Boolean))] : undefined;
}

/** Reads a line's object, a table's row or a form. The last two give every value as text. Throws `BadLabel`. */
export function parseLabel(entries: Iterable<[string, unknown]>): Label {
  const given = new Map<keyof Label, unknown>();
  for (const [name, value] of entries) {
    const field = labelField(name);
    if (!field || value === undefined || value === null || asWords(value) === "") continue;
    if (given.has(field)) throw new BadLabel(`\`${field}\` is given twice.`);
    given.set(field, value);
  }
  type Reader<Value> = (value: unknown) => Value | undefined;
  const need = <Value>(field: keyof Label, read: Reader<Value>, kind: string): Value => {
    const value = read(given.get(field));
    if (value !== undefined) return value;
    const found = given.has(field) ? clip(stringifyJson(given.get(field)), 60) : "missing";
    throw new BadLabel(`\`${field}\` must be ${kind}, but is ${found}.`);
  };
  const may = <Value>(field: keyof Label, read: Reader<Value>, kind: string): Value | undefined =>
    given.has(field) ? need(field, read, kind) : undefined;
  return {
    id: need("id", asWords, "the attempt's id"),
    run: may("run", asWords, "a run's id"),
    case: may("case", asWords, "a case's name"),
    repeat: may("repeat", asWhole, "a whole number from 1"),
    judge: need("judge", asWords, "a judge's name"),
    labeler: need("labeler", asWords, "the name of who gave the label"),
    passed: need("passed", asVerdict, "true or false"),
    score: may("score", (value) => asWhole(value, 4), "1, 2, 3 or 4"),
    tags: may("tags", asTags, "a list of tags") ?? [],
    note: may("note", asWords, "text"),
  };
}
