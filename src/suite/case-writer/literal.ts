/** Writes data with braces and brackets, as JavaScript, JSON and YAML's flow style all have them. */
import { type Json, stringifyJson } from "../../base/json.js";
import { unicodeEscape } from "../../base/text.js";

export interface LiteralStyle {
  quote: '"' | "'";
  /** Which keys need no quotes. */
  bareKey?: RegExp;
  /** In code, `__proto__: x` would set the prototype. */
  isCode?: boolean;
  /** What stands inside braces, and after a colon or a comma, on one line. */
  braceGap: string;
  gap: string;
  trailingComma: boolean;
  /** One level of indentation. */
  unit: string;
  lineEnd: string;
  /** A value that does not fit in this many columns is spread over lines. */
  width: number;
}

/** Controls, and signs that break a line or hide from a reader. */
export const INVISIBLE = /[^\P{Cc}\n]|[\p{Cs}\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

export function quoted(text: string, quote: LiteralStyle["quote"] = '"'): string {
  const json = stringifyJson(text).replace(INVISIBLE, unicodeEscape);
  if (quote === '"') return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (sign) => (sign === '\\"' ? '"' : sign === "'" ? "\\'" : sign))}'`;
}

/** Each child, with what stands before it. */
function childrenOf(value: object, style: LiteralStyle): [string, Json][] {
  if (Array.isArray(value)) return value.map((item) => ["", item]);
  return Object.entries(value).map(([key, item]) => {
    const text = quoted(key, style.quote);
    const name = style.isCode && key === "__proto__" ? `[${text}]` : style.bareKey?.test(key) ? key : text;
    return [`${name}:${style.gap}`, item];
  });
}

export function onOneLine(value: Json, style: LiteralStyle): string {
  if (typeof value === "string") return quoted(value, style.quote);
  if (typeof value === "bigint" && style.isCode) return `${value}n`;
  if (typeof value !== "object" || value === null) return stringifyJson(value);
  const inside = childrenOf(value, style)
    .map(([lead, item]) => lead + onOneLine(item, style))
    .join(`,${style.gap}`);
  return Array.isArray(value) ? `[${inside}]` : `{${inside && style.braceGap + inside + style.braceGap}}`;
}

/** `indent` is that of the line on which the value starts. */
export function onLines(value: Json, style: LiteralStyle, indent: string): string {
  const children = typeof value === "object" && value !== null ? childrenOf(value, style) : [];
  if (children.length === 0) return onOneLine(value, style);
  const inner = indent + style.unit;
  const lines = children.map(([lead, item]) => style.lineEnd + inner + lead + fitted(item, style, inner, lead.length));
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return `${open}${lines.join(",")}${style.trailingComma ? "," : ""}${style.lineEnd}${indent}${close}`;
}

export function fitted(value: Json, style: LiteralStyle, indent: string, taken = 0): string {
  const line = onOneLine(value, style);
  return indent.length + taken + line.length < style.width ? line : onLines(value, style, indent);
}

/** The spacing of an object that the user wrote. */
export function gapsIn(sample: string): Pick<LiteralStyle, "braceGap" | "gap"> {
  return { braceGap: /^\{[^\s}]/.test(sample) ? "" : " ", gap: /^\{"[^"]*":\S/.test(sample) ? "" : " " };
}
