/** Finds the one number that an answer gives. */
import { type Json, parseJson } from "../base/json.js";
import { leavesOf } from "../suite/describe.js";

interface Mention {
  value: number;
  start: number;
  end: number;
}

const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
const DATE_OR_TIME = new RegExp(
  String.raw`(?<!\d[.,])\b(?:${[
    String.raw`\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?`,
    String.raw`\d{1,2}-\d{1,2}-\d{2,4}`,
    String.raw`${DAY}\.? (?:of )?${MONTH}(?:,? \d{4})?`,
    String.raw`${MONTH}\.? (?:\d{4}|${DAY}(?:,? \d{4})?)`,
    String.raw`\d{1,2}(?::\d\d){0,2} ?(?:[ap]\.?m|[AP]\.?M)`,
  ].join("|")})\b`,
  "g",
);
/** These would otherwise make a name of the amount, as in EUR-5. */
const CURRENCY_CODE = /\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK)(?=[-\d])/g;
const LIST_MARKER = /^[ \t]*\d+[.)](?=[ \t])/gm;
/** Brackets, except those of LaTeX. */
const ASIDE = /(?<!\\)[([][^()[\]\n]*[)\]]/g;

const NUMBER = new RegExp(
  [
    // Not inside a name, such as A5 or gpt-5. Scripts that put no space before a number are let through.
    String.raw`(?<![\p{sc=Latin}\d_]|\p{sc=Latin}-|\d[.,:/])`,
    String.raw`(?<sign>[-−–]\p{Sc}?|(?<!\d )(?:[Mm]inus|[Nn]egative) )?`,
    String.raw`(?<digits>\d{1,3}(?: \d{3})+(?:[.,]\d+)?|\d+(?:[.,:/'’\u00a0\u2009\u202f]\d+)*|(?<![.\p{L}])\.\d+)`,
    String.raw`(?<exponent>[eE][-+]?\d+)?(?!\d)`,
    String.raw`(?:(?<scale>[kKMB]|bn| (?:hundred|thousand|million|billion|trillion))\b)?`,
    String.raw`(?<tail>[a-zA-Z]+\d[\w-]*|[²³¹⁰⁴-⁹¼-¾]+)?`,
  ].join(""),
  "gu",
);
/** Thousands set apart by one mark, Indian pairs included, then perhaps decimals after another mark. */
const GROUPED = /^([1-9]\d{0,2}(?:,\d\d)*([.,'’\s])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
const POWERS: Record<string, number> = {
  hundred: 2,
  k: 3,
  thousand: 3,
  m: 6,
  million: 6,
  b: 9,
  bn: 9,
  billion: 9,
  trillion: 12,
};

/** Each of these is tested on the text between two numbers, or before one. */
const STATED = /(?:\banswer(?: is)?[\s*_]*[:=]?|\\boxed\{|####)(?:[\s*_`"\\({[~≈\p{Sc}]|about|approximately)*$/iu;
const DENIED = /(?:\bnot|n['’]t) [*\p{Sc}]*$/iu;
const ARITHMETIC = /^[\s()%\p{Sc}]*(?:[-−+×x*/÷^]|\\times|\\cdot|\}\{)[\s(){\p{Sc}]*$/u;
const EQUALS = /^[\s)}%]*[=≈][\s*\p{Sc}]*$/u;
const ALTERNATIVE = /\b(?:or|maybe|perhaps|possibly)\b[^.!?]{0,20}$|^[\s,*%]*(?:and|to|[-–—~])[\s*\p{Sc}]*$/iu;
const SEPARATOR = /^[-\s,;|?*•%"'\p{Sc}]*$/u;

/** `NaN` for digits that are no number, such as a version, a time or a date. */
function parseDigits(digits: string): number {
  if (/^(?:\d+|\d*\.\d+)$/.test(digits)) return Number(digits);
  const [, over, under] = /^(\d+)\/(\d+)$/.exec(digits) ?? [];
  if (over) return Number(over) / Number(under);
  const [, whole, , fraction = "0"] = GROUPED.exec(digits) ?? [];
  if (whole) return Number(`${whole.replace(/\D/g, "")}.${fraction}`);
  return /^\d+,\d+$/.test(digits) ? Number(digits.replace(",", ".")) : Number.NaN;
}

/** Through text, since multiplying would round: 8.2 million is not 8.2 * 1e6. */
function shift(value: number, power: number): number {
  const [mantissa, exponent] = value.toExponential().split("e");
  return Number(`${mantissa}e${Number(exponent) + power}`);
}

function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const match of text.matchAll(NUMBER)) {
    const { sign, digits = "", exponent = "e0", scale = "", tail } = match.groups ?? {};
    const power = Number(exponent.slice(1)) + (POWERS[scale.trim().toLowerCase()] ?? 0);
    const size = shift(parseDigits(digits), power);
    if (tail || !Number.isFinite(size)) continue;
    mentions.push({ value: sign ? -size : size, start: match.index, end: match.index + match[0].length });
  }
  return mentions;
}

function blank(text: string, pattern: RegExp, filler: string): string {
  return text.replace(pattern, (found) => filler.repeat(found.length));
}

function numbersInText(written: string): number[] {
  let text = blank(written.replaceAll("{,}", ",").replace(CURRENCY_CODE, "¤"), DATE_OR_TIME, "_");
  if ((text.match(LIST_MARKER)?.length ?? 0) > 1) text = blank(text, LIST_MARKER, " ");
  const mentions = mentionsIn(text);
  // Only the end of a long gap matters, and keeping no more bounds the work of the patterns.
  const gaps = mentions.map(({ start }, at) => text.slice(Math.max(mentions[at - 1]?.end ?? 0, start - 60), start));
  const gap = (at: number): string => gaps[at] ?? "";

  let chosen = gaps.findLastIndex((before) => STATED.test(before));
  if (chosen >= 0) {
    while (ARITHMETIC.test(gap(chosen + 1)) || EQUALS.test(gap(chosen + 1))) chosen++;
  } else {
    const outside = blank(text, ASIDE, " ");
    const affirmed = (_: Mention, at: number): boolean => !DENIED.test(gap(at));
    chosen = mentions.findLastIndex((mention, at) => outside[mention.start] !== " " && affirmed(mention, at));
    if (chosen < 0) chosen = mentions.findLastIndex(affirmed);
    if (chosen < 0) return [];
  }

  const bound = (at: number): boolean => ARITHMETIC.test(gap(at)) || ALTERNATIVE.test(gap(at));
  const joined = (at: number): boolean => at > 0 && at < gaps.length && (bound(at) || SEPARATOR.test(gap(at)));
  let [first, last] = [chosen, chosen];
  while (joined(first)) first--;
  while (joined(last + 1)) last++;
  // "In 2023, 42 people came" is a sentence, and not a list of two.
  if (last === first + 1 && !bound(last) && /^[*%]* ?\p{L}/u.test(text.slice(mentions[last]?.end))) {
    [first, last] = [chosen, chosen];
  }
  return mentions.slice(first, last + 1).map(({ value }) => value);
}

/** The numbers that an answer puts forward as its result: one, none, or several when it does not commit to one. */
export function numbersOf(answer: Json): number[] {
  const structured = typeof answer === "string" && /^\s*[{[]/.test(answer) ? parseJson(answer) : undefined;
  const leaves = leavesOf(structured ?? answer);
  const numbers = leaves.filter((leaf) => typeof leaf === "number");
  return [...new Set(numbers.length > 0 ? numbers : leaves.flatMap((leaf) => numbersInText(String(leaf))))];
}

/** Allows for the rounding of binary fractions, so that 1.1 is within 0.1 of 1. */
export function isWithin(actual: number, value: number, tolerance: number): boolean {
  const whole = Number.isInteger(actual) && Number.isInteger(value);
  const slack = whole ? 0 : 2 * Number.EPSILON * Math.max(Math.abs(actual), Math.abs(value));
  return Math.abs(actual - value) <= tolerance + slack;
}
