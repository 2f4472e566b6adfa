import fc from "fast-check";
import { expect, test } from "vitest";
import { numbersOf } from "../../src/checks/numbers.js";
import { reasonOf, seeded, statusOf } from "./support.js";

test.each([
  ["25", 25],
  ["-5", -5],
  ["(42).", 42],
  ["**42**", 42],
  ["It is −5 °C", -5],
  ["It is –5", -5],
  ["minus 5 degrees", -5],
  ["- 5", 5],
  ["the total—5", 5],
  ["-$5.50", -5.5],
  ["$-5", -5],
  ["$1,234.50.", 1234.5],
  ["1.234,50 €", 1234.5],
  ["1.234.567", 1234567],
  ["1 234 567 kr", 1234567],
  ["1\u202f234,5", 1234.5],
  ["CHF 1'234.50", 1234.5],
  ["₹1,00,000", 100000],
  ["3,5", 3.5],
  ["0,125", 0.125],
  ["1.234", 1.234],
  ["about .5", 0.5],
  ["well...5", 5],
  ["3/4", 0.75],
  ["1.5e-3", 0.0015],
  ["8.2 million people", 8200000],
  ["$5k", 5000],
  ["5kg", 5],
  ["a 5-day trip", 5],
  ["50%", 50],
  ["答案是42。", 42],
  ["6 × 7 = 42", 42],
  ["Order 7 costs $42", 42],
  ["In 2023, 42 people came", 42],
  ["42 apples (6 boxes of 7)", 42],
  ["There are 42 [3].", 42],
  ["It is 7, not 5", 7],
  ["42, as of May 5, 2024 at 10:30", 42],
  ["42 on 2024-05-05T10:00:00Z, says gpt-5 v1.2.3", 42],
  ["The answer is 42, since 6 boxes hold 7 each", 42],
  ["**Answer:** 6 × 7 = 42. That took 2 steps", 42],
  ["So \\boxed{1{,}234} after 3 steps", 1234],
  ["5 + 3\n#### 8", 8],
  ["1. Add them to get 42\n2. Done", 42],
  ["42. That is all.", 42],
  [42, 42],
  [{ total: 42, note: "6 boxes of 7" }, 42],
  [{ text: "It is 42" }, 42],
])("%j gives %d", (answer, number) => {
  expect(numbersOf(answer)).toEqual([number]);
});

test.each([
  "3, 4 or 5",
  "3, 4, 5",
  "4, 5",
  "3,4,5",
  "1 2 3 4 5",
  "- 3\n- 4\n- 5",
  "1. 3\n2. 4\n3. 5",
  "[3, 4, 5]",
  "4 apples or 5 apples",
  "Maybe 4. Maybe 5.",
  "5 (or 6)",
  "The answer is 5 or 6",
  "between 3 and 5",
  "3-5",
  "3–5 days",
  "$3 to $5",
  "2 + 5",
  "10^5",
  "\\frac{1}{5}",
  "5²",
  "not 5",
  "2024-01-05",
  "1/2/5",
  "5.1.2024",
  "May 5",
  "the 5th of May",
  "5 March 2024",
  "10:05",
  "5 pm",
  "A5",
  "gpt-5",
  "1.2.5",
  "5f3a-91",
  "5,000",
  "0.5",
  "5 million",
  "five",
  { order: 7, total: 5 },
  '{"order": 7, "total": 5}',
])("%j does not pass for 5", async (answer) => {
  expect(await statusOf({ number: { value: 5, tolerance: 0 } }, answer)).toBe("failed");
});

test("the reason says which number was read", async () => {
  const five = { number: { value: 5, tolerance: 0 } };
  expect(await reasonOf(five, "25")).toBe('expected the number 5, found 25; the answer was "25"');
  expect(await reasonOf(five, "4 or 5")).toContain("found several: 4, 5");
  expect(await reasonOf(five, "May 5")).toContain("found none");
});

test("a tolerance includes its bounds", async () => {
  expect(await statusOf({ number: { value: 1, tolerance: 0.1 } }, "1.1")).toBe("passed");
  expect(await statusOf({ number: { value: 1, tolerance: 0.1 } }, "1.1001")).toBe("failed");
  expect(await statusOf({ number: { value: 0.3, tolerance: 0 } }, 0.1 + 0.2)).toBe("passed");
  expect(await statusOf({ number: { value: 2 ** 53, tolerance: 0 } }, 2 ** 53 - 1)).toBe("failed");
});

test("an amount reads the same in every locale's format", () => {
  const locale = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "sv-SE");
  fc.assert(
    fc.property(fc.integer({ min: -2e9, max: 2e9 }), locale, (cents, name) => {
      const amount = (cents / 100).toLocaleString(name, { style: "currency", currency: "EUR" });
      expect(numbersOf(`Order 7 comes to a total of ${amount}.`)).toEqual([cents / 100]);
    }),
    seeded,
  );
});

test("a list of guesses never gives one number", () => {
  const guesses = fc.uniqueArray(fc.nat(99), { minLength: 2, maxLength: 6 });
  fc.assert(
    fc.property(guesses, fc.constantFrom(", ", " or ", "\n", "; ", " / ", ", maybe "), (numbers, separator) => {
      expect(numbersOf(`It could be ${numbers.join(separator)}.`)).toEqual(numbers);
    }),
    seeded,
  );
});
