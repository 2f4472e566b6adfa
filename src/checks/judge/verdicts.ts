/** Reads a judge's reply. What is not plainly a verdict with a reason is not guessed at. */
import { isObject, parseJson, parseJsonOrThrow } from "../../base/json.js";
import { isScale, reachesMark, scoreOfLevel } from "../../suite/criteria.js";
import type { Criterion, Scale } from "../../suite/types.js";
import { bracketedStretches } from "../answer.js";
import type { ParsedReply } from "../ask.js";
import { REASON_PLACEHOLDER } from "./prompt.js";

export interface CriterionVerdict {
  name: string;
  /** A scale without a pass mark is always met. */
  met: boolean;
  /** For a scale: the level that the judge chose, from 1, and its score. */
  level?: number;
  score?: number;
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
  criteria: Record<string, Criterion>,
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
      const verdict = verdictOf(name, criteria[name], entry);
      const copied =
        verdict &&
        [`reason${fold(verdict.reason)}${gradeOf(verdict)}`, `${gradeOf(verdict)}reason${fold(verdict.reason)}`].some(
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
  const agreed = whole.every((verdicts) => verdicts.map(gradeOf).join() === first.map(gradeOf).join());
  return agreed ? { value: first } : { flaw: "holds verdicts that contradict each other" };
}

const gradeOf = ({ met, level }: CriterionVerdict): string => (level === undefined ? `met${met}` : `level${level}`);

function verdictOf(name: string, criterion: Criterion | undefined, entry: unknown): CriterionVerdict | undefined {
  if (!isObject(entry) || typeof entry.reason !== "string") return undefined;
  const reason = entry.reason.trim();
  // A model that hands the form back unfilled has judged nothing.
  const unfilled = fold(reason) === "" || fold(reason) === fold(REASON_PLACEHOLDER);
  if (unfilled) return undefined;
  if (isScale(criterion)) return levelVerdict(name, criterion, entry.level, reason);
  const met = WORDS.get(typeof entry.met === "string" ? entry.met.toLowerCase() : entry.met);
  return met === undefined ? undefined : { name, met, reason };
}

function levelVerdict(name: string, criterion: Scale, given: unknown, reason: string): CriterionVerdict | undefined {
  const level = criterion.scale.findIndex((_, index) => given === index + 1 || given === `${index + 1}`) + 1;
  if (level === 0) return undefined;
  const score = scoreOfLevel(criterion, level);
  return { name, met: reachesMark(score, criterion.passAt ?? 0), reason, level, score };
}
