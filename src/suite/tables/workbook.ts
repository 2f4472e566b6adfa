/** Reads one sheet of an Excel workbook as a table of text. */
import { basename } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { type Fault, projectError } from "../../base/errors.js";
import { messageOf } from "../../base/text.js";
import { readBytes } from "../files/source.js";
import { fold, suggest } from "../spelling.js";
import { HEADER_WITHIN_ROWS, isRepeatedHeader, limitRows, placeOnLine, type Table } from "./table.js";

const MAX_MEGABYTES = 20;
const MAX_UNPACKED_MEGABYTES = 200;
/** A cell with an error such as #N/A, or with a formula and no result. The library reads both as empty. */
const BROKEN_CELL =
  /<c (?=[^>]*\br="([A-Z]+)(\d+)")(?:[^>]*\bt="e"|(?![^>]*\bt="str")[^>]*><f\b[^<]*(?:<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>)/g;
const MERGED_CELLS = /<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;

interface Sheet {
  name: string;
  /** Shows what the library leaves out. */
  xml: string;
  rows: (string | undefined)[][];
  /** The row with the most known names or, with none known, the first that holds anything. */
  header: number;
  known: number;
}

/** `wanted` names the sheet. Without it, the sheet is the only one whose header has a known name. */
export async function readSheet(
  file: string,
  wanted: string | undefined,
  isKnown: (column: string) => boolean,
): Promise<Table> {
  const refuse = (fault: Omit<Fault, "file">): never => {
    throw projectError({ ...fault, file });
  };
  const bytes = await readBytes(file, MAX_MEGABYTES, "Save the sheet as CSV.");
  const sheets = await unpack(bytes, isKnown).catch((error) =>
    refuse({
      code: "file.syntax",
      message: `The workbook cannot be read: ${messageOf(error)}.`,
      hint: 'Save it again as .xlsx without a password, or as "CSV UTF-8".',
    }),
  );

  const names = sheets.map(({ name }) => name);
  const fitting = sheets.filter(({ name, known }) => (wanted === undefined ? known > 0 : fold(name) === fold(wanted)));
  if (fitting.length > 1) {
    const message = `The workbook has several sheets that could be meant: ${fitting.map(({ name }) => name).join(", ")}.`;
    refuse({
      code: "cases.several-lists",
      message,
      hint: `Choose one, as in "${basename(file)}#${fitting[0]?.name}".`,
    });
  }
  const { rows, header, xml } =
    fitting[0] ??
    (wanted === undefined ? (sheets.find((one) => one.header >= 0) ?? sheets[0]) : undefined) ??
    refuse({
      code: "cases.no-list",
      message: `The workbook has no sheet "${wanted}".`,
      hint: suggest(wanted ?? "", names),
    });
  limitRows(file, rows.length - 1);

  const columns = (rows[header] ?? []).map((name) => name ?? "");
  // A cell that is merged down is stored in its first row alone, and holds for each.
  for (const [, letters = "", first, last] of xml.matchAll(MERGED_CELLS)) {
    const [top, ...below] = Number(first) > header + 1 ? rows.slice(Number(first) - 1, Number(last)) : [];
    const column = columnIndex(letters);
    for (const cells of below) if (cells.some(Boolean)) cells[column] = top?.[column];
  }
  for (const [, letters = "", digits] of xml.matchAll(BROKEN_CELL)) {
    const [column, line] = [columnIndex(letters), Number(digits)];
    const cells = rows[line - 1];
    if (line > header + 1 && isKnown(columns[column] ?? "") && cells?.some(Boolean) && cells[column] === undefined) {
      const message = `The cell ${letters}${line} holds an error, or a formula that was never calculated.`;
      refuse({ code: "cases.syntax", line, message, hint: "Fix or clear it in the spreadsheet, and save again." });
    }
  }
  const body = [...rows.entries()].filter(
    ([at, cells]) => at > header && cells.some(Boolean) && !isRepeatedHeader(cells, columns),
  );
  return {
    columns,
    rows: body.map(([, cells]) => cells),
    textCells: { decimalComma: false },
    headerLine: header + 1,
    placeOf: (row) => placeOnLine(file, (body[row]?.[0] ?? header) + 1),
  };
}

async function unpack(bytes: Uint8Array, isKnown: (column: string) => boolean): Promise<Sheet[]> {
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      size += originalSize;
      if (size > MAX_UNPACKED_MEGABYTES * 1e6) throw new Error(`it unpacks to over ${MAX_UNPACKED_MEGABYTES} MB`);
      return /^xl\/(worksheets\/[^/]+\.xml|workbook\.xml|_rels\/workbook\.xml\.rels)$/.test(name);
    },
  });
  const xmlOf = sheetXml(parts);
  return (await readWorkbook(bytes, { parseNumber: numberText })).map(({ sheet, data }, index): Sheet => {
    // A sheet that is a chart has no data.
    const rows = (data ?? []).map((cells) => cells.map(cellText));
    const counts = rows
      .slice(0, HEADER_WITHIN_ROWS)
      .map((cells) => cells.filter((cell) => cell && isKnown(cell)).length);
    const known = Math.max(0, ...counts);
    return {
      name: sheet,
      xml: xmlOf[index] ?? "",
      rows,
      known,
      header: known > 0 ? counts.indexOf(known) : rows.findIndex((cells) => cells.some(Boolean)),
    };
  });
}

/** In the order of the workbook's sheets, which need not be that of their files. */
function sheetXml(parts: Record<string, Uint8Array>): string[] {
  const textOf = (name: string): string => strFromU8(parts[`xl/${name}`] ?? new Uint8Array());
  const links = textOf("_rels/workbook.xml.rels").match(/<Relationship [^<>]*/g) ?? [];
  return Array.from(textOf("workbook.xml").matchAll(/<(?:\w+:)?sheet [^<]*?:id="([^"]+)"/g), ([, id]) => {
    const link = links.find((one) => one.includes(` Id="${id}"`));
    return textOf(link?.match(/worksheets\/[^/"]+\.xml/)?.[0] ?? "");
  });
}

function columnIndex(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Excel stores 17 digits and shows 15, so the 0.1 that was typed may be stored as 0.10000000000000001. */
function numberText(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

function cellText(cell: unknown): string | undefined {
  if (cell instanceof Date) {
    // A time alone is stored as a part of the day before 1900.
    const moment = new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString();
    return moment.replace(/^1899-12-3\dT|(T00:00:00)?\.000Z$/g, "");
  }
  return cell === null ? undefined : String(cell).replace(/\r\n?/g, "\n") || undefined;
}
