import { describe, expect, test } from "vitest";
import { decide } from "../../src/stats/gate/decide.js";
import { look } from "../../src/stats/gate/rounds.js";
import { diff, runGate, settingsOf, statuses, storedCase, times } from "./support.js";

const tenWith = (broken: number, script = "PPP>F") => [...times(broken, script), ...times(10 - broken, "PPP>P")];

describe("strict", () => {
  test("a case that always passed and now fails is the regression; a flaky one is quarantined", () => {
    const decision = runGate(["PPP>PFF", "PPF>PFF", "PPP>PPP"], { rule: "strict" });
    expect(decision).toMatchObject({ verdict: "regressed", attempts: { spent: 9 } });
    expect(statuses(decision)).toEqual(["regressed", "flaky", "unchanged"]);
  });

  test("a flaky case never fails the gate, and a first pass is an improvement", () => {
    expect(runGate(["PPF>F"], { rule: "strict" }).verdict).toBe("unchanged");
    expect(runGate(["FFF>FPF"], { rule: "strict" }).verdict).toBe("improved");
  });
});

describe("paired", () => {
  test.each([1, 2, 3, 4, 5])("of ten cases, two failing are borderline and three a regression (seed %i)", (seed) => {
    expect(runGate(tenWith(2), { rule: "paired", seed })).toMatchObject({
      verdict: "borderline",
      attempts: { spent: 30 },
    });
    const three = runGate(tenWith(3), { rule: "paired", seed });
    expect(three).toMatchObject({ verdict: "regressed", why: "pass-rate-fell", attempts: { spent: 60 } });
    expect(three.change?.estimate).toBeCloseTo(-0.3);
    expect(statuses(three).slice(2, 4)).toEqual(["regressed", "unchanged"]);
  });

  test("a drop that the second run does not repeat is no regression", () => {
    expect(runGate(tenWith(4, "PPP>FFFP"), { rule: "paired" }).why).toBe("drop-not-confirmed");
  });

  test("a stored run has no second run, and says so; a gate cut short before it has no answer", () => {
    const cases = tenWith(3, "PPP>FFF").map((script) => storedCase(script.padEnd(7, "P")));
    const settings = settingsOf({ rule: "paired" });
    expect(decide(cases, settings)).toMatchObject({ verdict: "regressed", why: "pass-rate-fell-unconfirmed" });
    expect(decide(cases, settings, true)).toMatchObject({ verdict: "inconclusive", why: "cut-short" });
  });

  test("the majority decides a case, and a tie is not a failure", () => {
    expect(runGate(times(10, "PPP>PFP"), { rule: "paired" }).verdict).toBe("unchanged");
    const halves = [...times(10, "PPF>PF"), ...times(10, "PFF>PF")];
    expect(diff(halves, { rule: "paired" }).verdict).toBe("unchanged");
  });

  test("a rise is improved, exactly the limit is no drop, and two cases are too few", () => {
    expect(runGate(tenWith(3, "FFF>P"), { rule: "paired" }).verdict).toBe("improved");
    expect(runGate(["PPP>F", ...times(19, "PPP>P")], { rule: "paired" }).verdict).toBe("unchanged");
    expect(runGate(times(2, "PPP>F"), { rule: "paired" }).verdict).toBe("too-few");
  });
});

describe("sequential", () => {
  test("a quiet run takes one attempt a case, and says what it could have missed", () => {
    const decision = runGate(times(50, "PPP>P"));
    expect(decision).toMatchObject({ verdict: "unchanged", attempts: { spent: 50, followUps: 0, fixed: 150 } });
    expect(decision.unseenDrop).toBeCloseTo(0.06, 2);
    expect(decision.consistency).toBeNull();
  });

  test("a large drop is decided in the first round", () => {
    const decision = runGate(tenWith(6));
    expect(decision).toMatchObject({ verdict: "regressed", why: "pass-rate-fell", attempts: { spent: 10 } });
    expect(statuses(decision).filter((status) => status === "regressed")).toHaveLength(6);
    expect(decision.change?.high).toBeLessThan(0);
  });

  test.each([3, 10, 100, 10_000])("one broken case of %i is convicted, for less than the fixed design", (size) => {
    const decision = runGate(["PPP>F", ...times(size - 1, "PPP>P")]);
    expect(decision).toMatchObject({ verdict: "regressed", why: "case-broke" });
    expect(statuses(decision).slice(0, 2)).toEqual(["regressed", "unchanged"]);
    expect(decision.attempts.spent).toBeLessThan(3 * size + 4);
  });

  test("a follow-up ends at the first pass, and stays out of the change", () => {
    const decision = runGate(["PPP>FFP", ...times(99, "PPP>P")]);
    expect(decision).toMatchObject({ verdict: "unchanged", attempts: { spent: 102, followUps: 2 } });
    expect(decision.change?.estimate).toBeCloseTo(-0.01);
  });

  test("a case with one failure in a long baseline can be convicted", () => {
    expect(runGate(["PPPPFPPPP>F", ...times(99, "PPPPPPPPP>P")]).why).toBe("case-broke");
  });

  test("a baseline of one attempt names a suspect, and what it says would settle it does", () => {
    const suite = (attempts: number) =>
      ["P", ...times(60, "P"), ...times(39, "F")].map((c, at) => `${c.repeat(attempts)}>${at === 0 ? "F" : c}`);
    const decision = runGate(suite(1));
    expect(decision).toMatchObject({ verdict: "unchanged", attempts: { followUps: 3 } });
    const { baselineAttempts = 0, failures } = decision.cases[0].settledBy ?? {};
    expect(runGate(suite(baselineAttempts - 1)).cases[0].status).toBe("suspect");
    const settled = runGate(suite(baselineAttempts));
    expect(settled.verdict).toBe("regressed");
    expect(settled.paired[0].attempts).toHaveLength(failures ?? 0);
  });

  test("a case that has never passed runs once; one that starts to pass goes on outside the pass rate", () => {
    const { paired } = runGate(["FFF>F", "FFF>P", ...times(4, "PPP>FP"), ...times(10, "PPP>P")]);
    expect(paired[0].attempts).toHaveLength(1);
    expect(paired[1].attempts.slice(0, 2).map(({ followUp }) => followUp)).toEqual([false, true]);
  });

  test("resting cases leave the test unbiased: over every outcome, a drop is claimed no more often than alpha", () => {
    // Each case passed once in six attempts. Had that been after the first round, it would have rested unseen.
    const settings = settingsOf();
    const onBaseline = storedCase("PFF>FFF");
    const inFirstRound = storedCase("FFF>PFF");
    for (const attempt of inFirstRound.attempts.slice(1)) Object.assign(attempt, { followUp: true });
    const size = 30;
    let [alarms, chance] = [0, 0.25 ** size];
    for (let count = 0; count <= size; chance *= (3 * (size - count)) / ++count) {
      const cases = Array.from({ length: size }, (_, at) => (at < count ? onBaseline : inFirstRound));
      if (look(cases, settings).verdict === "regressed") alarms += chance;
    }
    expect(alarms).toBeGreaterThan(0);
    expect(alarms).toBeLessThan(0.003);
  });

  test("a rise is improved", () => {
    const decision = runGate(tenWith(5, "FFF>P"));
    expect(decision.verdict).toBe("improved");
    expect(statuses(decision)[0]).toBe("improved");
  });

  test("a certain drop under the limit is no regression", () => {
    const scripts = [...times(40, "PPP>FFP"), ...times(960, "PPP>PPP")];
    expect(diff(scripts).verdict).toBe("unchanged");
    expect(diff(scripts, { maxDropPoints: 2 }).verdict).toBe("regressed");
  });

  test("a stored run is decided on all its attempts, not on its first round", () => {
    expect(diff(times(20, "PPP>PFF")).verdict).toBe("regressed");
  });

  test("more confidence, or a smaller share of the allowance, needs more evidence", () => {
    const scripts = tenWith(5);
    expect(diff(scripts).verdict).toBe("regressed");
    expect(diff(scripts, { confidence: 0.99 }).verdict).toBe("borderline");
    expect(diff(scripts, { share: 1 / 5 }).verdict).toBe("borderline");
    expect(diff(tenWith(4), { confidence: 0.8 }).verdict).toBe("regressed");
  });

  test("two cases are too few to pass, but enough to convict", () => {
    expect(runGate(times(2, "PPP>P")).verdict).toBe("too-few");
    expect(runGate(["PPP>F", "PPP>P"]).verdict).toBe("regressed");
    expect(runGate([])).toMatchObject({ verdict: "too-few", change: null });
  });

  test("a reliable case that is unscored is tried again, and leaves no answer if it stays so", () => {
    expect(runGate(["PPP>UP", ...times(99, "PPP>P")]).verdict).toBe("unchanged");
    const lost = runGate(["PPP>U", ...times(99, "PPP>P")]);
    expect(lost).toMatchObject({ verdict: "inconclusive", why: "reliable-case-unscored", attempts: { spent: 102 } });
  });
});
