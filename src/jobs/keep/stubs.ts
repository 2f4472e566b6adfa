/** A job's tool results as the stubs of its case, so that the case does not ask today's data. */
import type { Fault } from "../../base/errors.js";
import { groupBy } from "../../base/group-by.js";
import {
  asText,
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
} from "../../base/json.js";
import { formatCount, listSome } from "../../base/text.js";
import { accessOf, DEFAULT_STUB, ownStub } from "../../gateway/index.js";
import type { AccessSpec, CaseStub } from "../../suite/options/access.js";
import { isCodeRef } from "../../suite/serialize.js";
import { isNamed } from "../../trace/frameworks.js";
import type { CodeStep, Step, ToolStep, Trace } from "../../trace/types.js";
import { defined } from "../../wire/index.js";
import type { Job } from "../job.js";
import type { Redaction } from "./redaction.js";
import { MARKS } from "./redactor.js";

const MAX_RESULT_LENGTH = 100_000;

export function stubsOf(job: Job, access: AccessSpec | undefined, redaction: Redaction, notes: Fault[]): CaseStub[] {
  const steps = job.trace?.steps ?? [];
  const parents = new Set(steps.flatMap(({ kind, parent }) => (kind === "model" ? (parent ?? []) : [])));
  // A tool after which no model was called may be what broke, and its stub would hide that.
  const seen = steps.slice(0, steps.findLastIndex(({ kind }) => kind === "model") + 1);
  const calls = seen.filter(hasResult).filter((step) => !parents.has(step.id) && !servesAttempt(access, step.name));
  const tooLong = calls.filter(({ result, error }) => asText(error ?? result).length > MAX_RESULT_LENGTH);
  if (tooLong.length > 0) {
    const names = listSome([...new Set(tooLong.map(({ name }) => name))], 3, String);
    const message = `A result of ${redaction.of(names)} is over ${formatCount(MAX_RESULT_LENGTH)} characters, so the case has no stub for it.`;
    notes.push({ code: "keep.stub-too-long", message });
  }
  const stubs = calls
    .filter((call) => !tooLong.includes(call))
    .map(({ name, args, result, error }): CaseStub => {
      const open = openArgs(args, redaction);
      return defined({
        tool: redaction.of(name),
        args: Object.keys(open).length > 0 ? open : undefined,
        ...(error === undefined
          ? { result: redaction.of(structured(result ?? null)) }
          : { error: redaction.of(asText(result ?? error)) }),
      });
    });
  return [...groupBy(stubs, ({ tool, args }) => canonicalJson([tool, args])).values()].flatMap(withoutRepeatsAtEnd);
}

/** An agent need not pass a mark on, so arguments that hold one are left open. */
export function openArgs(args: Json, redaction: Redaction): JsonObject {
  const redacted = redaction.of(args);
  const entries = isObject(redacted) ? Object.entries(redacted) : [];
  return Object.fromEntries(entries.filter((entry) => stringifyJson(entry).search(MARKS) < 0));
}

/** The tools that the case has stubs for, and that this attempt called with arguments which none of them fits. */
export function missedStubs(stubs: CaseStub[], trace: Trace | null): string[] {
  return (trace?.steps ?? []).flatMap((step) => {
    if (!hasResult(step) || (step.stubbed && step.result !== DEFAULT_STUB)) return [];
    return stubs.find(({ tool }) => isNamed(step.name, tool))?.tool ?? [];
  });
}

/** A skill's text and a delegate's answer are the agent's own, and a fix may lie in them. */
function hasResult(step: Step): step is ToolStep | CodeStep {
  const isLookup = step.kind === "retrieval" || (step.kind === "tool" && !step.delegation && !step.skill);
  return isLookup && (step.result !== undefined || step.error !== undefined);
}

/** Such a tool or stub writes to the attempt's own state, which checks may read. */
function servesAttempt(access: AccessSpec | undefined, tool: string): boolean {
  return accessOf(access, tool) === "allowed" || isCodeRef(ownStub(access, tool));
}

/** JSON is easier to read and edit as such, but the model must get the very same text. */
function structured(result: Json): Json {
  const parsed = typeof result === "string" && /^[[{]/.test(result) ? parseJson(result) : undefined;
  return parsed !== undefined && stringifyJson(parsed) === result ? parsed : result;
}

/** The last stub answers every later call anyway. */
function withoutRepeatsAtEnd(stubs: CaseStub[]): CaseStub[] {
  const last = canonicalJson(stubs.at(-1));
  return stubs.slice(0, stubs.findLastIndex((stub) => canonicalJson(stub) !== last) + 2);
}
