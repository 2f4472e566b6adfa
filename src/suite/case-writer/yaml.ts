/** Adds an item to a list in a YAML file, or takes one out, by the ranges that the parser gives. */
import { Document, isMap, isScalar, isSeq, type Node, parseDocument, Scalar, visit, type YAMLSeq } from "yaml";
import { lineEndOf } from "../../base/edit-file.js";
import type { JsonObject } from "../../base/json.js";
import { addToBrackets, type ListSyntax, type TextSpan, withoutItem } from "./brackets.js";
import { CannotEdit } from "./case-list.js";
import { gapsIn, INVISIBLE, onOneLine, quoted } from "./literal.js";

const FLOW: ListSyntax = {
  quote: '"',
  bareKey: /^(?!(true|false|null|y|n|yes|no|on|off)$)[a-z][\w.]*$/i,
  comments: /#[^\r\n]*/g,
  width: Number.POSITIVE_INFINITY,
};
/** Text of several lines that a `|` block holds exactly, whatever comes after it. */
const FITS_BLOCK = /^\S.*(\n+ *\S.*)+\n?$/;

interface YamlStyle {
  indent: number;
  indentSeq: boolean;
  /** The quotes that most text values have. */
  type: Scalar.Type;
}

function spanOf({ range }: Node): TextSpan {
  return { start: range?.[0] ?? 0, end: range?.[1] ?? 0 };
}

function columnAt(text: string, offset: number): number {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset).replace("\ufeff", "").length;
}

function listAt(text: string, path: PropertyKey[]): { document: Document; list: YAMLSeq; items: Node[] } {
  const document = parseDocument(text);
  const list = document.getIn(path, true);
  if (!isSeq(list)) throw new CannotEdit("the list of cases is not written out in its place");
  return { document, list, items: list.items as Node[] };
}

/** `path` leads to the list. */
export function withoutYamlItem(text: string, path: PropertyKey[], index: number): string {
  const { list, items } = listAt(text, path);
  if (list.flow) return withoutItem(text, spanOf(list), items.map(spanOf), index, FLOW);
  const { start, end } = spanOf(items[index] as Node);
  const dashColumn = columnAt(text, spanOf(list).start);
  const dashes = text.slice(0, start).matchAll(new RegExp(`(?<=^\ufeff? {${dashColumn}})-`, "gm"));
  const before = text.slice(0, [...dashes].at(-1)?.index).trimEnd();
  const after = text.slice(endOfItem(text, end, dashColumn));
  return before === "" ? after.replace(/^[\r\n]+/, "") : before + after;
}

/** `path` leads to the list. */
export function addToYaml(text: string, path: PropertyKey[], value: JsonObject): string {
  const { document, list, items } = listAt(text, path);
  const holder = document.getIn(path.slice(0, -1), true);
  if (items.length === 0 && isMap(holder) && !holder.flow)
    return asFirstItem(text, spanOf(list), spanOf(holder), value);
  if (list.flow) return addToBrackets(text, spanOf(list), items.map(spanOf), value, FLOW);

  const [last, previous] = [items.at(-1) as Node, items.at(-2)];
  const { start, end } = spanOf(last);
  const dashColumn = columnAt(text, spanOf(list).start);
  const lead = `${" ".repeat(dashColumn)}-`.padEnd(Math.max(columnAt(text, start), dashColumn + 2));
  const lineEnd = lineEndOf(text);
  const yamlStyle = yamlStyleOf(text, document, list);
  const flowStyle = { ...FLOW, ...gapsIn(text.slice(start, end)), gap: " ", trailingComma: false, unit: "", lineEnd };
  const item = isMap(last) && last.flow ? onOneLine(value, flowStyle) : yamlBlock(value, yamlStyle);
  const isSpaced = previous && /\n[ \t\r]*\n\s*-\s*$/.test(text.slice(spanOf(previous).start, start));
  const lines = item.split("\n").map((line, index) => (index === 0 ? lead : line && " ".repeat(lead.length)) + line);
  const at = endOfItem(text, end, dashColumn);
  return text.slice(0, at) + lineEnd.repeat(isSpaced ? 2 : 1) + lines.join(lineEnd) + text.slice(at);
}

/** `cases: []` becomes a list of dashes. A comment after it stays on its line. */
function asFirstItem(text: string, list: TextSpan, holder: TextSpan, value: JsonObject): string {
  const indent = " ".repeat(columnAt(text, holder.start) + 2);
  const lines = yamlItem(value)
    .split("\n")
    .map((line) => lineEndOf(text) + (line && indent + line));
  const comments =
    text
      .slice(list.start, list.end)
      .match(/\s#[^\r\n]*/g)
      ?.join("") ?? "";
  return (
    text.slice(0, list.start).replace(/[ \t]+$/, "") +
    comments +
    text.slice(list.end).replace(/^[^\r\n]*/, (rest) => rest + lines.join(""))
  );
}

/** Without a line end after it. */
export function yamlItem(value: JsonObject): string {
  return `- ${yamlBlock(value).replace(/\n(?=.)/g, "\n  ")}`;
}

/** The end of the item's last line. Comments that are indented below it belong to it. */
function endOfItem(text: string, end: number, dashColumn: number): number {
  const from = text.slice(0, end).replace(/\r?\n[ \t]*$/, "").length;
  const [rest = "", ...below] = text.slice(from).split(/(?=\r\n|(?<!\r)\n)/);
  const lines = /^[\r\n]/.test(rest) ? ["", rest, ...below] : [rest, ...below];
  const next = lines.findIndex((line, index) => index > 0 && !/^\s*(#|$)/.test(line));
  const loose = lines.slice(0, next < 0 ? undefined : next);
  const lastOwn = loose.findLastIndex((line) => line.replace(/^\r?\n/, "").indexOf("#") > dashColumn);
  return from + loose.slice(0, Math.max(lastOwn, 0) + 1).join("").length;
}

function yamlStyleOf(text: string, document: Document, list: YAMLSeq): YamlStyle {
  const yamlStyle: YamlStyle = { indent: 2, indentSeq: true, type: Scalar.PLAIN };
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !(isMap(value) || isSeq(value)) || value.flow) return;
      const step = columnAt(text, spanOf(value).start) - columnAt(text, spanOf(key).start);
      if (isSeq(value)) yamlStyle.indentSeq = step > 0;
      if (step > 1) yamlStyle.indent = step;
    },
  });
  const types: (Scalar.Type | undefined)[] = [];
  visit(list, {
    Scalar: (role, { value, type }) => void (role !== "key" && typeof value === "string" && types.push(type)),
  });
  const isUsual = (type: Scalar.Type): boolean => types.filter((one) => one === type).length > types.length / 2;
  return { ...yamlStyle, type: ([Scalar.QUOTE_DOUBLE, Scalar.QUOTE_SINGLE] as const).find(isUsual) ?? Scalar.PLAIN };
}

/** Without a line end after it. */
function yamlBlock(value: JsonObject, yamlStyle?: YamlStyle): string {
  const document = new Document(value, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Scalar(role, scalar) {
      const text = scalar.value;
      if (typeof text !== "string") return;
      const isOdd = text.search(INVISIBLE) >= 0 || /^(<<$|[“‘„])/.test(text);
      if (!isOdd && !text.includes("\n")) scalar.type = role === "key" ? Scalar.PLAIN : yamlStyle?.type;
      else scalar.type = !isOdd && role !== "key" && FITS_BLOCK.test(text) ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
    },
  });
  const { indent = 2, indentSeq = true } = yamlStyle ?? {};
  // What is invisible stands only inside double quotes, where it can be escaped.
  return document
    .toString({ indent, indentSeq, lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(INVISIBLE, (sign) => quoted(sign).slice(1, -1))
    .replace(/\n$/, "");
}
