import { expect, test } from "vitest";
import { drawHabits, judgeWith, labelled, modelWith, shifted } from "../../bench/detectors/simulated.js";
import { evaluateAnchors } from "../../src/routines/anchors/evaluate.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { evaluateCanary, takeReference } from "../../src/routines/canary/evaluate.js";
import { agreementFell, someTurned } from "../../src/stats/drift/judge-drift.js";
import { sameAnswers } from "../../src/stats/drift/model-drift.js";
import { seeded } from "../../src/stats/math/random.js";

const times = <T>(count: number, make: (nth: number) => T) => Array.from({ length: count }, (_, nth) => make(nth));

test("the p-value of answers is that of counting every split", () => {
  // Of the 6 ways to split a, a, b, b in two, 2 keep the letters apart.
  const { p, prompts } = sameAnswers(
    times(3, () => [["a"], ["a"]]),
    times(3, () => [["b"], ["b"]]),
    0,
    seeded(1),
  );
  for (const one of prompts) expect(Math.abs(one - 1 / 3)).toBeLessThan(0.07);
  expect(p).toBeCloseTo(prompts[0] * prompts[1] * prompts[2], 10);
});

test("answers that never repeat, and answers that never vary, are no evidence", () => {
  const random = seeded(2);
  const unique = () => times(5, () => times(6, () => [String(random())]));
  const constant = times(5, () => times(6, () => ["a"]));
  expect(sameAnswers(unique(), unique(), 0, random).p).toBeCloseTo(1);
  expect(sameAnswers(constant, constant, 0, random).p).toBe(1);
});

test.each([2, 6, 20])("with %i possible answers, a p-value under 0.1 is no more common than that", (kinds) => {
  const random = seeded(kinds);
  const sample = (size: number) => times(4, () => times(size, () => [String(Math.floor(random() ** 2 * kinds))]));
  const alarms = times(300, () => sameAnswers(sample(9), sample(3), 0, random).p).filter((p) => p <= 0.1).length;
  expect(alarms).toBeGreaterThan(10);
  expect(alarms).toBeLessThan(45);
});

test("a canary is quiet on a model that samples, and fires on another", async () => {
  const random = seeded("canary");
  const canary = canaryOf({ model: "a/b" });
  const yamlStyle = drawHabits(canary.prompts, 3, random);
  const reference = await takeReference(canary, modelWith(yamlStyle, random));
  const changed = async (now: typeof yamlStyle) =>
    (await evaluateCanary(canary, reference, modelWith(now, random), random)).changed;
  for (let day = 0; day < 20; day++) expect(await changed(shifted(yamlStyle, 0.05, random))).toBe(false);
  for (let day = 0; day < 5; day++) expect(await changed(shifted(yamlStyle, 2, random))).toBe(true);
});

test("at temperature 0, half the prompts may flip for good, as they do when a server restarts", async () => {
  const canary = canaryOf({ model: "a/b", temperature: 0 });
  const flipping = (count: number) => async (prompt: string) => ({
    text: canary.prompts.indexOf(prompt) < count ? "b" : "a",
  });
  const reference = await takeReference(canary, flipping(0));
  expect(await evaluateCanary(canary, reference, flipping(8), seeded(3))).toMatchObject({ changed: false });
  expect(await evaluateCanary(canary, reference, flipping(10), seeded(3))).toMatchObject({ changed: true });
});

test("the p-value of agreement is Fisher's for one anchor, and multiplies for several", () => {
  const flipped = [
    { agreed: 3, judged: 3 },
    { agreed: 0, judged: 3 },
  ] as const;
  expect(agreementFell([flipped])).toBeCloseTo(1 / 20, 12);
  expect(agreementFell([flipped, flipped, flipped])).toBeCloseTo(1 / 8000, 12);
  expect(agreementFell([[flipped[1], flipped[0]]])).toBeCloseTo(1, 12);
});

test("an anchor that turned outright stands out among those that waver", () => {
  const pair = (before: number, now: number) =>
    [
      { agreed: before, judged: 3 },
      { agreed: now, judged: 9 },
    ] as const;
  expect(someTurned([pair(3, 0)])).toBeCloseTo(1 / 220, 12);
  const amongOthers = [pair(3, 0), ...times(8, () => pair(3, 8)), pair(2, 9), pair(2, 9), pair(2, 9)];
  expect(someTurned(amongOthers)).toBeLessThan(agreementFell(amongOthers) / 2);
});

test("a judge that wavers on every anchor has not moved", async () => {
  const judge = judgeWith(
    times(20, () => 0.7),
    seeded("judge"),
  );
  const { reference } = await evaluateAnchors(labelled(20), new Map(), judge, "command");
  for (let week = 0; week < 50; week++) {
    expect(await evaluateAnchors(labelled(20), reference, judge, "routine")).toMatchObject({
      outcome: "unchanged",
      reference,
    });
  }
});
