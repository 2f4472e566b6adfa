/** What a kept case must not hold: the values that the user names, and secrets. */
import { usageError } from "../../base/errors.js";
import { canonicalJson, isObject, type Json, mapValues } from "../../base/json.js";
import { MASKED, type Masker } from "../../base/mask.js";
import { KEY } from "../../base/secrets/keys.js";
import { clip } from "../../base/text.js";
import { listKnown } from "../../suite/spelling.js";
import { MIN_VALUE_LENGTH, mapLeaves, Redactor } from "./redactor.js";

const URL_PASSWORD = /(?<=:\/\/[^\s/:@"]{0,200}:)[^\s/@"]{1,200}(?=@)/g;
const SECRET_FIELD =
  /(passw(or)?d|secret|(api|secret|private|access)[-_]?key|(access|refresh|auth|session|id)[-_]?token|authorization|cookie|\/token)$/i;
const MIN_SECRET_LENGTH = 6;

export interface NamedValue {
  /** Where the user gave it, such as "values.txt:3". */
  of: string;
  value: string;
}

export interface RedactionRequest {
  /** JSON pointers into the input. */
  pointers: string[];
  values: NamedValue[];
}

export interface Redacted {
  mark: string;
  /** A pointer, or the value's place in its list. Never the value. */
  of: string;
  places: number;
}

export class Redaction {
  readonly input: Json;
  /** Pointers whose value is too short to be sought elsewhere. */
  readonly short: string[] = [];
  readonly #redactor = new Redactor();
  readonly #masker: Masker;
  readonly #named: Omit<Redacted, "places">[] = [];
  /** The mark of each value, by its JSON. */
  readonly #marks = new Map<string, string>();
  readonly #atPointers = new Map<string, number>();

  /** `content` is all of the job, in which fields that are named like secrets are sought. */
  constructor(input: Json, content: unknown, { pointers, values }: RedactionRequest, masker: Masker) {
    this.#masker = masker;
    const places = pointers.map((pointer) => ({ pointer, path: pathOf(pointer, input) }));
    let marked = input;
    for (const { pointer, path } of places) {
      const value = path.reduce<Json>((holder, key) => (holder as Record<string, Json>)[key] as Json, input);
      const mark = this.#markOf(value, pointer);
      const leaves: string[] = [];
      mapLeaves(value, (leaf) => leaves.push(String(leaf)));
      const sought = leaves.filter((leaf) => leaf.trim().length >= MIN_VALUE_LENGTH);
      for (const leaf of sought) this.#redactor.addValue(leaf, mark);
      if (sought.length < leaves.length) this.short.push(pointer);
      marked = replacedAt(marked, path, mark);
      this.#atPointers.set(mark, (this.#atPointers.get(mark) ?? 0) + 1);
    }
    for (const { of, value } of values) this.#redactor.addValue(value, this.#markOf(value, of));

    for (const shape of [KEY, URL_PASSWORD]) this.#redactor.addPattern(new RegExp(shape), MASKED);
    const secrets = new Set(masker.rules.literals);
    mapLeaves(content, (leaf, path) => SECRET_FIELD.test(path) && secrets.add(String(leaf)));
    for (const secret of secrets) if (secret.length >= MIN_SECRET_LENGTH) this.#redactor.addValue(secret, MASKED);
    this.input = this.of(marked);
  }

  readonly of = <T>(value: T): T => this.#masker.value(this.#redactor.value(this.#withoutCopies(value)));

  /** A recording is masked as it is made, so the config's patterns are not sought again. */
  isIn(recording: unknown): boolean {
    return this.#redactor.holds(recording);
  }

  /** What was redacted so far. */
  report(): Redacted[] {
    const { counts } = this.#redactor;
    const secrets = counts.has(MASKED) ? [{ mark: MASKED, of: "secrets" }] : [];
    return [...this.#named, ...secrets].map(({ mark, of }) => ({
      mark,
      of,
      places: (counts.get(mark) ?? 0) + (this.#atPointers.get(mark) ?? 0),
    }));
  }

  /** Values keep apart under their marks, so that the agent can still tell them apart. */
  #markOf(value: Json, of: string): string {
    const key = canonicalJson(value);
    const mark = this.#marks.get(key) ?? `[redacted-${this.#marks.size + 1}]`;
    if (!this.#marks.has(key)) this.#named.push({ mark, of });
    this.#marks.set(key, mark);
    return mark;
  }

  /** An object or a list that a pointer names goes whole wherever it was passed on, with its keys and short values. */
  #withoutCopies<T>(value: T): T {
    if (typeof value !== "object" || value === null) return value;
    const mark = Object.keys(value).length > 0 && this.#marks.get(canonicalJson(value));
    if (mark) {
      this.#atPointers.set(mark, (this.#atPointers.get(mark) ?? 0) + 1);
      return mark as T;
    }
    if (Array.isArray(value)) return value.map((item) => this.#withoutCopies(item)) as T;
    return mapValues(value as Record<string, unknown>, (item) => this.#withoutCopies(item)) as T;
  }
}

/** RFC 6901. One that leads nowhere is refused, since the value would be kept. */
function pathOf(pointer: string, input: Json): string[] {
  const refuse = (cause: string, hint: string): never => {
    throw usageError("keep.bad-pointer", `The pointer "${clip(pointer, 100)}" ${cause}.`, { hint });
  };
  if (typeof input !== "object" || input === null)
    refuse("leads nowhere: the job's input is text", "Name the values in a file, with --redact-value-file.");
  if (!pointer.startsWith("/")) refuse("does not start with a slash", "Write it as /customer/email or /items/0/name.");
  const path = pointer
    .slice(1)
    .split("/")
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  path.reduce<unknown>((holder, key) => {
    const keys = typeof holder === "object" && holder !== null ? Object.keys(holder) : [];
    if (!keys.includes(key)) refuse(`leads nowhere: the input has no "${clip(key, 60)}" there`, listKnown(keys));
    return (holder as Record<string, unknown>)[key];
  }, input);
  return path;
}

function replacedAt(holder: Json, [key, ...deeper]: string[], mark: string): Json {
  if (key === undefined) return mark;
  if (Array.isArray(holder))
    return holder.map((item, at) => (String(at) === key ? replacedAt(item, deeper, mark) : item));
  // An earlier pointer may have replaced what lies around this one.
  return isObject(holder) ? { ...holder, [key]: replacedAt(holder[key] as Json, deeper, mark) } : holder;
}
