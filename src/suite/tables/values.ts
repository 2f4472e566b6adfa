/** Reads a plain list of values. */
import { parseJson } from "../../base/json.js";
import { withNewlines } from "../files/source.js";
import { leavesOf } from "../serialize.js";
import { sheetRows } from "./delimited.js";
import { parseExact } from "./records.js";

const MAX_TITLES = 3;
const LABEL =
  /^((first|last|full|sur|user|customer|client|company|account|order|card|home|mobile|post|zip|e-?mail|phone|name|address|street|city|code|number|id|iban|ssn|value|note|to|redact)(e?s)?[ _.:-]{0,2})+$/i;

/**
 * A value a line, a sheet's cells, or a JSON list. Commas and semicolons divide only in a `.csv`, so that
 * `Berg, Ann` on a line of its own is one value. Quotes and separators around a value are not part of it.
 */
export function listedValues(file: string, content: string): { value: string; line: number }[] {
  const text = withNewlines(content);
  const rows = listIn(text) ? [{ cells: [text], line: 1 }] : sheetRows(text, /\.csv$/i.test(file));
  return (/\.[ct]sv$/i.test(file) ? withoutHeader(rows) : rows).flatMap(({ cells, line }) =>
    cells
      .flatMap((cell) => listIn(cell) ?? bare(cell))
      .filter((value) => /[^\s[\]]/.test(value))
      .map((value) => ({ value, line })),
  );
}

/** A value that is taken for a label would go unredacted, so only the usual labels count, and a title only above a row of them. */
function withoutHeader<Row extends { cells: string[] }>(rows: Row[]): Row[] {
  const filled = ({ cells }: Row): string[] => cells.map(bare).filter(Boolean);
  const isLabel = (cell: string): boolean => cell.length < 50 && LABEL.test(bare(cell));
  const top = rows.filter((row) => filled(row).length > 0).slice(0, MAX_TITLES + 1);
  const widest = top.find((row) => filled(row).length > 1);
  if (widest && filled(widest).every(isLabel)) return rows.slice(rows.indexOf(widest) + 1);
  const header = widest ?? top.find((row) => filled(row).every(isLabel));
  return rows.map((row) => (row === header ? { ...row, cells: row.cells.filter((cell) => !isLabel(cell)) } : row));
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
