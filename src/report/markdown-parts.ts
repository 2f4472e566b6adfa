/** Pieces of Markdown. Words from users and models cannot mark up, link or mention. */
import { formatCount, plural } from "../base/text.js";
import { oneLine } from "./terminal/styles.js";
import type { Tone } from "./text/case-status.js";
import type { MeansTable } from "./text/means.js";

/** GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds. */
const MAX_BYTES = 64_000;
/** Rows a table: the first that fits is taken. */
const ROOMS = [60, 12, 0];

export const SIGNS: Record<Tone, string> = { good: "✅", warn: "⚠️", bad: "❌" };

/** A document that fits a comment. Its tables are shortened first, and then its last sections dropped. */
export function fitted<Item>(
  opening: string[],
  items: readonly Item[],
  section: (item: Item, room: number) => string[],
  noun: string,
): string[] {
  const bytes = (parts: string[]): number => parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  let parts: string[] = [];
  for (const room of ROOMS) {
    parts = [blocks(opening), ...items.map((item) => blocks(section(item, room)))];
    if (bytes(parts) <= MAX_BYTES) return parts;
  }
  while (bytes(parts) > MAX_BYTES) parts.pop();
  return [...parts, `No room for ${plural(items.length + 1 - parts.length, `more ${noun}`)}.\n`];
}

export function factList(facts: { label: string; text: string }[]): string {
  return facts.map((fact) => `- **${fact.label}:** ${text(fact.text, 400)}`).join("\n");
}

export function table(titles: string[], rows: string[][]): string {
  const lines = [titles, titles.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return rows.length > 0 ? lines.join("\n") : "";
}

export function meansBlocks(tables: MeansTable[], room: number): string[] {
  return tables.flatMap(({ titles, rows }) => [
    table(
      titles,
      rows.slice(0, room).map(({ cells }) => cells.map((cell) => text(cell, 80))),
    ),
    room > 0 && rows.length > room ? `Not listed: ${formatCount(rows.length - room)} more.` : "",
  ]);
}

function blocks(parts: string[]): string {
  return parts.flatMap((part) => (part ? `${part}\n\n` : [])).join("");
}

/**
 * Text for the middle of a line. GitHub finds mentions, references, emoji and bare addresses after it has undone the
 * escapes, so those are broken up by a zero-width space.
 */
export function text(raw: string, limit: number): string {
  return oneLine(raw.toWellFormed(), limit)
    .replace(/(?:[#:]|(?<!pass)@|@(?!\d+ ))(?=\S)|www(?=\.)|GH(?=-\d)/gi, "$&\u200b")
    .replace(/[\\`*_[\]|~$#]/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}
