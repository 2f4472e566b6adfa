/** Removes the reasoning that some models write into their text, since a draft is no answer. */
import { type Json, mapStrings, parseJson } from "../base/json.js";
import { leavesOf } from "../suite/serialize.js";

/** The marks that open and close a block of reasoning. */
const MARKS: [open: string, close: string][] = [
  ...["think", "thinking", "thought", "reasoning", "seed:think"].map((tag): [string, string] => [
    `<${tag}>`,
    `</${tag}>`,
  ]),
  ["[THINK]", "[/THINK]"],
  ["<|channel>thought", "<channel|>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["◁think▷", "◁/think▷"],
  ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"],
];
const literal = (mark: string): string => mark.replace(/[[\]|]/g, "\\$&");
const CLOSE = MARKS.map(([, close]) => literal(close)).join("|");
const ANY_MARK = new RegExp(MARKS.flat().map(literal).join("|"), "i");
const ENDS_CLOSED = new RegExp(`(?:${CLOSE})$`, "i");
/** A mark after a backtick or a quotation mark is being talked about. */
const BLOCK = new RegExp(
  `(?<![\`"'])(?:${MARKS.map(([open, close]) => `${literal(open)}.*?(?:${literal(close)}|$)`).join("|")})`,
  "gis",
);
/** Chat templates that open the block themselves leave only its end in the reply. */
const UP_TO_CLOSE = new RegExp(`^.*(?:(?<![ \`"'])(?:${CLOSE})(?![\`"'])|(?:${CLOSE})(?= *(?:[\\r\\n{]|$)))`, "is");

export function hasReasoningMark(text: string): boolean {
  return ANY_MARK.test(text);
}

export function textWithoutReasoning(text: string): string {
  // In JSON, a mark is inside a string and part of a value.
  if (!hasReasoningMark(text) || parseJson(text) !== undefined) return text;
  return text
    .replace(BLOCK, (block, at: number) => {
      // In the middle of a sentence, a mark that nothing closes is a word.
      const isWord = !ENDS_CLOSED.test(block) && /[^\s.!?:] +$/.test(text.slice(Math.max(0, at - 20), at));
      return isWord ? block : "";
    })
    .replace(UP_TO_CLOSE, "")
    .trim();
}

/** The same value, if it holds no mark. */
export function withoutReasoning(output: Json): Json {
  if (typeof output === "string") return textWithoutReasoning(output);
  const isMarked = leavesOf(output).some((leaf) => typeof leaf === "string" && hasReasoningMark(leaf));
  return isMarked ? mapStrings(output, textWithoutReasoning) : output;
}
