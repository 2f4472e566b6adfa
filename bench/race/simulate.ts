/** Runs the race's rule on arms whose pass probabilities are known. It keeps tallies and no attempts, to be quick. */
import { DEFAULT_DESIGN } from "../../src/stats/compare/types.js";
import { drawNormal, type Random } from "../../src/stats/math/random.js";
import { choiceOf } from "../../src/stats/race/choice.js";
import { dueArms } from "../../src/stats/race/rule.js";
import type { ArmSample } from "../../src/stats/race/sample.js";
import type { Choice, RaceDesign } from "../../src/stats/race/types.js";
import { mean } from "../../src/stats/reliability.js";

export interface TrueArm {
  /** By case. */
  chances: number[];
  /** Of an attempt. */
  cost: number;
}

export interface Setup extends Partial<RaceDesign> {
  /** The SD of the logarithm of an attempt's cost. */
  costNoise?: number;
}

export interface Simulated {
  choice: Choice;
  samples: ArmSample[];
  /** In rounds of every arm, by cost. */
  spent: number;
}

export const rateOfArm = ({ chances }: TrueArm): number => mean(chances) as number;

/** The first arm is the base. */
export function simulate(arms: TrueArm[], random: Random, { costNoise = 0, ...more }: Setup = {}): Simulated {
  const design: RaceDesign = { ...DEFAULT_DESIGN, seed: "", prefer: "cost", ruleVersion: 1, ...more };
  const samples = arms.map(({ chances }): ArmSample => {
    const tallies = chances.map(() => ({ passed: 0, scored: 0, unscored: 0, heldBack: 0 }));
    return { rounds: 0, tallies, scores: new Map(), mustPass: [], usd: 0, seconds: null };
  });
  const runRound = (arm: number): void => {
    const [sample, { chances, cost }] = [samples[arm], arms[arm]];
    for (let index = 0; index < chances.length; index++) {
      sample.tallies[index].scored++;
      if (random() < chances[index]) sample.tallies[index].passed++;
    }
    const paid = cost * Math.exp((costNoise * drawNormal(random)) / Math.sqrt(chances.length));
    sample.usd = ((sample.usd as number) * sample.rounds + paid) / ++sample.rounds;
  };
  for (let round = 0; round < (design.repeats ?? 1); round++) for (const arm of arms.keys()) runRound(arm);
  if (design.repeats === null)
    for (let due = dueArms(samples, design); due.length > 0; due = dueArms(samples, design)) due.forEach(runRound);
  const costOf = (rounds: (arm: number) => number): number =>
    arms.reduce((sum, { cost }, arm) => sum + cost * rounds(arm), 0);
  return { choice: choiceOf(samples, design), samples, spent: costOf((arm) => samples[arm].rounds) / costOf(() => 1) };
}

/** Whether the arm that is kept is past the margin, and whether it is right. Without a choice, the base is kept. */
export function judged(arms: TrueArm[], { arm }: Choice): { wrong: boolean; right: boolean } {
  const [kept, base] = [arms[arm ?? 0], rateOfArm(arms[0])];
  const wrong = rateOfArm(kept) < base - DEFAULT_DESIGN.marginPoints / 100;
  const cheapest = Math.min(...arms.filter((one) => rateOfArm(one) >= base).map(({ cost }) => cost));
  return { wrong, right: !wrong && kept.cost <= cheapest };
}

/** Scales the arm's chances of passing, or of failing, so that its pass rate is `rate`. */
export function movedTo(arm: TrueArm, rate: number): TrueArm {
  const now = rateOfArm(arm);
  const move = (chance: number): number =>
    rate <= now ? (chance * rate) / now : 1 - ((1 - chance) * (1 - rate)) / (1 - now);
  return { ...arm, chances: arm.chances.map(move) };
}
