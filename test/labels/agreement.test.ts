import fc from "fast-check";
import { expect, test } from "vitest";
import { agreementOf, type Crosstab } from "../../src/stats/judges/agreement.js";
import { correctRates, type Split } from "../../src/stats/judges/corrected-rate.js";

/** A case for each count, with `repeats` identical attempts. */
const casesOf = (table: number[], repeats = 1) =>
  table.flatMap((count, cell) =>
    Array(count).fill(table.map((_, other) => (other === cell ? repeats : 0))),
  ) as Crosstab[];
const runOf = (split: Split, labelled: number) => ({ cases: casesOf(split) as unknown as Split[], labelled });

// From cohens_kappa of statsmodels 0.15.0, whose interval holds for large samples.
test.each([
  [[351, 64, 50, 633], 0.777724, 0.7392, 0.8163],
  [[380, 70, 20, 130], 0.64, 0.5734, 0.7066],
  [[100, 200, 150, 90], -0.285714, -0.3658, -0.2057],
])("kappa and its interval for %j are those of statsmodels", (table, estimate, low, high) => {
  const expected = {
    estimate: expect.closeTo(estimate, 5),
    low: expect.closeTo(low, 2),
    high: expect.closeTo(high, 2),
  };
  expect(agreementOf(casesOf(table)).kappa).toEqual(expected);
});

test("kappa is agreement beyond that of all pairings, or unknown where a rater gave one verdict", () => {
  const verdicts = fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 20 });
  const property = fc.property(verdicts, (pairs) => {
    const table = [0, 1, 2, 3].map((cell) => pairs.filter(([x, y]) => 2 * Number(!x) + Number(!y) === cell).length);
    const { kappa } = agreementOf(casesOf(table));
    if ([0, 1].some((rater) => new Set(pairs.map((pair) => pair[rater])).size === 1)) return kappa === null;
    const observed = pairs.filter(([x, y]) => x === y).length / pairs.length;
    const chance = pairs.flatMap(([x]) => pairs.filter(([, y]) => x === y)).length / pairs.length ** 2;
    expect(kappa?.estimate).toBeCloseTo((observed - chance) / (1 - chance), 10);
    return !!kappa && kappa.low >= -1 && kappa.low < kappa.high && kappa.high <= 1;
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("neither a few perfect labels nor repeats of the same cases look certain", () => {
  expect(agreementOf(casesOf([5, 0, 0, 5])).kappa?.low).toBeLessThan(0.7);
  const [once, thrice] = [1, 3].map((repeats) => agreementOf(casesOf([20, 3, 2, 10], repeats)).kappa?.low);
  expect(thrice).toBeCloseTo(once as number, 10);
});

test("the corrected rate is less sure with fewer labels, and unknown for a judge near or below chance", () => {
  const correct = (table: number[]) => correctRates(casesOf(table), [runOf([5000, 5000], 1)]);
  const [few, many] = [correct([16, 4, 2, 18]), correct([1600, 400, 200, 1800])].map((found) => {
    if (found.unknown) throw new Error(found.unknown);
    expect(found.rates[0].estimate).toBeCloseTo(0.45, 10);
    return found.rates[0].high - found.rates[0].low;
  });
  expect(few).toBeGreaterThan(5 * many);
  expect(correct([11, 9, 9, 11])).toEqual({ unknown: "chance" });
  expect(correct([2, 18, 18, 2])).toEqual({ unknown: "chance" });
  expect(correct([20, 5, 0, 0])).toEqual({ unknown: "one-sided" });
});
