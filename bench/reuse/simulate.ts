// Drives the rule of --changed on simulated attempts.
import { summarise } from "../../src/gate/baseline.js";
import { decideChanged } from "../../src/gate/changed/decide.js";
import { nextChanged } from "../../src/gate/changed/next.js";
import type { FollowingOutcome } from "../../src/gate/changed/sorting.js";
import { endsAt, type Followed } from "../../src/gateway/index.js";
import { drawBeta, type Random } from "../../src/stats/math/random.js";
import type { GateSettings } from "../../src/stats/types.js";

export interface World {
  /** The chance that an attempt of this case comes to the changed request. */
  touches(index: number): number;
  /** How far being touched moves an attempt's chance to pass: from -1, towards failing, to 1. */
  bias?: number;
  /** What the change does to the chance that a touched attempt of this case passes. */
  factor?: number;
  /** The chance that a tool fails an attempt, whatever the model said. */
  flaky?: number;
  /** The chance that the last reply of an attempt that ends so is masked, and not stored. */
  masked?: { passed: number; failed: number };
}

/** How much of an outcome is left to chance after the touch. The rest was settled by the replies before it. */
const CONCENTRATION = 2;

/** Returns the decision, and the true change in the suite's pass rate. */
export function simulateChanged(chances: number[], world: World, settings: GateSettings, random: Random, repeats = 3) {
  const { bias = 0, factor = 1, flaky = 0, masked } = world;
  const drawPrefix = (index: number) => {
    const [p, share] = [chances[index], world.touches(index)];
    const touched = random() < share;
    // The largest gap between the two kinds that keeps the case's own rate.
    const room = bias > 0 ? Math.min(p / share, (1 - p) / (1 - share)) : Math.min(p / (1 - share), (1 - p) / share);
    const gap = share > 0 && share < 1 ? bias * room : 0;
    const mean = touched ? p + gap * (1 - share) : p - gap * share;
    const isSure = mean < 1e-6 || mean > 1 - 1e-6;
    const chance = isSure || share === 1 ? mean : drawBeta(random, mean * CONCENTRATION, (1 - mean) * CONCENTRATION);
    return { touched, chance, atStart: share === 1 };
  };
  const outcome = (repeat: number, followUp: boolean, modelPassed: boolean): FollowingOutcome => ({
    repeat,
    followUp,
    status: modelPassed && random() >= flaky ? "passed" : "failed",
    usd: null,
    seconds: null,
  });

  const cases = chances.map((_, index) => {
    const stored = Array.from({ length: repeats }, () => {
      const prefix = drawPrefix(index);
      const modelPassed = random() < prefix.chance;
      return { ...prefix, modelPassed, withheld: random() < (masked?.[modelPassed ? "passed" : "failed"] ?? 0) };
    });
    const before = stored.map(({ modelPassed }, at) => outcome(at + 1, false, modelPassed));
    const probes = new Map<number, Followed>();
    return { stored, before, baseline: summarise(before), attempts: [] as FollowingOutcome[], probes };
  });

  for (let next = nextChanged(cases, settings); next.length > 0; next = nextChanged(cases, settings)) {
    for (const { case: index, repeat, followUp, follows, probe, round, replay } of next) {
      const { stored, attempts, probes } = cases[index];
      const earlier = follows === undefined ? undefined : stored[follows - 1];
      const { touched, chance, atStart } = earlier ?? drawPrefix(index);
      const kind = touched ? "changed" : earlier?.withheld ? "withheld" : undefined;
      const followed: Followed = { calls: atStart ? 0 : 1, usd: 0, touch: earlier && kind && { kind, by: "" } };
      const passed = earlier && !kind ? earlier.modelPassed : random() < chance * (touched ? factor : 1);
      if (endsAt(probe, followed.touch)) probes.set(repeat, followed);
      else attempts.push({ ...outcome(repeat, followUp, passed), reuse: { ...followed, follows, round, replay } });
    }
  }
  const lost = cases.flatMap(({ stored }) => stored).reduce((sum, one) => sum + (one.touched ? one.chance : 0), 0);
  const truth = (lost * (factor - 1) * (1 - flaky)) / (cases.length * repeats);
  return { decision: decideChanged(cases, settings, false), truth };
}
