/** What the user hands to `keep` as text: values to redact, and an `expect`. */
import { usageError } from "../../base/errors.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { formatCount } from "../../base/text.js";
import { parseYaml, withNewlines } from "../../suite/files/source.js";
import { Faults, inside, rootOf } from "../../suite/resolve/faults.js";
import { reportIssues } from "../../suite/resolve/validate.js";
import { caseSchema } from "../../suite/schema/case.js";
import { listedValues } from "../../suite/tables/values.js";
import type { NamedValue } from "./redaction.js";

const MAX_VALUES = 1000;
const MAX_VALUE_LENGTH = 2000;

export function valuesIn(text: string, file: string): NamedValue[] {
  const refuse = (message: string, hint: string, line?: number): never => {
    throw usageError("keep.bad-values", message, { file, line, hint });
  };
  if (/[\0\ufffd]/.test(text)) refuse("The values are not UTF-8 text.", "Save them as UTF-8, one a line.");
  const values = listedValues(file, text).map(({ value, line }) => {
    if (value.length > MAX_VALUE_LENGTH)
      refuse(`The value is over ${formatCount(MAX_VALUE_LENGTH)} characters.`, "Write one value a line.", line);
    return { of: `${file}:${line}`, value };
  });
  if (values.length === 0) refuse("There is no value to redact.", "Write one value a line.");
  if (values.length > MAX_VALUES)
    refuse(`There are over ${formatCount(MAX_VALUES)} values.`, "Give only those that this job may hold.");
  return values;
}

/** YAML or JSON, with or without an `expect:` around it. */
export async function expectIn(text: string, file: string): Promise<JsonObject> {
  const source = await parseYaml(file, withNewlines(text));
  const { value } = source;
  const isWrapped = isObject(value) && Object.keys(value).join() === "expect";
  const expect = isWrapped ? value.expect : value;
  if (!isObject(expect) || Object.keys(expect).length === 0) {
    throw usageError("keep.bad-expect", "This holds no expectation.", { file, hint: "For example: contains: refund" });
  }
  const faults = new Faults();
  const place = inside(rootOf(source, "cases"), ...(isWrapped ? ["expect"] : []));
  reportIssues(caseSchema.shape.expect.safeParse(expect).error?.issues ?? [], expect, place, faults);
  if (faults.count > 0) throw faults.toError();
  return expect as JsonObject;
}
