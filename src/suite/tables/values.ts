/** Reads a plain list of values, which has no header. */
import { parseJson } from "../../base/json.js";
import { leavesOf } from "../describe.js";
import { withNewlines } from "../source.js";
import { sheetRows } from "./delimited.js";
import { parseExact } from "./records.js";

/**
 * A value a line, a sheet's cells, or a JSON list. Commas and semicolons divide only in a `.csv`, so that
 * `Berg, Ann` on a line of its own is one value. Quotes and separators around a value are not part of it.
 */
export function listedValues(file: string, content: string): { value: string; line: number }[] {
  const text = withNewlines(content);
  const rows = listIn(text) ? [{ cells: [text], line: 1 }] : sheetRows(text, /\.csv$/i.test(file));
  return rows.flatMap(({ cells, line }) =>
    cells
      .flatMap((cell) => listIn(cell) ?? bare(cell))
      .filter((value) => /[^\s[\]]/.test(value))
      .map((value) => ({ value, line })),
  );
}

function listIn(text: string): string[] | undefined {
  return /^\s*\[/.test(text) && parseJson(text)
    ? leavesOf(parseExact(text)).map((leaf) => String(leaf).trim())
    : undefined;
}

function bare(cell: string): string {
  return cell
    .replace(/^[\s\p{Cf},;]+|(?<![\s\p{Cf},;])[\s\p{Cf},;]+$/gu, "")
    .replace(/^["'“‘](.*)["'”’]$/, (_whole, inner: string) => inner.replaceAll('""', '"'));
}
