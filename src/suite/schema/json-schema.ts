/** JSON Schemas for editors of YAML suites and configs. */
import * as z from "zod/mini";
import { isObject, type JsonObject } from "../../base/json.js";
import { caseSchema } from "./case.js";
import { configSchema } from "./config.js";
import { casesWith, suiteSchema } from "./suite.js";

const ANCHORS = { patternProperties: { "^x-": { description: "Holds anchors, and is not read otherwise." } } };

export function suiteJsonSchema(): JsonObject {
  return {
    ...toJsonSchema(z.extend(suiteSchema, { cases: casesWith(caseSchema) })),
    ...ANCHORS,
    title: "Stillpass suite",
  };
}

export function configJsonSchema(): JsonObject {
  return { ...toJsonSchema(configSchema), ...ANCHORS, title: "Stillpass config" };
}

export function toJsonSchema(schema: z.ZodMiniType): JsonObject {
  const all = z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" });
  const withoutCode = (key: string, value: unknown): unknown =>
    key === "anyOf" && Array.isArray(value) ? value.filter((form) => !needsCode(form)) : value;
  return JSON.parse(JSON.stringify(all, withoutCode));
}

function needsCode(form: unknown): boolean {
  if (!isObject(form)) return false;
  return form.codeOnly === true || Object.values(form.properties ?? {}).some(needsCode);
}
