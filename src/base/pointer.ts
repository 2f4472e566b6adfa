import type { Json, JsonObject } from "./json.js";

/** By JSON pointer (`/choices/0/text`) or dotted path (`choices[0].text`). */
export function pointInto(value: Json, path: string): Json | undefined {
  const keys = path.startsWith("/")
    ? path
        .slice(1)
        .split("/")
        .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))
    : path
        .replace(/^\$/, "")
        .split(/[.[\]]/)
        .filter(Boolean);
  return keys.reduce<Json | undefined>(
    (at, key) =>
      typeof at === "object" && at !== null && Object.hasOwn(at, key) ? (at as JsonObject)[key] : undefined,
    value,
  );
}
