/** Validates a value against a JSON Schema or a Standard Schema. */
import type { OutputUnit, Validator } from "@cfworker/json-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json, JsonObject } from "../base/json.js";
import { clip, messageOf } from "../base/text.js";
import type { CodeRef } from "../suite/manifest.js";
import { listSome, type Masker } from "./findings.js";
import type { Grading } from "./types.js";
import { Undecided } from "./undecided.js";

export type AnySchema = StandardSchemaV1 | JsonObject;

/** By the schema's text, since every attempt brings its own copy of the object. */
const validators = new Map<string, Validator>();
const MAX_VALIDATORS = 256;

export function resolve(spec: CodeRef | JsonObject, grading: Grading): unknown {
  return "$code" in spec ? grading.lookUp(spec as CodeRef) : spec;
}

/** Some libraries' schemas are functions. */
export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return Object(value) === value && "~standard" in (value as object);
}

/** Most keywords of JSON Schema let any text through, so text is only held against a schema that speaks of it. */
export function mayDescribeText(schema: AnySchema): boolean {
  if (isStandardSchema(schema)) return true;
  return [schema.type].flat().includes("string") || ["enum", "const", "pattern"].some((keyword) => keyword in schema);
}

/** What is wrong with the value, or `undefined` when it fits. */
export async function misfit(schema: AnySchema, value: Json, masker: Masker): Promise<string | undefined> {
  const issues = isStandardSchema(schema) ? await standardIssues(schema, value) : await jsonIssues(schema, value);
  return (
    issues && listSome(issues, 3, ({ path, message }) => clip(masker.mask(path ? `${path}: ${message}` : message), 160))
  );
}

interface Issue {
  path: string;
  message: string;
}

async function standardIssues(schema: StandardSchemaV1, value: Json): Promise<Issue[] | undefined> {
  const { issues } = await schema["~standard"].validate(structuredClone(value));
  return issues?.map(({ path = [], message }) => ({
    path: path.map((part) => String(typeof part === "object" ? part.key : part)).join("."),
    message,
  }));
}

async function jsonIssues(schema: JsonObject, value: Json): Promise<Issue[] | undefined> {
  try {
    const { valid, errors } = (await validatorFor(schema)).validate(value);
    return valid ? undefined : errors.filter(isCause).map(toIssue);
  } catch (thrown) {
    throw new Undecided(`the JSON Schema cannot be used: ${messageOf(thrown).split("\n")[0]}`);
  }
}

/** The validator reports each enclosing keyword just before the errors inside it. */
function isCause(error: OutputUnit, index: number, errors: OutputUnit[]): boolean {
  return error.keyword !== "false"
    ? !errors[index + 1]?.keywordLocation.startsWith(`${error.keywordLocation}/`)
    : index === 0;
}

function toIssue({ instanceLocation, error }: OutputUnit): Issue {
  return { path: decodeURI(instanceLocation.slice(2)).replaceAll("/", "."), message: error.replace(/\.$/, "") };
}

async function validatorFor(schema: JsonObject): Promise<Validator> {
  const key = JSON.stringify(schema);
  let validator = validators.get(key);
  if (!validator) {
    const { Validator } = await import("@cfworker/json-schema");
    // Without a type, `required` and `properties` would let every number and list through.
    const implied = "required" in schema || "properties" in schema ? { type: "object" } : {};
    validator = new Validator({ ...implied, ...JSON.parse(key) }, { shortCircuit: false });
    if (validators.size >= MAX_VALIDATORS) validators.clear();
    validators.set(key, validator);
  }
  return validator;
}
