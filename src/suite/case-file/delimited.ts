/** Reads CSV and TSV as spreadsheets save them and people type them. */
import Papa from "papaparse";
import { plural } from "../../base/text.js";
import type { Faults } from "../faults.js";
import { placeOnLine, type Table } from "./table.js";

const SEPARATORS = [",", ";", "\t", "|"];
/** Splits nothing: in a file of one column, a comma is part of the text. */
const NO_SEPARATOR = "\x1f";
const HEADER_WITHIN_ROWS = 30;

interface Row {
  cells: string[];
  line: number;
  badQuotes: boolean;
}

/** `isKnown` tells which names the suite has a use for, and so which row is the header. */
export function parseDelimited(
  file: string,
  content: string,
  isKnown: (column: string) => boolean,
  faults: Faults,
): Table {
  const [declaration = "", declared] = /^"?sep=(.)"?.*/i.exec(content) ?? [];
  const text = content.slice(declaration.length);
  const { separator, header } = findHeader(text, declared ? [declared] : [NO_SEPARATOR, ...SEPARATORS], isKnown);
  const { cells: columns = [], line: headerLine = 1 } = header ?? {};
  const rows: unknown[][] = [];
  const lines: number[] = [];
  for (const { cells, line, badQuotes } of splitRows(text, separator)) {
    if (line < headerLine || (!badQuotes && (line === headerLine || isRepeatedHeader(cells, columns)))) continue;
    const place = placeOnLine(file, line);
    if (badQuotes) {
      const hint = 'Put quotes around the whole cell, and double each quote inside it: "say ""hi""".';
      faults.add(place, "syntax", "has a quote that is not closed, or text after a closing quote.", hint);
    } else if (cells.length > columns.length) {
      const message = `has ${plural(cells.length, "cell")}, but the header names ${plural(columns.length, "column")}.`;
      faults.add(place, "syntax", message, `Put quotes around a cell that holds ${JSON.stringify(separator)}.`);
    } else {
      rows.push(cells.map((cell) => cell || undefined));
      lines.push(line);
    }
  }
  return { columns, rows, separator, headerLine, placeOf: (row) => placeOnLine(file, lines[row]) };
}

/** Files that were joined end to end. */
function isRepeatedHeader(cells: string[], columns: string[]): boolean {
  return columns.length > 1 && columns.every((column, index) => cells[index] === column);
}

/** The row and the separator that give the most known names. With none known, the widest row. */
function findHeader(
  text: string,
  separators: string[],
  isKnown: (column: string) => boolean,
): { separator: string; header?: Row } {
  const start = text.slice(0, 1_000_000);
  const readings = separators.flatMap((separator) =>
    splitRows(start, separator, HEADER_WITHIN_ROWS).map((header) => {
      // Unsplit, "input," and "expect.json.a,b" would pass for names too.
      const isUnsplit = separator === NO_SEPARATOR && SEPARATORS.some((other) => header.cells[0]?.includes(other));
      return { separator, header, known: isUnsplit ? 0 : header.cells.filter(isKnown).length };
    }),
  );
  const [best] = readings.sort((a, b) => b.known - a.known || a.header.line - b.header.line);
  if (best?.known) return best;
  const [widest] = readings.sort((a, b) => b.header.cells.length - a.header.cells.length);
  const width = Math.min(2, widest?.header.cells.length ?? 0);
  const candidates = readings.filter(({ header }) => header.cells.length >= width);
  return candidates.sort((a, b) => a.header.line - b.header.line)[0] ?? { separator: "," };
}

/** The rows that hold anything, with cells trimmed and no empty ones at the end. */
function splitRows(text: string, separator: string, limit = Number.POSITIVE_INFINITY): Row[] {
  const rows: Row[] = [];
  let line = 1;
  Papa.parse<string[]>(unpadQuotes(text, separator), {
    delimiter: separator,
    newline: "\n",
    step({ data, errors }, parser) {
      const cells = data.map((cell) => cell.trim());
      while (cells.at(-1) === "") cells.pop();
      if (cells.length > 0 || errors.length > 0) rows.push({ cells, line, badQuotes: errors.length > 0 });
      line += data.reduce((breaks, cell) => breaks + cell.split("\n").length - 1, 1);
      if (rows.length >= limit) parser.abort();
    },
  });
  return rows;
}

/** In `a, "b, c"` the parser would take the quotes for text, because of the space before them. */
function unpadQuotes(text: string, separator: string): string {
  if (!text.includes(' "') && !text.includes('" ')) return text;
  const edge = `\\u${separator.charCodeAt(0).toString(16).padStart(4, "0")}|\\n`;
  return text.replace(new RegExp(`(^|${edge}) *("[^"]*(?:""[^"]*)*") *(?=${edge}|$)`, "g"), "$1$2");
}
