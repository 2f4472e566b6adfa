export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `undefined` when the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  let text = "";
  if (Array.isArray(value)) {
    for (const item of value) text += `${text && ","}${canonicalJson(item)}`;
    return `[${text}]`;
  }
  for (const key of Object.keys(value).sort()) {
    const item = (value as Record<string, unknown>)[key];
    if (item !== undefined) text += `${text && ","}${JSON.stringify(key)}:${canonicalJson(item)}`;
  }
  return `{${text}}`;
}

/** Text stays as it is; anything else is written as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** A copy that shares nothing with the original. */
export function copyJson<T>(value: T): T {
  return typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
}

export function mapValues<From, To>(
  entries: Record<string, From> | undefined,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(entries ?? {}).map(([key, value]) => [key, change(value, key)]));
}

export function mapStrings<T>(value: T, change: (text: string) => Json): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  return isObject(value) ? (mapValues(value, (item) => mapStrings(item, change)) as T) : value;
}

type Part = Json | undefined;

/** The places where two values differ. Below `levels`, values are compared whole. */
export function differences(a: Part, b: Part, levels = Infinity, path = ""): [path: string, a: Part, b: Part][] {
  const areLists = Array.isArray(a) && Array.isArray(b);
  if (levels === 0 || !(areLists || (isObject(a) && isObject(b))))
    return a !== undefined && b !== undefined && canonicalJson(a) === canonicalJson(b) ? [] : [[path, a, b]];
  const [inA, inB] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  return [...new Set([...inA.keys(), ...inB.keys()])].flatMap((key) =>
    differences(inA.get(key), inB.get(key), levels - 1, areLists ? `${path}[${key}]` : `${path}${path && "."}${key}`),
  );
}
