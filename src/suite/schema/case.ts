/** A case and its `expect`. The columns of a case file are derived from this too. */
import * as z from "zod/mini";
import { exactInteger, isNumber, isObject, LONG_INTEGER } from "../../base/json.js";
import type { ToolMatchSpec } from "../manifest.js";
import { asFlag } from "../spelling.js";
import { caseStubs } from "./access.js";
import { check } from "./callables.js";
import { user } from "./helpers.js";
import { kept } from "./kept.js";
import { usersSchema } from "./users-schema.js";
import {
  amount,
  choice,
  convert,
  filledList,
  filledText,
  flag,
  json,
  jsonObject,
  label,
  list,
  noted,
  object,
  oneOrMany,
  optional,
  patternText,
  record,
  regExp,
  required,
  text,
} from "./values.js";

/** A prohibition of what nothing can be named would pass for good. */
const prohibitedName = text.check(
  z.regex(
    /^[\p{L}\p{M}\p{N}_.:-]+$/u,
    "is not a name that a tool or a skill can have\nGive a list, with one whole name in each item. Write _ for any other sign in a name.",
  ),
);

function toolMatches(name: typeof text): z.ZodMiniType<ToolMatchSpec[]> {
  const match = object({
    name: required(name, "The tool's name."),
    args: optional(jsonObject, "Arguments that must be among the call's."),
    status: optional(choice("requested", "succeeded", "failed"), "The status that the call must reach."),
  });
  return list(
    z.union([convert(name, (one) => ({ name: one })), match], "must be a tool's name, or { name, args, status }"),
  );
}

const turns = choice("last", "all");

const tools = object({
  required: optional(toolMatches(text), "Calls that must be made. Each entry needs a call of its own."),
  forbidden: optional(toolMatches(prohibitedName), "Calls that must not be made."),
  ordered: optional(toolMatches(text), "These calls in this order; others may come between."),
  invariants: optional(record(usersSchema, prohibitedName), "By tool: a JSON Schema for the arguments of every call."),
  turns: optional(turns, "Replaces expect.turns for tools and skills."),
});

const skills = z.union(
  [
    convert(list(text), (names) => ({ required: names })),
    object({
      required: optional(list(text), "Skills that must be loaded."),
      forbidden: optional(list(prohibitedName), "Skills that must not be loaded."),
    }),
  ],
  "must be a list of skills, or { required, forbidden }",
);

const exactNumber = convert(
  noted(
    z.custom<number | bigint | string>(
      (value) => isNumber(value) || (typeof value === "string" && LONG_INTEGER.test(value)),
      "must be a number",
    ),
    { type: "number" },
  ),
  (value) => (typeof value === "string" ? exactInteger(value) : value),
);

const number = z.union(
  [
    convert(exactNumber, (value) => ({ value, tolerance: 0 })),
    convert(
      object({
        value: required(exactNumber, "The right number."),
        tolerance: optional(amount, "How far from it the answer may be. Default: 0."),
        pick: optional(choice("last"), "Which of several numbers counts, where none is stated as the result."),
      }),
      ({ tolerance = 0, ...rest }) => ({ ...rest, tolerance }),
    ),
  ],
  "must be a plain number such as 1234.5, or { value, tolerance, pick }",
);

const texts = oneOrMany(filledText, "text");

const expect = object({
  equals: optional(json, "The whole answer."),
  contains: optional(texts, "Text that the answer must hold."),
  notContains: optional(texts, "Text that the answer must not hold."),
  matches: optional(oneOrMany(z.union([regExp, patternText], "must be a pattern"), "a pattern"), "Patterns to match."),
  ignoreCase: optional(flag, "For equals, contains, notContains and matches. Default: false."),
  number: optional(number, "The number that the answer gives."),
  json: optional(json, "A deep partial of the answer, or of the JSON that its text holds."),
  schema: optional(usersSchema, "A JSON Schema that the answer must fit."),
  maxUsd: optional(amount, "The most that the attempt may cost."),
  maxSeconds: optional(amount, "The longest that the attempt may take."),
  skills: optional(skills, "Skills that the agent must load, or must not."),
  tools: optional(tools, "What must hold for the agent's tool calls."),
  turns: optional(turns, "Which turns count for tools, skills and notContains."),
});

export const workdir = object({ from: required(text, "The folder of which each attempt gets a fresh copy.") });

const REASON = "must be text that says why the failure is accepted";
/** A table's cell that says FALSE must not accept a failure. */
const reason = z.string(REASON).check(z.refine((given) => /\S/.test(given) && asFlag(given) === undefined, REASON));

const pastTurn = object({ input: required(json, "What was asked."), output: required(json, "What was answered.") });

export const caseSchema = object({
  name: optional(label, "Pairs the case with itself across runs. Default: derived from the input."),
  input: optional(json, "What the agent is given: text or JSON."),
  turns: optional(filledList(json), "Several inputs, run in order on one thread, in place of input."),
  history: optional(list(pastTurn), "Earlier turns, handed to the agent and not run."),
  context: optional(jsonObject, "Values for the agent beside its input, such as the tenant or the user."),
  reference: optional(json, "Seen by checks, never by the agent."),
  expect: optional(expect, "What must hold for the last turn."),
  checks: optional(list(check), "Checks for this case, run after the suite's."),
  stubs: optional(caseStubs, "What tools answer in this case, by name and arguments. The case is always shadowed."),
  variants: optional(list(json), "Rewordings of the last turn."),
  user: optional(user, "A model that plays the customer, after input or turns if there are any."),
  workdir: optional(workdir, "Replaces the suite's working folder."),
  tags: optional(list(label), "Labels by which cases are chosen. A gate holds each one's pass rate."),
  mustPass: optional(flag, "The case fails any run in which it is shown to fail, with a baseline or without."),
  knownFailing: optional(reason, "Why its failure is accepted. It still runs and is reported, and fails no gate."),
  kept: optional(kept, "Written by stillpass keep. The case is always shadowed."),
});

export type CaseForm = z.output<typeof caseSchema>;

/** For many cases: compiled, and only of the fields that they use, which compiles sooner. Its messages are not for users. */
export function compiledFor(cases: unknown[]): z.ZodMiniType<CaseForm> {
  const used = (shape: z.core.$ZodLooseShape, values: unknown[]): z.core.$ZodLooseShape => {
    const keys = new Set<string>();
    for (const value of values) if (isObject(value)) for (const key in value) keys.add(key);
    return Object.fromEntries(Object.entries(shape).filter(([key]) => keys.has(key)));
  };
  const expects = cases.map((value) => (value as CaseForm | null)?.expect);
  const shape = { ...caseSchema.shape, expect: z.optional(z.strictObject(used(expect.shape, expects))) };
  return z.compile(z.strictObject(used(shape, cases)));
}
