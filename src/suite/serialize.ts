/** Turns a module's default export into JSON for the runner, and finds its code again. Hosts load this. */
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { canonicalJson, exactInteger, isObject } from "../base/json.js";
import type { SdkModel } from "./helper-model.js";
import type { SdkModelRef, Unsupported } from "./manifest.js";
import type { CodeRef, Pattern } from "./references.js";

const MAX_DEPTH = 100;

type Standard = StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;

export function isCodeRef(value: unknown): value is CodeRef {
  return isObject(value) && Array.isArray(value.$code) && typeof value.source === "string";
}

export function isSdkModelRef(value: unknown): value is SdkModelRef {
  return isObject(value) && Array.isArray(value.$model) && typeof value.id === "string";
}

export function isPattern(value: unknown): value is Pattern {
  return isObject(value) && typeof value.$regex === "string" && typeof value.flags === "string";
}

/** What a value stands for, such as "a Date". `undefined` for plain data. */
export function standsFor(value: unknown): string | undefined {
  if (!isObject(value)) return undefined;
  if (typeof value.$unsupported === "string") return value.$unsupported;
  if (isCodeRef(value)) return "a function or a schema";
  if (isSdkModelRef(value)) return "a model";
  return isPattern(value) ? "a RegExp" : undefined;
}

/** `provider/model`. The AI SDK adds the API to its providers' names, as in `openai.chat`. */
export function sdkModelId({ provider, modelId }: SdkModel): string {
  return `${provider.split(".")[0]}/${modelId}`;
}

export function valueAt(value: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((holder, key) => (holder as Record<PropertyKey, unknown> | undefined)?.[key], value);
}

export function lookUp(roots: { suite?: unknown; config?: unknown }, ref: Pick<CodeRef, "$code">): unknown {
  return valueAt(roots, ref.$code);
}

/** The texts, numbers and booleans in a JSON value, in order and at any depth. */
export function leavesOf(value: unknown): (string | number | bigint | boolean)[] {
  const leaves: (string | number | bigint | boolean)[] = [];
  for (const pending = [value]; pending.length > 0; ) {
    const next = pending.pop();
    if (typeof next !== "object") leaves.push(next as string | number | bigint | boolean);
    else for (const child of Object.values(next ?? []).reverse()) pending.push(child);
  }
  return leaves;
}

/** JSON, with a `CodeRef`, a `Pattern` or an `Unsupported` in place of all that JSON cannot hold. */
export function describe(value: unknown, root: "suite" | "config", tidy = (source: string): string => source): unknown {
  const path: (string | number)[] = [root];
  const ancestors: object[] = [];
  // Remembered, or every route through a densely linked object (an SDK's client) would be walked.
  const circular = new Set<object>();
  const sources = new Map<object, string>();

  function visit(item: unknown): unknown {
    if (typeof item === "string" || typeof item === "boolean" || item === null) return item;
    if (typeof item === "number") return Number.isFinite(item) ? item : unsupported(String(item));
    if (typeof item === "bigint" && !Number.isSafeInteger(Number(item))) return exactInteger(item);
    if (item === undefined) return unsupported("undefined");
    if (typeof item !== "object" && typeof item !== "function") {
      return unsupported(typeof item === "bigint" ? "a BigInt" : "a Symbol");
    }
    if (typeof item === "function" || standardOf(item)) {
      if (!sources.has(item)) sources.set(item, tidy(sourceOf(item)));
      return { $code: [...path], source: sources.get(item) };
    }
    if (isSdkModel(item)) return { $model: [...path], id: sdkModelId(item) };
    if (item instanceof RegExp) return { $regex: item.source, flags: item.flags };
    if (ancestors.includes(item)) circular.add(item);
    if (circular.size > 0 && circular.has(item)) return unsupported("a circular reference");
    if (ancestors.length >= MAX_DEPTH) return unsupported(`data nested over ${MAX_DEPTH} levels deep`);
    if (!Array.isArray(item) && !isData(item)) return unsupported(`an instance of ${item.constructor?.name}`);
    ancestors.push(item);
    const copy = Array.isArray(item) ? visitList(item) : visitFields(item as Record<string, unknown>);
    ancestors.pop();
    return copy;
  }

  function visitChild(key: string | number, child: unknown): unknown {
    path.push(key);
    const copy = visit(child);
    path.pop();
    return copy;
  }

  function visitList(list: unknown[]): unknown[] {
    const copy: unknown[] = [];
    for (let index = 0; index < list.length; index++) copy.push(visitChild(index, list[index]));
    return copy;
  }

  function visitFields(fields: Record<string, unknown>): Record<string, unknown> {
    let copy: Record<string, unknown> = {};
    for (const key of Object.keys(fields)) {
      const field = fields[key];
      if (field === undefined) continue;
      // Assigning `__proto__` would set the prototype; a computed key makes it a field.
      if (key === "__proto__") copy = { ...copy, [key]: visitChild(key, field) };
      else copy[key] = visitChild(key, field);
    }
    return copy;
  }

  return value === undefined ? undefined : visit(value);
}

function unsupported(what: string): Unsupported {
  return { $unsupported: what };
}

function isSdkModel(value: object): value is SdkModel {
  return typeof (value as Partial<SdkModel>).doGenerate === "function";
}

function standardOf(value: object): Standard | undefined {
  const standard = (value as { "~standard"?: Standard })["~standard"];
  return typeof standard?.validate === "function" ? standard : undefined;
}

function sourceOf(code: object): string {
  const standard = standardOf(code);
  if (!standard) return Function.prototype.toString.call(code);
  try {
    return canonicalJson(standard.jsonSchema?.input({ target: "draft-2020-12" }) ?? standard.vendor);
  } catch {
    // Not every schema has a JSON Schema.
    return standard.vendor;
  }
}

/** An instance counts as data when its own fields are all that there is to it. */
function isData(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  const ordinary = Object.prototype.toString.call(value) === "[object Object]";
  return ordinary && !("toJSON" in value) && Object.keys(value).length > 0;
}
