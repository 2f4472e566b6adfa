/** The fields that a column can fill, and how a cell of text is read for each. */
import type { core } from "zod/mini";
import { parseJson } from "../../base/json.js";
import { toJsonSchema } from "../json-schema.js";
import { caseSchema } from "../schema/case.js";
import { fold } from "../spelling.js";
import { parseExact } from "./records.js";

type Node = core.JSONSchema.JSONSchema;

export interface Field {
  path: string[];
  /** The JSON types that it takes. None means any. */
  types: string[];
  /** The same for its items, if it takes a list. */
  itemTypes: string[];
  /** It takes keys of the user's choosing. */
  open: boolean;
}

function formsOf(node: Node): Node[] {
  return node.anyOf ? node.anyOf.flatMap(formsOf) : [node];
}

function fieldsIn(node: Node, path: string[]): Field[] {
  const forms = formsOf(node);
  const typesOf = (nodes: Node[]): string[] => nodes.flatMap(({ type }) => type ?? []);
  const types = typesOf(forms);
  const itemTypes = typesOf(forms.flatMap(({ items }) => (items ? formsOf(items as Node) : [])));
  const inner = forms
    .flatMap(({ properties }) => Object.entries(properties ?? {}))
    .flatMap(([key, child]) => fieldsIn(child as Node, [...path, key]));
  const open = inner.length === 0 && (types.length === 0 || types.includes("object"));
  return [{ path, types, itemTypes, open }, ...inner];
}

const FIELDS = fieldsIn(toJsonSchema(caseSchema), []).slice(1);
const BY_NAME = new Map(FIELDS.map((field) => [fold(field.path.join("")), field]));

export const FIELD_NAMES = FIELDS.map(({ path }) => path.join("."));

/** Our own names match in any case or spacing; the user's keys, as in `context.userId`, stay as written. */
export function findField(name: string): Field | undefined {
  const parts = name.split(".").map((part) => part.trim());
  for (let length = 1; length <= parts.length; length++) {
    const field = BY_NAME.get(fold(parts.slice(0, length).join("")));
    if (field && length === parts.length) return field;
    if (field?.open) return { path: [...field.path, ...parts.slice(length)], types: [], itemTypes: [], open: true };
  }
  return undefined;
}

/** Thrown for a cell that was meant as JSON, and is not. */
export class BrokenJson extends Error {}

const LISTS_OF_NAMES = /^(tags|expect\.skills|expect\.tools\.(required|forbidden|ordered))/;

/** What a field cannot take is left as text, for validation to name. */
export function readCell(cell: string, { path, types, itemTypes }: Field): unknown {
  const name = path.join(".");
  const takesText = types.length === 0 || types.includes("string");
  const structure = /^"?[[{]/.test(cell) ? readJson(cell) : undefined;
  if (name.startsWith("expect.json")) return structure ?? (/^[[{]/.test(cell) ? broken() : readScalar(cell));
  if (types.length === 0) return structure ?? cell;
  if (types.includes("array")) {
    if (takesText ? isListOfText(structure) : structure !== undefined) return structure;
    if (structure === undefined && /^\[\s*["'“{].*\w/s.test(cell)) return broken();
    if (LISTS_OF_NAMES.test(name)) return cell.split(/\s*[,;\n]\s*/).filter(Boolean);
    return itemTypes.length === 0 || takesText || !/^[[{]/.test(cell) ? cell : broken();
  }
  if (takesText) return cell;
  if (/^[[{]/.test(cell)) return structure ?? broken();
  if (types.includes("boolean")) return /^(true|yes|1)$/i.test(cell) || (/^(false|no|0)$/i.test(cell) ? false : cell);
  return types.includes("number") ? readNumber(cell) : cell;
}

export function readJson(cell: string): unknown {
  return parseJson(cell) === undefined ? undefined : parseExact(cell);
}

function broken(): never {
  throw new BrokenJson();
}

function isListOfText(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

/** Spreadsheets write `TRUE`. */
function readScalar(cell: string): unknown {
  const value = readJson(/^(true|false)$/i.test(cell) ? cell.toLowerCase() : cell);
  return value === undefined ? cell : value;
}

/** A comma before three digits may group thousands or start the decimals, so that one is not read. */
function readNumber(cell: string): number | string {
  const plain = cell.replace("−", "-").replace(/^([+-]?(?:0|\d+(?!\d|,\d{3}$))),(?=\d+$)/, "$1.");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : cell;
}
