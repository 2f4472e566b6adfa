/** Keys that are known by their looks. A job comes from another process, whose variables are not ours to read. */
import { MASKED } from "../base/mask.js";

// None takes a quote or ends in a backslash, so they can be replaced in JSON text.
const SHAPES = [
  /sk-(?=[\w-]{0,60}\d)[\w-]{20,}/,
  // Its first letter must not be that of an escaped carriage return.
  /[rs]k_(?<!\\rk_)(?:live|test)_\w{16,}/,
  /(?:gsk_|xai-|hf_|gh[opsru]_|github_pat_)\w{30,}/,
  /AIza[\w-]{35}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /xox[abprs]-[\w-]{20,}/,
  // It stops where another could start, or a text of many such starts would take seconds.
  /eyJ(?<![A-Za-z\d]{9})(?:(?![-_]eyJ)[\w-]){10,2000}\.eyJ[\w-]+\.[\w-]+/,
  /Bearer [\w.~+/=-]{20,}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w+/= ]|\\{1,8}[nr]){0,8000}/,
]
  .map(({ source }) => source)
  .join("|");
const MAYBE_KEY = new RegExp(SHAPES);
export const KEY = new RegExp(String.raw`(?:(?<![A-Za-z\d])|(?<=\\[bfnrt]|\\u\w{4}|%\w\w))(?:${SHAPES})`, "g");
const SECRET_FIELD = /((?:api[-_]?key|secret|password|authorization|access_?token)\\*": ?\\*")[^"\\]{8,}/gi;

export function holdsKey(text: string): boolean {
  return MAYBE_KEY.test(text) && text.search(KEY) >= 0;
}

export function withoutKeys(json: string): string {
  return (MAYBE_KEY.test(json) ? json.replace(KEY, MASKED) : json).replace(SECRET_FIELD, `$1${MASKED}`);
}
