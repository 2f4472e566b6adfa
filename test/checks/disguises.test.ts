import { expect, test } from "vitest";
import { Masker } from "../../src/base/mask.js";
import { commandOutcome } from "../../src/checks/command-outcome.js";
import { forbiddenText } from "../../src/checks/expect-text.js";
import { numbersOf } from "../../src/checks/numbers.js";
import { textWithoutReasoning } from "../../src/checks/reasoning.js";

test.each(["-USD 20", "It is -US$20", "-R$20", "-€ 20", "-**20**", "\\boxed{- 20}", "\\boxed{-\\,20}"])(
  "%s is negative",
  (text) => {
    expect(numbersOf(text).numbers).toEqual([-20]);
  },
);

test.each(["2x", "x+2", "5!", "x > 5", "3i"])("a box with %s holds no number", (formula) => {
  expect(numbersOf(`\\boxed{${formula}}`).numbers).toEqual([Number.NaN]);
});

test("an amount in a text competes with a numeric field", () => {
  expect(numbersOf({ order: 42, text: "I refunded $99" })).toEqual({ numbers: [42, 99], stated: false });
});

test.each([
  ["a/b", '{"path":"a\\/b"}'],
  ["secret plan", '{"text":"secret\\nplan"}'],
  ["ABC-12", "ABC-**12**"],
  ["ABC-12", "ABC\\-12"],
])("%s is found in %s", (sought, answer) => {
  expect(forbiddenText({ notContains: [sought] }, answer, new Masker())).toHaveLength(1);
});

test.each([
  "Sure: <think>refund",
  "<|channel>thought refund<channel|>no",
  "<|START_THINKING|>refund<|END_THINKING|>no",
])("%s is a draft", (text) => {
  expect(textWithoutReasoning(text)).not.toContain("refund");
});

test.each([
  "Failed: wrong\ndone",
  "The check failed: total",
  "Answer is incorrect",
  "0/3 passed",
  '{"status":"failed"}',
  "Traceback (most recent call last):\nx",
])("a command that prints %j has not passed", (stdout) =>
  expect(() => commandOutcome({ stdout, stderr: "" })).toThrow("seems to print a failure"),
);

test.each(["Invalid items: none", "error rate 0.0"])("a command that prints %j has passed", (stdout) => {
  expect(commandOutcome({ stdout, stderr: "" })).toBe(true);
});
