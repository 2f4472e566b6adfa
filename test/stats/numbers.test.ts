import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { changeInterval, changeOf, changeVariance } from "../../src/stats/gate/change.js";
import { hypergeometric, isSignificant, midP, zOf } from "../../src/stats/gate/stratified.js";
import { streakChance } from "../../src/stats/gate/streaks.js";
import { shareAbove } from "../../src/stats/math/bootstrap.js";
import { normalCritical, normalTail, studentCritical } from "../../src/stats/math/distributions.js";
import { posteriorOf } from "../../src/stats/math/posterior.js";
import { drawBeta, drawBinomial, seeded } from "../../src/stats/math/random.js";

const shareOf = (draws: number, holds: () => boolean) =>
  Array.from({ length: draws }, holds).filter(Boolean).length / draws;

describe("against SciPy and statsmodels", () => {
  test("normal tails and quantiles", () => {
    expect(normalTail(-1)).toBeCloseTo(0.8413447460685429, 13);
    expect(normalTail(2.5)).toBeCloseTo(0.006209665325776132, 13);
    expect(normalTail(5)).toBeCloseTo(2.866515718791933e-7, 13);
    expect(normalCritical(0.025)).toBeCloseTo(1.959964, 3);
    expect(normalCritical(0.0001)).toBeCloseTo(3.719016, 3);
  });

  test("Student's quantiles, a little wide with few degrees of freedom", () => {
    expect(studentCritical(0.025, 2) / 4.302653).toBeGreaterThan(1);
    expect(studentCritical(0.025, 2) / 4.302653).toBeLessThan(1.05);
    expect(studentCritical(0.025, 9)).toBeCloseTo(2.262157, 2);
    expect(studentCritical(0.025, 99)).toBeCloseTo(1.984217, 2);
  });

  test("the Mantel-Haenszel statistic", () => {
    const tables = [
      [3, 3, 1, 2],
      [2, 3, 0, 2],
      [1, 3, 1, 2],
      [5, 6, 2, 4],
      [3, 3, 3, 4],
    ];
    const strata = tables.map(([k, b, x, n]) => ({
      chances: hypergeometric(b, n, k + x),
      weight: 1,
      observed: k - Math.max(0, k + x - n),
    }));
    expect(zOf(strata) ** 2).toBeCloseTo(3.3418131359851984, 10);
  });

  test("a streak's chance is its likelihood at the maximum", () => {
    expect(streakChance({ passed: 3, scored: 3 }, 7)).toBeCloseTo(0.0022235661, 10);
    expect(streakChance({ passed: 8, scored: 9 }, 12)).toBeCloseTo(7.827458900479472e-6, 12);
  });

  test("beta draws follow the distribution function", () => {
    const random = seeded(1);
    expect(shareOf(100_000, () => drawBeta(random, 0.3, 2.5) < 0.1)).toBeCloseTo(0.680249, 2);
    expect(shareOf(100_000, () => drawBeta(random, 4, 0.5) < 0.9)).toBeCloseTo(0.373375, 2);
  });
});

describe("against brute force", () => {
  test("the mid-p is that of every way to share each case's passes between the runs", () => {
    const side = fc.array(fc.integer({ min: 0, max: 1 }), { minLength: 1, maxLength: 3 });
    const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
    const suites = fc.array(fc.tuple(side, side, fc.integer({ min: 1, max: 4 })), { maxLength: 3 });
    fc.assert(
      fc.property(suites, (cases) => {
        let scores = [0];
        for (const [before, now, weight] of cases) {
          const size = before.length + now.length;
          const ways = Array.from({ length: 2 ** size }, (_, bits) =>
            Array.from({ length: size }, (_, at) => (bits >> at) & 1),
          )
            .filter((way) => sum(way) === sum(before) + sum(now))
            .map((way) => weight * (sum(way.slice(0, before.length)) - sum(before)));
          scores = scores.flatMap((score) => ways.map((way) => score + way));
        }
        const strata = cases.map(([before, now, weight]) => ({
          chances: hypergeometric(before.length, now.length, sum(before) + sum(now)),
          weight,
          observed: sum(before) - Math.max(0, sum(before) + sum(now) - now.length),
        }));
        expect(midP(strata)).toBeCloseTo(sum(scores.map((score) => (Math.sign(score) + 1) / 2)) / scores.length, 10);
      }),
      { seed: 1 },
    );
  });

  test("the bound that spares the convolution never decides otherwise", () => {
    for (const count of [5, 40, 400]) {
      for (let high = 0; high <= count; high += Math.ceil(count / 40)) {
        const strata = Array.from({ length: count }, (_, at) => ({
          chances: [0.9, 0.1],
          weight: 2 + (at % 3),
          observed: Number(at < high),
        }));
        const p = midP(strata);
        for (const level of [1e-6, 8e-4, 0.05]) expect(isSignificant(strata, level)).toBe(p <= level);
      }
    }
  });

  test("the normal approximation takes over from the exact p without a jump", () => {
    const strata = (weight: number) =>
      Array.from({ length: 1700 }, (_, at) => ({ chances: [0.75, 0.25], weight, observed: Number(at < 475) }));
    expect(midP(strata(4)) / midP(strata(1))).toBeCloseTo(0.92, 1);
  });

  test("binomial draws have the right chances", () => {
    const random = seeded(2);
    expect(shareOf(100_000, () => drawBinomial(random, 5, 0.3) === 3)).toBeCloseTo(10 * 0.3 ** 3 * 0.7 ** 2, 2);
    expect(shareOf(100_000, () => drawBinomial(random, 5, 0.3) === 0)).toBeCloseTo(0.7 ** 5, 2);
    expect(shareOf(20_000, () => drawBinomial(random, 10_001, 0.5) > 5000)).toBeCloseTo(0.5, 1);
  });

  test("grouped resampling matches drawing every value", () => {
    const values = [1, 1, 1, 0.5, 0, 0, 0, 0, 0, -1, -1, 1];
    const random = seeded(3);
    const drawn = () => values.reduce((sum) => sum + values[Math.floor(random() * values.length)], 0) / values.length;
    expect(Math.abs(shareAbove(values, 0.05, 1) - shareOf(50_000, () => drawn() > 0.05))).toBeLessThan(0.03);
  });

  test("the change's variance is that of repeated experiments", () => {
    const random = seeded(4);
    const tally = (scored: number, p: number) => ({ passed: drawBinomial(random, scored, p), scored });
    let [estimated, actual] = [0, 0];
    for (let run = 0; run < 20_000; run++) {
      const pairs = [0.1, 0.5, 0.8, 0.95].map((p, at) => ({ before: tally(3, p), now: tally(at + 1, p) }));
      estimated += changeVariance(pairs);
      actual += changeOf(pairs) ** 2;
    }
    expect(estimated / actual).toBeCloseTo(1, 1);
  });
});

test("cases that never varied still leave about the rule of three open", () => {
  const pairs = new Array(100).fill({ before: { passed: 3, scored: 3 }, now: { passed: 1, scored: 1 } });
  expect(changeInterval(pairs, 0.01).low).toBeCloseTo(-0.03, 2);
});

test("the posterior pulls cases together only as far as the suite's cases are alike", () => {
  const random = seeded(5);
  const chanceOfFaultless = (draw: () => number) => {
    const cases = Array.from({ length: 5000 }, () => ({ passed: drawBinomial(random, 3, draw()), scored: 3 }));
    const faultless = posteriorOf(cases)(random).filter((_, at) => cases[at].passed === 3);
    return faultless.reduce((a, b) => a + b) / faultless.length;
  };
  expect(chanceOfFaultless(() => 0.5)).toBeCloseTo(0.5, 1);
  expect(chanceOfFaultless(random)).toBeCloseTo(4 / 5, 1);
});
