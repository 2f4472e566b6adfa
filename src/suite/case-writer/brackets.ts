/** Adds an item to a list in square brackets, laid out like the last one, or takes one out. */
import { lineEndOf } from "../../base/edit-file.js";
import type { Json } from "../../base/json.js";
import { fitted, gapsIn, type LiteralStyle, onLines, onOneLine } from "./literal.js";

export interface TextSpan {
  start: number;
  end: number;
}

export interface ListSyntax extends Pick<LiteralStyle, "quote" | "bareKey" | "isCode" | "width"> {
  comments: RegExp;
}

const BREAK = /[\r\n]/;

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

export function addToBrackets(
  text: string,
  list: TextSpan,
  items: TextSpan[],
  value: Json,
  language: ListSyntax,
): string {
  const [last, previous] = [items.at(-1), items.at(-2)];
  const close = list.end - 1;
  const afterLast = last?.end ?? list.start + 1;
  const sample = last ? text.slice(last.start, last.end) : "";
  const tail = text.slice(afterLast, close);
  // After any comments, which belong to what stands before them.
  const filled = afterLast + tail.trimEnd().length;
  const toBreak = text.slice(filled, close).search(BREAK);
  const at = filled + Math.max(toBreak, 0);
  const hasComma = tail.replace(language.comments, "").includes(",");
  const closesBelow = toBreak >= 0;

  const outer = indentAt(text, list.start);
  const own = last && BREAK.test(text.slice(list.start, last.start)) ? indentAt(text, last.start) : undefined;
  const unit = own?.slice(outer.length) || /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] || "  ";
  const lineEnd = lineEndOf(text);
  const isSpread = BREAK.test(sample);
  const commaBeforeClose = /,[ \t]*[\r\n]\s*[}\]]/;
  const trailingComma = last
    ? hasComma || commaBeforeClose.test(sample)
    : !!language.isCode && commaBeforeClose.test(text);
  // Spread JSON, as programs write it, keeps nothing on one line.
  const width = isSpread && !language.bareKey && !/[[{] ?["\d]/.test(sample) ? 0 : language.width;
  const style: LiteralStyle = { ...language, ...gapsIn(sample), trailingComma, unit, lineEnd, width };
  const write = (indent: string): string =>
    (isSpread && width < Number.POSITIVE_INFINITY ? onLines : fitted)(value, style, indent);

  let added: string;
  if (closesBelow || (!last && width < Number.POSITIVE_INFINITY)) {
    const indent = own ?? outer + unit;
    const isSpaced = previous && last && /\n[ \t\r]*\n/.test(text.slice(previous.end, last.start));
    const comma = (last ? hasComma : trailingComma) ? "," : "";
    added = `${lineEnd.repeat(isSpaced ? 2 : 1)}${indent}${write(indent)}${comma}${closesBelow ? "" : lineEnd + outer}`;
  } else {
    const item = isSpread ? write(own ?? outer) : onOneLine(value, style);
    added = `${last ? style.gap : ""}${item}${hasComma ? "," : ""}`;
  }
  const comma = last && !hasComma ? "," : "";
  return text.slice(0, afterLast) + comma + text.slice(afterLast, at) + added + text.slice(at);
}

/** The item goes with one comma. Comments stay. */
export function withoutItem(
  text: string,
  list: TextSpan,
  items: TextSpan[],
  index: number,
  { comments }: ListSyntax,
): string {
  const [previous, item] = [items[index - 1], items[index] as TextSpan];
  const commaIn = (from: number, to: number): number => {
    const gap = text.slice(from, to).replace(comments, (comment) => " ".repeat(comment.length));
    return gap.includes(",") ? from + gap.indexOf(",") : -1;
  };
  const own = commaIn(item.end, items[index + 1]?.start ?? list.end);
  const comma = own < 0 && previous ? commaIn(previous.end, item.start) : own;
  const filled = text.slice(0, item.start).trimEnd().length;
  const after = /^[ \t]*,?[ \t]*/.exec(text.slice(item.end))?.[0] ?? "";
  const endsLine = BREAK.test(text.charAt(item.end + after.length));
  // The space before it goes too, unless that ends a comment's line or belongs to the next item.
  const keepsLead = !endsLine && (!previous || BREAK.test(text.slice(filled, item.start)));
  const end = item.end + (keepsLead ? after.length : 0);
  const cuts: TextSpan[] = [{ start: keepsLead ? item.start : filled, end }];
  if (comma >= end || (comma >= 0 && comma < item.start)) cuts.push({ start: comma, end: comma + 1 });
  return cuts
    .sort((a, b) => b.start - a.start)
    .reduce((left, cut) => left.slice(0, cut.start) + left.slice(cut.end), text);
}
