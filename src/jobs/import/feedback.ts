/** Users' feedback, as logs write it. */
import { usageError } from "../../base/errors.js";
import { isNumber, isObject } from "../../base/json.js";
import { clip } from "../../base/text.js";
import { asFlag, fold } from "../../suite/spelling.js";
import { defined, type Field, nonEmpty } from "../../wire/index.js";
import type { Job, Rating } from "../job.js";
import { structured } from "../messages.js";

export interface FeedbackScale {
  worst: number;
  best: number;
}

/** As `fold` spells them. */
const WORDS: [RegExp, Rating][] = [
  [/^(positive|good|(thumbs?)?up|upvoted?|liked?|helpful|(👍[\p{EMod}\p{VS}]*)+)$/u, "positive"],
  [/^(negative|bad|(thumbs?)?down|downvoted?|disliked?|unhelpful|nothelpful|(👎[\p{EMod}\p{VS}]*)+)$/u, "negative"],
  [/^neutral$/, "neutral"],
];
const VALUE_KEYS = ["value", "rating", "score"];
const NUMBER = /^[-+−]?\d+([.,]\d+)?(e[-+]?\d+)?$/i;

export function readScale(text: string): FeedbackScale {
  const [, worst, best] = /^(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)$/.exec(text) ?? [];
  if (worst !== undefined && Number(worst) !== Number(best)) return { worst: Number(worst), best: Number(best) };
  throw usageError(
    "usage.option-value",
    `--feedback-scale must be the worst and the best number, such as 1..5, not "${clip(text, 40)}".`,
  );
}

/** A number is rated only on a given scale, since 1 is the best of 0..1 and the worst of 1..5. */
export function readFeedback(written: Field, scale: FeedbackScale | undefined): Pick<Job, "rating" | "feedback"> {
  const { value, comment } = partsOf(written);
  if (value === undefined) return comment === undefined ? {} : { feedback: { comment } };
  const text = isNumber(value) || typeof value === "string" ? String(value).normalize("NFKC").trim() : "";
  const rating = NUMBER.test(text)
    ? onScale(Number(text.replace("−", "-").replace(",", ".")), scale)
    : inWords(value, scale);
  const isComment = typeof value === "string" && !rating && comment === undefined && !NUMBER.test(text);
  return { rating, feedback: isComment ? { comment: value } : defined({ value, comment }) };
}

function partsOf(written: Field): NonNullable<Job["feedback"]> {
  const given = structured(written);
  if (!isObject(given)) return { value: given === "" ? undefined : (given ?? undefined) };
  const comment = nonEmpty(given.comment ?? given.text);
  const key = VALUE_KEYS.find((one) => given[one] != null);
  if (key !== undefined) return { ...partsOf(given[key]), ...defined({ comment }) };
  const hasOthers = Object.entries(given).some(([name, item]) => item != null && name !== "comment" && name !== "text");
  return { value: hasOthers ? given : undefined, comment };
}

function onScale(number: number, scale: FeedbackScale | undefined): Rating | undefined {
  const share = scale ? (number - scale.worst) / (scale.best - scale.worst) : Number.NaN;
  if (!(share >= 0 && share <= 1)) return undefined;
  return share === 0.5 ? "neutral" : share > 0.5 ? "positive" : "negative";
}

function inWords(value: Field, scale: FeedbackScale | undefined): Rating | undefined {
  const flag = asFlag(value);
  // With 1..0, a flag such as `complained` is the worse when it is set.
  const isReversed = scale?.worst === 1 && scale.best === 0;
  if (flag !== undefined) return flag === isReversed ? "negative" : "positive";
  return typeof value === "string" ? WORDS.find(([words]) => words.test(fold(value)))?.[1] : undefined;
}
