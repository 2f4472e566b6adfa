/** `equals`, `contains`, `notContains` and `matches`. */
import { canonicalJson, type Json, parseJson, stringifyJson } from "../base/json.js";
import { leavesOf } from "../suite/describe.js";
import type { ExpectSpec } from "../suite/manifest.js";
import { type Masker, quote } from "./findings.js";

const TYPESET = /\r\n|[\u00a0\u2009\u202f\u2010\u2011‘’“”]/g;
const AS_TYPED: Record<string, string> = {
  "\r\n": "\n",
  "\u2010": "-",
  "\u2011": "-",
  "‘": "'",
  "’": "'",
  "“": '"',
  "”": '"',
};

export function brokenText(expect: ExpectSpec, answer: Json, masker: Masker): string[] {
  const { equals, contains = [], notContains = [], matches = [], ignoreCase = false } = expect;
  const broken: string[] = [];
  const holds = (part: string): boolean =>
    textsOf(answer, part).some((text) => fold(text, ignoreCase).includes(fold(part, ignoreCase)));

  if (equals !== undefined && !isEqual(equals, answer, ignoreCase)) {
    broken.push(`does not equal ${quote(equals, masker)}`);
  }
  for (const part of contains) if (!holds(part)) broken.push(`does not contain ${quote(part, masker)}`);
  for (const part of notContains) if (holds(part)) broken.push(`must not contain ${quote(part, masker)}`);
  for (const { $regex, flags } of matches) {
    const pattern = new RegExp($regex, ignoreCase && !flags.includes("i") ? `${flags}i` : flags);
    const found = textsOf(answer, $regex).some((text) => text.search(pattern) >= 0 || text.trim().search(pattern) >= 0);
    if (!found) broken.push(`does not match ${pattern}`);
  }
  return broken;
}

/** Of a JSON answer, the values count and the keys do not, unless a double quote shows that JSON text is sought. */
function textsOf(answer: Json, sought: string): string[] {
  if (typeof answer === "string") return [answer];
  const texts = leavesOf(answer).map(String);
  return sought.includes('"') ? [...texts, stringifyJson(answer)] : texts;
}

/** Removes the differences that a reader does not see. Models write "can’t" where people type "can't". */
function fold(text: string, ignoreCase: boolean): string {
  const plain = /[^\n -~]/.test(text) ? text.normalize().replace(TYPESET, (sign) => AS_TYPED[sign] ?? " ") : text;
  return ignoreCase ? plain.toLowerCase() : plain;
}

function isEqual(expected: Json, answer: Json, ignoreCase: boolean): boolean {
  if (typeof expected === "string" && typeof answer === "string") {
    return fold(expected.trim(), ignoreCase) === fold(answer.trim(), ignoreCase);
  }
  if (expected === "" && answer === null) return true;
  const [left, right] = [asValue(expected), asValue(answer)];
  if (left === undefined || right === undefined) return false;
  // An answer may be nested deeper than the stack allows.
  if (depthOf(left) !== depthOf(right)) return false;
  return fold(canonicalJson(left), ignoreCase) === fold(canonicalJson(right), ignoreCase);
}

function depthOf(value: Json): number {
  let depth = 0;
  for (let level = [value]; level.length > 0; depth++)
    level = level.flatMap((item) => (typeof item === "object" && item !== null ? Object.values(item) : []));
  return depth;
}

/** A table's cell and a command's output are text, whatever they hold. Spreadsheets write TRUE, and Python True. */
function asValue(value: Json): Json | undefined {
  if (typeof value !== "string") return value;
  return parseJson(value.trim().replace(/^(?:true|false)$/i, (word) => word.toLowerCase()));
}
