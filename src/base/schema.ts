/** Validates a value against a user's JSON Schema or Standard Schema. */
import type { OutputUnit, Validator } from "@cfworker/json-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type JsonObject, rounded } from "./json.js";

export interface Issue {
  path: string;
  message: string;
}

/** By the schema's text, since every attempt brings its own copy of the object. */
const validators = new Map<string, Validator>();
const MAX_VALIDATORS = 256;

/** Some libraries' schemas are functions. */
export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return Object(value) === value && "~standard" in (value as object);
}

export function showIssue({ path, message }: Issue): string {
  return path ? `${path}: ${message}` : message;
}

export function standardIssues({ issues }: StandardSchemaV1.Result<unknown>): Issue[] | undefined {
  return issues?.map(({ path = [], message }) => ({
    path: path.map((part) => String(typeof part === "object" ? part.key : part)).join("."),
    message,
  }));
}

/** Throws if the schema itself cannot be used. */
export async function jsonIssues(schema: JsonObject, value: unknown): Promise<Issue[] | undefined> {
  const { valid, errors } = (await validatorFor(schema)).validate(rounded(value));
  return valid ? undefined : errors.filter(isCause).map(toIssue);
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
