/** Reads a cell of text as what its field takes. What a field cannot take stays text, for validation to name. */
import { exactInteger, parseJson } from "../../base/json.js";
import { parseExact } from "../tables/records.js";
import type { CaseField } from "./fields.js";

const LISTS_OF_NAMES = /^(tags|expect\.skills|expect\.tools\.(required|forbidden|ordered))/;
const STRUCTURE = /^[[{]/;
/** As `['a', 'b']`, and unlike `[citation]` or `[0-9]+`. */
const QUOTED_LIST = /^\[\s*["'“{].*\w/s;
/** As data frames save an object, `{'id': 7}`, or as a typing error leaves it. */
const QUOTED_OBJECT = /^\{\s*["'“][^\n:]*["'”]\s*:.*\}$/s;
const PYTHON_TEXT = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/gs;

/** The message continues a sentence that starts with the field's name. */
export class BadCell extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export function readCell(cell: string, field: CaseField, decimalComma: boolean): unknown {
  const { path, types, itemTypes } = field;
  const name = path.join(".");
  // Quotes around what looks like JSON keep it text.
  const json = /^"?[[{]/.test(cell) ? readJson(cell) : undefined;
  const isPartial = name.startsWith("expect.json");
  if (isContext(field) && !cell.startsWith("{"))
    return json ?? pythonTexts(cell) ?? (QUOTED_LIST.test(cell) ? brokenJson() : cell);
  // A reference is only shown to checks, so there such text does no harm.
  if (types.length === 0 && !isPartial)
    return json ?? (name !== "reference" && QUOTED_OBJECT.test(cell) ? brokenJson() : cell);
  if (types.includes("array") && (types.includes("string") || itemTypes.length === 0)) {
    // A list's items may be any text, so `[1]` may well be one.
    const isList = Array.isArray(json) && (itemTypes.length === 0 || json.every((item) => typeof item === "string"));
    if (isList || typeof json === "string") return json;
    return json === undefined && QUOTED_LIST.test(cell) ? brokenJson() : cell;
  }
  if (types.includes("string")) return cell;
  if (STRUCTURE.test(cell)) return json ?? brokenJson();
  if (LISTS_OF_NAMES.test(name)) return cell.split(/[,;\n]/).flatMap((item) => item.trim() || []);
  return isPartial ? readLiteral(cell) : readScalar(cell, field, decimalComma);
}

export function isContext({ path }: CaseField): boolean {
  return path.length === 1 && path[0] === "context";
}

/** A list of texts as a data frame saves it: `['a', "it's"]`, or without the commas. */
function pythonTexts(cell: string): string[] | undefined {
  if (!/^\[[\s,]*\]$/.test(cell.replace(PYTHON_TEXT, ""))) return undefined;
  return Array.from(cell.matchAll(PYTHON_TEXT), ([literal]) =>
    literal
      .slice(1, -1)
      .replace(/\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U000(\p{AHex}{5})|(.))/gsu, (_, byte, unit, point, sign: string) =>
        sign
          ? ({ n: "\n", r: "\r", t: "\t" }[sign] ?? sign)
          : String.fromCodePoint(Number.parseInt(byte ?? unit ?? point, 16)),
      ),
  );
}

/** For a field that takes a number, and no text. */
export function readScalar(text: string, { types }: CaseField, decimalComma = false): unknown {
  return types.includes("number") && !types.includes("string") ? readNumber(text, decimalComma) : text;
}

export function readJson(cell: string): unknown {
  return parseJson(cell) === undefined ? undefined : parseExact(cell);
}

function brokenJson(): never {
  const hint = 'Use straight double quotes, as in ["a", "b"] or {"id": 7}. To keep it text, write it as a JSON string.';
  throw new BadCell("is not valid JSON", hint);
}

/** Spreadsheets write `TRUE`. */
function readLiteral(cell: string): unknown {
  const value = readJson(/^(true|false)$/i.test(cell) ? cell.toLowerCase() : cell);
  return value === undefined ? cell : value;
}

/** Where decimals take a comma, a point may group thousands. */
export function readNumber(text: string, decimalComma: boolean): number | bigint | string {
  const [, whole, mark, digits] = /^([+-]?[1-9]\d{0,2})([.,])(\d{3})$/.exec(text) ?? [];
  if (mark === "," || (mark === "." && decimalComma)) {
    throw new BadCell(
      `is ${text}, which may be thousands or decimals`,
      `Write ${whole}${digits} or ${whole}.${digits}0.`,
    );
  }
  const plain = text.replace("−", "-").replace(",", ".");
  if (/^-?\d+$/.test(plain)) return exactInteger(plain);
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : text;
}
