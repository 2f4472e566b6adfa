/** What an agent's own code and tools gave to its model. A cassette holds all of it, so a preview must show it. */
import { type Json, parseJson, stringifyJson } from "../../base/json.js";
import type { Step, Trace } from "../../trace/types.js";
import { mapLeaves } from "./redactor.js";

export interface Supplied {
  /** A message's role, or the name of a tool or a step. */
  from: string;
  value: Json;
}

export function suppliedIn(trace: Trace | null): Supplied[] {
  const all = (trace?.steps ?? []).flatMap((step): Supplied[] =>
    step.kind === "model"
      ? step.messages.flatMap(({ role, text }) =>
          text && role !== "assistant" && role !== "tool" ? { from: `${role} message`, value: text } : [],
        )
      : resultOf(step),
  );
  return [...new Map(all.map((one) => [stringifyJson(one), one])).values()];
}

/** The tools and steps that returned a word which `previewed` lacks. Words, since two traces may format a result differently. */
export function unpreviewedIn(trace: Trace | null, previewed: unknown): string[] {
  const known = new Set(wordsIn(previewed));
  const results = (trace?.steps ?? []).flatMap(resultOf);
  return [
    ...new Set(results.flatMap(({ from, value }) => (wordsIn(value).every((word) => known.has(word)) ? [] : from))),
  ];
}

/** A stub's result comes from the suite. */
function resultOf(step: Step): Supplied[] {
  if (step.kind === "model" || step.kind === "request" || step.stubbed) return [];
  const value = step.result ?? step.error;
  return value === undefined ? [] : [{ from: step.name, value }];
}

function wordsIn(value: unknown): string[] {
  const texts: string[] = [];
  const add = (leaf: string | number | bigint): string => {
    const inner = typeof leaf === "string" && /^\s*[[{"]/.test(leaf) ? parseJson(leaf) : undefined;
    if (inner === undefined) texts.push(String(leaf));
    else mapLeaves(inner, add, add);
    return "";
  };
  mapLeaves(value, add, add);
  return texts.flatMap((text) => text.match(/[\p{L}\p{N}]+/gu) ?? []);
}
