/** The fields that a column can fill. */
import type { core } from "zod/mini";
import { caseSchema } from "../schema/case.js";
import { toJsonSchema } from "../schema/json-schema.js";
import { fold } from "../spelling.js";

type SchemaNode = core.JSONSchema.JSONSchema;

export interface CaseField {
  path: string[];
  /** The JSON types that it takes. None means any. */
  types: string[];
  /** The same for its items, if it takes a list. */
  itemTypes: string[];
  /** The field takes keys of the user's choosing. */
  open: boolean;
}

function formsOf(node: SchemaNode): SchemaNode[] {
  return node.anyOf ? node.anyOf.flatMap(formsOf) : [node];
}

function fieldsIn(node: SchemaNode, path: string[]): CaseField[] {
  const forms = formsOf(node);
  const typesOf = (nodes: SchemaNode[]): string[] => nodes.flatMap(({ type }) => type ?? []);
  const types = typesOf(forms);
  const itemTypes = typesOf(forms.flatMap(({ items }) => (items ? formsOf(items as SchemaNode) : [])));
  const inner = forms
    .flatMap(({ properties }) => Object.entries(properties ?? {}))
    .flatMap(([key, child]) => fieldsIn(child as SchemaNode, [...path, key]));
  const open = inner.length === 0 && (types.length === 0 || types.includes("object"));
  return [{ path, types, itemTypes, open }, ...inner];
}

const FIELDS = fieldsIn(toJsonSchema(caseSchema), []).slice(1);
const BY_NAME = new Map(FIELDS.map((field) => [fold(field.path.join("")), field]));
/** A user's dot may also stand for a space, as in `expect.not.contains`. */
const MAX_DEPTH = 2 * Math.max(...FIELDS.map(({ path }) => path.length));

export const FIELD_NAMES = FIELDS.map(({ path }) => path.join("."));

/** Our own names match in any case or spacing; the user's keys, as in `context.userId`, stay as written. */
export function findField(name: string): CaseField | undefined {
  const parts = name.split(".").map((part) => part.trim().replace(/^\$file$/i, "$file"));
  for (let length = 1; length <= Math.min(parts.length, MAX_DEPTH); length++) {
    const field = BY_NAME.get(fold(parts.slice(0, length).join("")));
    if (field && length === parts.length) return field;
    if (field?.open) return { path: [...field.path, ...parts.slice(length)], types: [], itemTypes: [], open: true };
  }
  return undefined;
}
