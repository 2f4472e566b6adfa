import { hash } from "node:crypto";
import { canonicalJson } from "./json.js";

/** 16 hex digits that identify a JSON value, whatever the order of its keys. */
export function hashOf(value: unknown): string {
  return hash("sha256", canonicalJson(value)).slice(0, 16);
}
