/** Text for a terminal. Words from users and models can neither move the cursor nor pass for our own lines. */
import { createRequire } from "node:module";
import { styleText } from "node:util";
import { escapeControls } from "../../base/plain-text.js";
import { clip } from "../../base/text.js";

export { escapeControls, oneLine, visible } from "../../base/plain-text.js";

const NARROWEST_NAME = 16;

export type TextStyle = "bold" | "dim" | "red" | "green" | "yellow";
export type Styler = (style: TextStyle | undefined, text: string) => string;

/** Colours only a terminal, and honours NO_COLOR and FORCE_COLOR. */
export function stylerFor(stream: NodeJS.WriteStream): Styler {
  const { FORCE_COLOR } = process.env;
  const coloured = FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && stream.hasColors();
  return (style, text) => (style && coloured ? styleText(style, text, { validateStream: false }) : text);
}

export function indented(text: string, indent: string, mostLines = Infinity): string[] {
  const lines = escapeControls(text).split("\n");
  const more = lines.length > mostLines ? [`… ${lines.length - mostLines} more lines`] : [];
  return [...lines.slice(0, mostLines), ...more].map((line) => indent + line);
}

function widthOf(text: string): number {
  if (/^[ -~✓✗·…→]*$/.test(text)) return text.length;
  // Loaded on use: it costs more than the rest of a report.
  const { default: stringWidth }: typeof import("string-width") = createRequire(import.meta.url)("string-width");
  return stringWidth(text);
}

/** Lines up the cells of each row, which may be coloured. */
export function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell)))
      .join("  ")
      .trimEnd(),
  );
}

/** A table whose first column, of plain names, gives way so that a row fits a narrow terminal. */
export function caseTable([titles = [], ...rows]: string[][], columns = process.stdout.columns || Infinity): string[] {
  const rest = table([titles, ...rows].map((row) => ["", ...row.slice(1)]));
  const room = Math.max(NARROWEST_NAME, columns - rest.reduce((most, line) => Math.max(most, widthOf(line)), 0));
  const fitted = (name: string): string => (widthOf(name) > room ? fitted(clip(name, name.length - 1)) : name);
  return table([titles, ...rows.map(([name = "", ...cells]) => [fitted(name), ...cells])]);
}

/** A word of a command that the user may copy into a shell. */
export function shellWord(text: string): string {
  return escapeControls(
    /^[\w./:@-]+$/.test(text)
      ? text
      : `'${text.replace(/\s/g, (space) => (space === " " ? space : "*")).replaceAll("'", "'\\''")}'`,
  );
}
