import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide, nextAttempts } from "../../src/stats/gate/decide.js";
import { plan } from "../../src/stats/gate/plan.js";
import { simulateGate } from "../../src/stats/gate/simulate.js";
import { drawBinomial, seeded } from "../../src/stats/math/random.js";
import { diff, runGate, scripted, settingsOf, storedCase, times } from "./support.js";

const outcomes = (letters: string, minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength, size: "max" });
const suites = (letters: string) =>
  fc.array(
    fc.tuple(outcomes("PPPPF", 0, 6), outcomes(letters, 1, 12)).map((sides) => sides.join(">")),
    { maxLength: 25, size: "max" },
  );

describe.each(["sequential", "paired", "strict"] as const)("every rule: %s", (rule) => {
  const settings = settingsOf({ rule });

  test("a gate killed after every single attempt, in any order, ends as an undisturbed one does", () => {
    fc.assert(
      fc.property(suites("PPPFF"), fc.integer(), (scripts, seed) => {
        const random = seeded(seed);
        const cases = scripts.map((script) => ({ ...storedCase(script), attempts: [] as never[] }));
        for (let next = nextAttempts(cases, settings); next.length > 0; next = nextAttempts(cases, settings)) {
          const { case: at, repeat, followUp } = next[Math.floor(random() * next.length)];
          const attempt = { repeat, followUp, status: scripted(scripts[at], repeat), usd: null, seconds: null };
          cases[at].attempts.unshift(attempt as never);
        }
        const { paired, ...undisturbed } = runGate(scripts, { rule });
        expect(decide(cases, settings)).toEqual(undisturbed);
        expect(decide(cases, settings, true)).toEqual(undisturbed);
        expect(paired.every(({ attempts }) => attempts.length > 0)).toBe(true);
      }),
      { seed: 1, numRuns: rule === "sequential" ? 300 : 15 },
    );
  });

  test("stored attempts that would regress as failures never pass as unscored", () => {
    fc.assert(
      fc.property(suites("PPPPPPPPFFFFU"), (scripts) => {
        const failed = scripts.map((script) => script.replaceAll("U", "F"));
        fc.pre(diff(failed, { rule }).verdict === "regressed");
        expect(["regressed", "inconclusive", "too-few"]).toContain(diff(scripts, { rule }).verdict);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("an outage ends with no answer", () => {
    expect(runGate(times(10, "PPP>U"), { rule })).toMatchObject({ verdict: "inconclusive", change: null });
  });

  test("a gate cut short in its first round has no answer", () => {
    const cases = [...times(9, "PFP>P"), "PFP>"].map((script) => storedCase(script));
    expect(decide(cases, settings, true)).toMatchObject({ verdict: "inconclusive", why: "cut-short" });
  });
});

test("failures hidden as unscored attempts keep the rounds going, and the gate from passing", () => {
  const decision = runGate([...times(8, "PPF>U"), ...times(92, "PPP>P")]);
  expect(decision).toMatchObject({ verdict: "inconclusive", why: "unscored-could-hide-drop" });
});

test.each([0.15, 0.5, 0.9])("sequential seldom alarms on unchanged cases that pass %f of the time", (chance) => {
  const random = seeded(chance);
  const settings = settingsOf();
  let alarms = 0;
  for (let run = 0; run < 3000; run++) {
    const baseline = times(30, "").map(() => ({
      passed: drawBinomial(random, 3, chance),
      scored: 3,
      usd: 0,
      seconds: 0,
    }));
    const cases = simulateGate(baseline, settings, () => ({
      status: random() < chance ? "passed" : "failed",
      usd: null,
      seconds: null,
    }));
    alarms += Number(decide(cases, settings).verdict === "regressed");
  }
  expect(alarms).toBeLessThanOrEqual(30);
});

describe("guardrails", () => {
  const priced = (before: (number | null)[], now: (number | null)[], rule: "sequential" | "paired" = "sequential") =>
    decide(
      before.map((figure, at) => storedCase("PPP>PPP", figure, now[at])),
      settingsOf({ rule }),
    );

  test("the interval is that of a paired ratio, as computed with SciPy", () => {
    const { cost, latency } = priced([1, 2, 4, 3, 2.5, 1.5], [2.5, 3, 12, 4, 7, 2]);
    expect(cost.rise?.estimate).toBeCloseTo(1.178571, 5);
    expect(cost.rise?.low).toBeCloseTo(0.396609, 2);
    expect(cost.rise?.high).toBeCloseTo(2.398355, 1);
    expect([cost.status, latency.status]).toEqual(["broken", "held"]);
  });

  test("one slow attempt, or milliseconds, break nothing", () => {
    expect(priced([1, 1, 1, 1, 1], [1, 1, 30, 1, 1]).latency.status).toBe("held");
    expect(priced([0.002, 0.002, 0.002], [0.05, 0.05, 0.05]).latency.status).toBe("held");
    expect(priced([2, 2, 2], [4, 4, 4]).latency.status).toBe("broken");
  });

  test("one unknown figure makes the whole unknown", () => {
    expect(priced([1, 1, 1], [9, 9, null]).cost).toEqual({ status: "unknown", before: null, now: null, rise: null });
  });

  test("failed attempts are paid for too", () => {
    const cases = times(5, "PPPP>PFPF").map((script) => storedCase(script, 1));
    expect(decide(cases, settingsOf()).cost).toMatchObject({ before: 1, now: 2 });
  });

  test.each([
    [2, "broken"],
    [1, "held"],
  ])("paired confirms a rise: a second run at %i times the cost leaves it %s", (second, status) => {
    const settings = settingsOf({ rule: "paired" });
    const cases = simulateGate(
      times(5, "PPP>").map((script) => storedCase(script, 1).baseline),
      settings,
      ({ repeat }) => ({ status: "passed", usd: repeat > 3 ? second : 2, seconds: 1 }),
    );
    expect(decide(cases, settings)).toMatchObject({ cost: { status }, attempts: { spent: 30 } });
  });

  test("sequential takes up to three rounds over a rise that it cannot yet show", () => {
    const spent = (prices: number[]) => {
      const baseline = prices.map(() => storedCase("PPP>", 1).baseline);
      const cases = simulateGate(baseline, settingsOf(), (at) => ({
        status: "passed",
        usd: prices[at.case],
        seconds: 1,
      }));
      return decide(cases, settingsOf()).attempts.spent;
    };
    expect([spent([1, 1, 1.2]), spent([1, 1, 3]), spent([3, 3, 3])]).toEqual([3, 9, 3]);
  });

  test("consistency can fall while the pass rate holds", () => {
    const { verdict, consistency } = diff([...times(10, "PPP>PPF"), ...times(10, "FFF>PFF")]);
    expect(verdict).toBe("unchanged");
    expect(consistency).toEqual({ before: 1, now: expect.closeTo(1 / 3), fell: true });
    expect(diff(["PPP>PPF", ...times(4, "PPP>PPP")]).consistency?.fell).toBe(false);
  });
});

describe("plan", () => {
  const baselineOf = (scripts: string[], usd: number | null) =>
    scripts.map((script) => storedCase(script, usd).baseline);
  const mixed = [...times(50, "PPP>"), ...times(15, "PPF>"), ...times(10, "PFF>"), ...times(25, "FFF>")];

  test("forecasts few false alarms, more detection of larger drops, and the cost", () => {
    const forecast = plan(baselineOf(mixed, 0.02), settingsOf());
    expect(forecast?.unchanged.alarms).toBeLessThan(0.015);
    expect(forecast?.unchanged.attempts).toBeLessThan(150);
    expect(forecast?.unchanged.usd).toBeCloseTo(0.02 * (forecast?.unchanged.attempts ?? 0));
    const [five, ten] = forecast?.drops ?? [];
    expect(five.alarms).toBeLessThan(0.6);
    expect(ten.alarms).toBeGreaterThan(0.85);
    expect(forecast?.oneBroken.alarms).toBeGreaterThan(0.95);
    expect(forecast?.fixed).toEqual({ attempts: 300, usd: expect.closeTo(6), seconds: expect.closeTo(6) });
  });

  test("forecasts a fall of a score and a halved tag", () => {
    const baseline = baselineOf(times(24, "PPP>"), null).map((one, at) => ({
      ...one,
      tags: at < 8 ? ["few"] : [],
      scores: { f1: [0.5, 0.6, 0.7] },
    }));
    const { unchanged, measures, tags } = plan(baseline, settingsOf({ rule: "sequential" }));
    expect([measures, tags]).toMatchObject([[{ name: "f1", by: 0.1 }], [{ name: "few", cases: 8 }]]);
    expect(unchanged.alarms).toBeLessThan(0.02);
    expect(Math.min(measures[0].alarms, tags[0].alarms)).toBeGreaterThan(0.85);
  });

  test("is seeded, simulates the chosen rule, and leaves an unknown cost unknown", () => {
    const forecast = () => plan(baselineOf(mixed, null), settingsOf({ rule: "strict" }));
    expect(forecast()).toEqual(forecast());
    expect(forecast()?.unchanged).toMatchObject({ alarms: expect.closeTo(1, 1), attempts: 300, usd: null });
  });

  test("scales a sample up to a large suite, and has nothing to say of an unscored one", () => {
    const forecast = plan(baselineOf(times(20_000, "PPP>"), 1), settingsOf({ rule: "strict" }));
    expect(forecast).toMatchObject({ simulatedCases: 2000, unchanged: { attempts: 60_000, usd: 60_000 } });
    expect(plan(baselineOf([">"], 1), settingsOf())).toBeNull();
  });
});
