import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { reliability } from "../../src/stats/reliability.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";

const subsets = <T>(items: T[], k: number): T[][] =>
  k === 0 ? [[]] : items.flatMap((item, at) => subsets(items.slice(at + 1), k - 1).map((rest) => [item, ...rest]));
const average = (values: number[]) => values.reduce((a, b) => a + b, 0) / values.length;

test("every figure equals its definition over all subsets of attempts", () => {
  const suites = fc.array(fc.array(fc.boolean(), { minLength: 3, maxLength: 7 }), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(suites, (cases) => {
      const share = (k: number, holds: (drawn: boolean[]) => boolean) =>
        average(cases.map((attempts) => average(subsets(attempts, k).map((drawn) => Number(holds(drawn))))));
      const figures = reliability(
        cases.map((attempts) => ({ passed: attempts.filter(Boolean).length, scored: attempts.length })),
        3,
      );
      for (const k of [1, 2, 3]) {
        expect(figures.passAtK[k - 1]).toBeCloseTo(share(k, (drawn) => drawn.includes(true)));
        expect(figures.passHatK[k - 1]).toBeCloseTo(share(k, (drawn) => !drawn.includes(false)));
      }
      expect(figures.passRate).toBeCloseTo(share(1, ([passed]) => passed === true));
      expect(figures.consistency).toBeCloseTo(share(2, ([a, b]) => a === b));
      expect(figures.unstable).toBe(cases.filter((attempts) => new Set(attempts).size === 2).length);
    }),
    { seed: 1 },
  );
});

test("a figure is unknown when a scored case has too few attempts for it", () => {
  const cases = [
    { passed: 1, scored: 1 },
    { passed: 0, scored: 3 },
    { passed: 0, scored: 0 },
  ];
  expect(reliability(cases, 2)).toEqual({
    passRate: 0.5,
    passAtK: [0.5, null],
    passHatK: [0.5, null],
    unstable: 0,
    consistency: 1,
  });
});

test("nothing is known of a run with no scored attempt", () => {
  expect(reliability([{ passed: 0, scored: 0 }], 1)).toEqual({
    passRate: null,
    passAtK: [null],
    passHatK: [null],
    unstable: 0,
    consistency: null,
  });
});

test("a thousand attempts do not overflow", () => {
  expect(reliability([{ passed: 999, scored: 1000 }], 1000).passHatK[499]).toBeCloseTo(0.5, 10);
});

test.skipIf(!hasCorpus)("tau-airline gives its published pass^k", () => {
  const rows = readFileSync(corpusPath("tau-airline", "matrix.csv"), "utf8").trim().split("\n").slice(1);
  const cases = rows.map((row) => ({ passed: Number(row.split(",")[2]), scored: Number(row.split(",")[3]) }));
  expect(reliability(cases, 4).passHatK.map((value) => value?.toFixed(3))).toEqual([
    "0.420",
    "0.273",
    "0.220",
    "0.200",
  ]);
});
