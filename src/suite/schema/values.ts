/**
 * The small schemas of which suites and the config are built.
 * A message goes on from the field's name ("must be text"), and its second line is the way out.
 */
import * as z from "zod/mini";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { intervalMs } from "../../base/schedule.js";
import { messageOf } from "../../base/text.js";
import type { SdkModelRef } from "../manifest.js";
import type { CodeRef, Pattern } from "../references.js";
import { fieldName } from "../resolve/faults.js";
import { isCodeRef, isPattern, isSdkModelRef, standsFor } from "../serialize.js";
import { asFlag } from "../spelling.js";

type Any = z.ZodMiniType;
type SchemaFlaw = (value: unknown) => string | undefined;

/** Adds to what editors are told of a schema. */
export function noted<Schema extends Any>(schema: Schema, notes: z.core.GlobalMeta): Schema {
  z.globalRegistry.add(schema, { ...z.globalRegistry.get(schema), ...notes });
  return schema;
}

export function optional<Schema extends Any>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  return noted(z.optional(schema), { description });
}

export function required<Schema extends Any>(schema: Schema, description: string): Schema {
  return noted(schema.clone(), { description });
}

export function convert<Schema extends Any, To>(
  schema: Schema,
  change: (value: z.output<Schema>) => To,
): z.ZodMiniType<To> {
  return z.pipe(schema, z.transform(change));
}

/** For an unknown key, the message is the known keys. */
export function object<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  const error = ({ code }: { code?: string }): string =>
    code === "unrecognized_keys"
      ? Object.keys(shape).join()
      : `must be an object with keys such as ${Object.keys(shape).slice(0, 3).join(", ")}`;
  return z.strictObject(shape, { error });
}

export function record<Value extends Any>(
  value: Value,
  key = z.string(),
): z.ZodMiniType<Record<string, z.output<Value>>> {
  const message = "must be an object";
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === "invalid_key" ? String(issue.issues[0]?.message) : message;
  const isData = z.refine((entries) => !standsFor(entries), { error: message, when: () => true });
  return z.record(key, value, { error }).check(isData);
}

export function list<Item extends Any>(item: Item): z.ZodMiniArray<Item> {
  return z.array(item, "must be a list");
}

export function filledList<Item extends Any>(item: Item): z.ZodMiniArray<Item> {
  return list(item).check(z.minLength(1, "must hold at least one item"));
}

/** One item is short for a list of one. */
export function oneOrMany<Item extends Any>(item: Item, what: string): z.ZodMiniType<z.output<Item>[]> {
  const forms = [convert(item, (one) => [one]), filledList(item)];
  return z.union(forms, `must be ${what}, or a list of such`);
}

export function choice<const Value extends string>(...values: Value[]): z.ZodMiniType<Value> {
  return z.enum(values, `must be one of ${values.join(", ")}`);
}

export function between(low: number, high: number, what: string): z.ZodMiniNumber {
  const message = `must be ${what}`;
  return z.number(message).check(z.gte(low, message), z.lte(high, message));
}

export function count(high: number): z.ZodMiniType<number> {
  const message = `must be a whole number from 1 to ${high}`;
  return z.int(message).check(z.gte(1, message), z.lte(high, message));
}

/** Valid unless `flaw` says what is wrong with it. */
export function unless<Value>(flaw: SchemaFlaw): z.ZodMiniType<Value> {
  return z.custom<Value>((value) => flaw(value) === undefined, { error: ({ input }) => flaw(input) });
}

/** A form that only TypeScript can write, and that is kept from YAML editors. */
function codeOnly<Value>(test: (value: unknown) => value is Value, error: string): z.ZodMiniType<Value> {
  return noted(z.custom<Value>(test, { error, params: { codeOnly: true } }), { codeOnly: true });
}

export const code = codeOnly<CodeRef>(isCodeRef, "must be a function");
export const regExp = codeOnly<Pattern>(isPattern, "must be a RegExp");
export const sdkModel = codeOnly<SdkModelRef>(isSdkModelRef, "must be a model of the AI SDK");
/** YAML 1.2 and a table's cell leave `yes` and `TRUE` text. */
export const flag = z.pipe(
  z.transform((value) => asFlag(value) ?? value),
  z.boolean("must be true or false"),
);
export const amount = z.number("must be a number").check(z.gte(0, "must be 0 or more"));
export const text = z.string("must be text").check(z.regex(/\S/, "must hold some text"));

/** The message does not quote the value, which may be the secret itself. */
export const variableName = text.check(
  z.regex(
    /^[A-Za-z_]\w*$/,
    "is not the name of a variable\nWrite the name alone, such as OPENAI_API_KEY, and not its value.",
  ),
);

const spelled = convert(z.union([z.number(), z.boolean()]), String);
/** YAML and JSON give `42` and `true` where text was meant. */
export const anyText = z.union([z.string(), spelled], "must be text");
export const filledText = z.union([z.string().check(z.minLength(1, "must hold some text")), spelled], "must be text");
export const label = z.union([text, spelled], "must be text");

/** The first thing inside a value that is not data. */
function findStandIn(value: unknown): { what: string; path: PropertyKey[] } | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const what = standsFor(value);
  if (what) return { what, path: [] };
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const found = findStandIn((value as Record<PropertyKey, unknown>)[key]);
    if (found) return { what: found.what, path: [key, ...found.path] };
  }
  return undefined;
}

export function jsonFlaw(value: unknown): string | undefined {
  if (value === undefined) return "must be text or JSON";
  const found = findStandIn(value);
  if (!found) return undefined;
  const where = found.path.length > 0 ? ` at \`${fieldName(found.path.slice(0, 8))}\`` : "";
  return `holds ${found.what}${where}\nOnly text, numbers, booleans, null, lists and plain objects can stand here.`;
}

export const json = unless<Json>(jsonFlaw);
export const jsonObject = noted(
  unless<JsonObject>((value) => (isObject(value) ? jsonFlaw(value) : "must be an object")),
  { type: "object" },
);

/** Without the `u` flag, `\p{L}` would stand for the letters "p{L}". */
function toPattern(source: string): Pattern {
  return { $regex: source, flags: /\\[pP]\{/.test(source) ? "u" : "" };
}

export function patternFlaw(written: unknown): string | undefined {
  const source = String(written);
  try {
    new RegExp(source, toPattern(source).flags);
  } catch (error) {
    const hint = /^\(\?[a-z]+\)/.test(source)
      ? "JavaScript has no flags in front; `expect` has `ignoreCase`."
      : "Write a JavaScript regular expression, without slashes around it.";
    return `is not a valid pattern: ${messageOf(error).split(": ").at(-1)}\n${hint}`;
  }
  // These patterns compile, and then match something else than their writer meant.
  if (source.includes("\b"))
    return "holds a backspace, which is what \\b becomes in double quotes\nWrite \\\\b there or, in YAML, use single quotes.";
  const [foreign] = /\\[AZz]|\[:[a-z]+:\]/.exec(source.replaceAll("\\\\", "")) ?? [];
  return foreign && `holds ${foreign}, which JavaScript takes for plain letters\nUse ^, $, or a class such as [a-z].`;
}

function unslashedFlaw(source: unknown): string | undefined {
  const slashed =
    "has slashes around it, which would be sought too\nLeave them and any flags out, or write the first as \\/ to seek it.";
  return patternFlaw(source) ?? (/^\/.+\/[gimsu]*$/.test(String(source)) ? slashed : undefined);
}

export const patternText = convert(
  filledText.check(z.refine((source) => !unslashedFlaw(source), { error: ({ input }) => unslashedFlaw(input) })),
  toPattern,
);

const DURATION = /^\d+(\.\d+)? ?(ms|s|m|h)$/;
const NEEDS_UNIT = 'must be a number with a unit, such as "500ms", "30s", "5m" or "2h"';

function toMilliseconds(duration: string): number {
  return duration.endsWith("ms") ? Math.round(Number.parseFloat(duration)) : intervalMs(duration);
}

/** A timer cannot wait much longer than 500 hours. */
export const duration = convert(z.string(NEEDS_UNIT).check(z.regex(DURATION, NEEDS_UNIT)), toMilliseconds).check(
  z.refine((ms) => ms >= 1 && ms <= intervalMs("500h"), 'must be from "1ms" to "500h"'),
);
