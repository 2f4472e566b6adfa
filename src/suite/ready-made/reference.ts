/** What the ready-made checks read from a case's reference. */

import { asText, isNumber, isObject, type Json } from "../../base/json.js";
import { isScale } from "../criteria.js";
import type { CheckSpec } from "../manifest.js";
import type { RetrievalSpec } from "./types.js";

/** The right answer: `reference.answer`, or else the whole reference, unless that only lists sources. */
export function referenceAnswer(reference: Json | undefined): string | undefined {
  const hasParts = isObject(reference) && ("answer" in reference || "sources" in reference);
  return asText((hasParts ? reference.answer : reference) ?? "").trim() || undefined;
}

/** `undefined` unless `reference.sources` is a list of texts or numbers, or a table's cell of them. */
export function referenceSources(reference: Json | undefined, match: RetrievalSpec["match"]): string[] | undefined {
  const given = isObject(reference) ? reference.sources : undefined;
  // A cell that starts like a list and is not JSON would be split into nonsense.
  if (given === undefined || (typeof given === "string" && /^\[\s*["'“]/.test(given))) return undefined;
  const isCell = typeof given === "string" && match !== "contains";
  if (isCell && /^\s*\[[^\]]*[,;][^\]]*\]\s*$/.test(given)) return undefined;
  // Several columns that are mapped to one field make an object.
  const items = isCell ? given.split(/[,;\n]/) : isObject(given) ? Object.values(given) : [given].flat();
  if (!items.every((item) => typeof item === "string" || isNumber(item))) return undefined;
  return items.flatMap((item) => String(item).trim() || []);
}

/** What the check needs of a case's reference and does not find there. */
export function lackingIn(reference: Json | undefined, run: CheckSpec["run"]): string | undefined {
  if ("measure" in run && run.measure !== "similarity")
    return referenceSources(reference, run.match) ? undefined : "a list of texts in `reference.sources`";
  const needsAnswer = "measure" in run || ("judge" in run && run.judge.reference === "required");
  return needsAnswer && referenceAnswer(reference) === undefined ? "a `reference`, or `reference.answer`" : undefined;
}

export function passMarkOf(run: CheckSpec["run"]): number | undefined {
  if ("measure" in run) return run.passAt;
  return "judge" in run ? Object.values(run.judge.criteria).find(isScale)?.passAt : undefined;
}
