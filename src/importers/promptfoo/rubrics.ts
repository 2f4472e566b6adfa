/** Model-graded assertions as criteria for Stillpass's judge. */
import { asText } from "../../base/json.js";
import type { Criterion } from "../../suite/types.js";

/** The models that promptfoo itself takes when a config names none. */
export const DEFAULT_GRADER = "openai/gpt-6-sol";
export const DEFAULT_EMBEDDER = "openai/text-embedding-3-large";

export const RUBRIC_TYPES = ["llm-rubric", "model-graded-closedqa", "factuality", "model-graded-factuality", "g-eval"];
const G_EVAL_THRESHOLD = 0.7;
const LEVELS = ["Not at all", "Slightly", "In part", "Mostly", "Fully"];

export function criterionOf(type: string, value: unknown, threshold: number | undefined): Criterion {
  const text = [value].flat().map(asText).join("\n").trim();
  if (type.endsWith("factuality"))
    return `The answer contradicts no fact in this text, whatever it adds or leaves out: ${text}`;
  const passAt = type === "g-eval" ? (threshold ?? G_EVAL_THRESHOLD) : type === "llm-rubric" ? threshold : undefined;
  return passAt ? { description: `How far the answer meets this: ${text}`, scale: LEVELS, passAt } : text;
}
