import * as z from "zod/mini";
import type { AccessSpec, CaseStub } from "../options/access.js";
import { anyText, code, convert, json, jsonObject, list, object, optional, record, required, text } from "./values.js";

export const accessShape = {
  readOnly: optional(list(text), "Tools that change nothing, and so run in a shadow run."),
  allowWrites: optional(list(text), "Tools that write only to the attempt's own world, and so run in a shadow run."),
  stubs: optional(
    record(z.union([code, json], "must be JSON, or a function of the tool's arguments")),
    "By tool: what it answers in a shadow run, in place of running.",
  ),
};

const caseStub = object({
  tool: required(text, "The tool's name."),
  args: optional(jsonObject, "Arguments that must be among the call's. Default: any call."),
  result: optional(json, "What it returns."),
  error: optional(anyText, "The message with which it fails."),
}).check(
  z.refine(({ result, error }) => (result === undefined) !== (error === undefined), "needs either `result` or `error`"),
);

/** One stub without its list would be read as the tools `tool` and `result`, and its own tool would run. */
const byTool = record(json).check(
  z.refine(
    (results) => !("tool" in results && ("result" in results || "error" in results)),
    "is one stub: put it in a list",
  ),
);

export const caseStubs: z.ZodMiniType<CaseStub[]> = z.union(
  [list(caseStub), convert(byTool, (results) => Object.entries(results).map(([tool, result]) => ({ tool, result })))],
  "must be a list of { tool, args, result }, or a result by each tool's name",
);

type AccessForm = Partial<z.output<z.ZodMiniObject<typeof accessShape>>>;

/** Adds what a form says to what is known already. Missing when neither says anything. */
export function addAccess(
  known: AccessSpec | undefined,
  { readOnly, allowWrites, stubs }: AccessForm,
): AccessSpec | undefined {
  if (!readOnly && !allowWrites && !stubs) return known;
  return {
    readOnly: [...(known?.readOnly ?? []), ...(readOnly ?? [])],
    allowWrites: [...(known?.allowWrites ?? []), ...(allowWrites ?? [])],
    stubs: { ...known?.stubs, ...stubs },
  };
}
