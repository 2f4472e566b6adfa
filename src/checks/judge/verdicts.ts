/** Reads a judge's reply. What is not plainly a verdict with a reason is not guessed at. */
import { isObject, parseJson, parseJsonOrThrow } from "../../base/json.js";
import { bracketedStretches } from "../answer.js";
import type { ParsedReply } from "../ask.js";
import { REASON_PLACEHOLDER } from "./prompt.js";

export interface CriterionVerdict {
  name: string;
  met: boolean;
  reason: string;
}

const WORDS = new Map<unknown, boolean>([
  [true, true],
  [false, false],
  ["true", true],
  ["false", false],
  ["yes", true],
  ["no", false],
]);

const fold = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** `record` is what the judge was shown: a verdict that it only copied from there is the agent's, not its own. */
export function readVerdicts(
  reply: string,
  criteria: Record<string, string>,
  record: string,
): ParsedReply<CriterionVerdict[]> {
  const objects = bracketedStretches(reply)
    .map((text): unknown => parseJson(text))
    .filter(isObject);
  if (objects.length === 0) return { flaw: "holds no JSON object" };

  const names = Object.keys(criteria);
  const shown = fold(record.replace(/\\+[nrt]/g, ""));
  // A weak model fills the form with what it was shown. One word may be the same by chance.
  const { task, answer } = parseJsonOrThrow(record) as Record<string, unknown>;
  const echoes = [task, answer].flatMap((text) => (typeof text === "string" && /\S\s+\S/.test(text) ? fold(text) : []));
  const readings = objects.map((object) => {
    const byName = isObject(object.criteria) && !("criteria" in criteria) ? object.criteria : object;
    return names.flatMap((name) => {
      const entry = Object.hasOwn(byName, name)
        ? byName[name]
        : Object.entries(byName).find(([key]) => fold(key) === fold(name))?.[1];
      const verdict = verdictOf(name, entry);
      const copied =
        verdict &&
        [`reason${fold(verdict.reason)}met${verdict.met}`, `met${verdict.met}reason${fold(verdict.reason)}`].some(
          (text) => shown.includes(text),
        );
      return verdict && !copied && !echoes.includes(fold(verdict.reason)) ? verdict : [];
    });
  });

  const whole = readings.filter((verdicts) => verdicts.length === names.length);
  const [first] = whole;
  if (!first) {
    const best = readings.reduce((a, b) => (b.length > a.length ? b : a));
    const missing = names.filter((name) => !best.some((verdict) => verdict.name === name));
    return { flaw: `gives no reason and verdict of its own for ${missing.map((name) => `"${name}"`).join(", ")}` };
  }
  const agreed = whole.every((verdicts) => verdicts.every(({ met }, index) => met === first[index]?.met));
  return agreed ? { value: first } : { flaw: "holds verdicts that contradict each other" };
}

function verdictOf(name: string, entry: unknown): CriterionVerdict | undefined {
  if (!isObject(entry) || typeof entry.reason !== "string") return undefined;
  const met = WORDS.get(typeof entry.met === "string" ? entry.met.toLowerCase() : entry.met);
  const reason = entry.reason.trim();
  // A model that hands the form back unfilled has judged nothing.
  const unfilled = fold(reason) === "" || fold(reason) === fold(REASON_PLACEHOLDER);
  return met === undefined || unfilled ? undefined : { name, met, reason };
}
