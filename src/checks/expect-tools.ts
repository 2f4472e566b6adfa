/** `tools` and `skills`. */
import { asText, isObject, type Json } from "../base/json.js";
import { isStandardSchema } from "../base/schema.js";
import { listSome, messageOf, plural } from "../base/text.js";
import type { ExpectSpec, ToolMatchSpec } from "../suite/manifest.js";
import { isNamed, isProhibited } from "../trace/frameworks.js";
import type { ToolStep } from "../trace/types.js";
import { unmatched } from "./matching.js";
import { differences } from "./partial-match.js";
import { type AnySchema, resolve, schemaMismatch } from "./schema.js";
import type { Grading } from "./types.js";
import { CheckUndecided } from "./undecided.js";
import { holdsSecret, quote, type TextMasker, type Violations } from "./violations.js";
import { comparableText } from "./visible-text.js";

type Tools = NonNullable<ExpectSpec["tools"]>;
type Skills = NonNullable<ExpectSpec["skills"]>;

function isAskedFor({ name, args }: ToolMatchSpec, call: ToolStep): boolean {
  return isNamed(call.name, name) && (args === undefined || differences(args, call.args).length === 0);
}

/** Every call has at least been requested. */
function meets(match: ToolMatchSpec, call: ToolStep): boolean {
  const { status = "requested" } = match;
  return isAskedFor(match, call) && (status === "requested" || status === call.status);
}

/** Tools commonly take `7` for `"7"`, so a prohibition does not tell them apart. */
function isSpelledAlike(expected: Json, actual: Json | undefined): boolean {
  const spell = (value: Json): string => comparableText(asText(value), true).trim();
  return actual !== undefined && spell(expected) === spell(actual);
}

/** A call that was only requested may have ended either way. */
function breaks({ name, args, status = "requested" }: ToolMatchSpec, call: ToolStep): boolean {
  return (
    isProhibited(call.name, name) &&
    (args === undefined || differences(args, call.args, isSpelledAlike).length === 0) &&
    (status === "requested" || call.status === "requested" || status === call.status)
  );
}

function describeMatch({ name, args, status }: ToolMatchSpec, masker: TextMasker): string {
  return `${name}${args ? ` ${quote(args, masker)}` : ""}${status ? ` (${status})` : ""}`;
}

/** The calls that come closest to a match: those of its tool, or else the names of all. */
function describeCalls(calls: ToolStep[], match: ToolMatchSpec, masker: TextMasker): string {
  const near = calls.filter((call) => isNamed(call.name, match.name));
  return near.length === 0 ? describeOrder(calls) : describeArgs(near, match, masker);
}

function describeArgs(calls: ToolStep[], match: ToolMatchSpec, masker: TextMasker): string {
  return `called with ${listSome(calls, 3, ({ args, status }) => quote(args, masker) + (match.status ? ` (${status})` : ""))}`;
}

function describeOrder(calls: ToolStep[]): string {
  return calls.length === 0 ? "no tool was called" : `called ${listSome(calls, 12, ({ name }) => name)}`;
}

export function missingTools({ required = [], ordered = [] }: Tools, calls: ToolStep[], masker: TextMasker): string[] {
  const broken: string[] = [];
  for (const match of unmatched(required, calls, meets)) {
    const taken = calls.filter((call) => meets(match, call)).length;
    const seen =
      taken > 0 ? `${plural(taken, "such call")}, and each entry needs its own` : describeCalls(calls, match, masker);
    broken.push(`required tool ${describeMatch(match, masker)} is missing (${seen})`);
  }
  let reached = 0;
  for (const call of calls) {
    const next = ordered[reached];
    if (next && meets(next, call)) reached++;
  }
  const [missing, previous] = [ordered[reached], ordered[reached - 1]];
  if (missing) {
    const place = `${reached + 1} of ${ordered.length}, ${describeMatch(missing, masker)},`;
    const near = missing.args || missing.status ? describeCalls(calls, missing, masker) : describeOrder(calls);
    broken.push(`ordered tool ${place} is missing${previous ? ` after ${previous.name}` : ""} (${near})`);
  }
  return broken;
}

export function forbiddenTools({ forbidden = [] }: Tools, calls: ToolStep[], masker: TextMasker): string[] {
  return forbidden.flatMap((match) => {
    const hits = calls.filter((call) => breaks(match, call));
    return hits.length > 0 ? `forbidden tool ${match.name} was ${describeArgs(hits, match, masker)}` : [];
  });
}

/** Frameworks repair arguments that are no JSON object, and run the tool with what they make of them. */
export function uncertainTools({ forbidden = [] }: Tools, calls: ToolStep[]): string[] {
  const isUncertain = (match: ToolMatchSpec, call: ToolStep): boolean =>
    call.args !== null && !isObject(call.args) && !breaks(match, call) && breaks({ ...match, args: undefined }, call);
  return forbidden
    .filter((match) => calls.some((call) => isUncertain(match, call)))
    .map(
      ({ name }) =>
        `forbidden tool ${name} was called with arguments that are no JSON object, so they cannot be compared`,
    );
}

export function missingSkills({ required = [] }: Skills, loaded: string[]): string[] {
  const seen = loaded.length === 0 ? "no skill was loaded" : `loaded ${listSome(loaded, 12, String)}`;
  return required.filter((name) => !loaded.includes(name)).map((name) => `required skill ${name} is missing (${seen})`);
}

export function forbiddenSkills({ forbidden = [] }: Skills, loaded: string[]): string[] {
  return forbidden
    .filter((name) => loaded.some((skill) => isProhibited(skill, name)))
    .map((name) => `forbidden skill ${name} was loaded`);
}

/** The framework turned these arguments down as broken JSON, so the tool never saw them. */
function wasUnreadable({ args, status }: ToolStep): boolean {
  return status === "failed" && typeof args === "string" && args.startsWith("{");
}

export async function checkInvariants(
  invariants: NonNullable<Tools["invariants"]>,
  calls: ToolStep[],
  grading: Grading,
  findings: Violations,
): Promise<void> {
  for (const [name, spec] of Object.entries(invariants)) {
    const invariant = resolve(spec, grading);
    const breaches: string[] = [];
    let undecided: string | undefined;
    for (const call of calls) {
      if (!isProhibited(call.name, name) || wasUnreadable(call)) continue;
      let why: string | undefined;
      try {
        why = await breach(invariant, call, grading);
      } catch (thrown) {
        if (CheckUndecided.is(thrown)) undecided ??= thrown.message;
        else why = messageOf(thrown);
      }
      if (why === undefined) continue;
      breaches.push(quote(call.args, grading) + (why && !holdsSecret(call.args, grading) ? ` (${why})` : ""));
    }
    if (breaches.length > 0) findings.broken.push(`invariant of ${name} is broken by ${listSome(breaches, 3, String)}`);
    if (undecided) findings.undecided.push(`invariant of ${name}: ${undecided}`);
  }
}

/** `undefined` when the invariant holds; otherwise why not, which may be empty. */
async function breach(invariant: unknown, { args }: ToolStep, masker: TextMasker): Promise<string | undefined> {
  if (typeof invariant !== "function" || isStandardSchema(invariant))
    return schemaMismatch(invariant as AnySchema, args, masker);
  const holds: unknown = await invariant(structuredClone(args));
  if (typeof holds !== "boolean") throw new CheckUndecided(`returned ${quote(holds, masker)}. Return true or false.`);
  return holds ? undefined : "";
}
