import { decideArms, nextRound } from "../../src/stats/compare/decide.js";
import { tailAt } from "../../src/stats/compare/intervals.js";
import { pairingOf } from "../../src/stats/compare/pairing.js";
import { savingOf } from "../../src/stats/compare/saving.js";
import {
  type ArmCase,
  type ArmOutcome,
  type ArmRequest,
  type ArmVerdict,
  type ComparisonDesign,
  DEFAULT_DESIGN,
} from "../../src/stats/compare/types.js";
import { drawNormal, seeded } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import { type Change, DEFAULTS } from "../gate/measure.js";
import type { Suite } from "../gate/suites.js";

/** Runs a comparison with `attempt` in place of two agents, to its end or until `budget` attempts have run. */
export function simulate(
  size: number,
  design: ComparisonDesign,
  attempt: (request: ArmRequest) => Omit<ArmOutcome, "repeat">,
  budget = Infinity,
): ArmCase[] {
  const cases = Array.from({ length: size }, () => ({ base: [] as ArmOutcome[], variant: [] as ArmOutcome[] }));
  let spent = 0;
  for (let due = nextRound(cases, design); due.length > 0; due = nextRound(cases, design)) {
    for (const request of due) {
      if (++spent > budget) return cases;
      const { status, usd, seconds, scores } = attempt(request);
      cases[request.case][request.arm].push({ repeat: request.repeat, status, usd, seconds, scores });
    }
  }
  return cases;
}

export interface Setup extends Partial<Omit<ComparisonDesign, "seed">> {
  /** The chance that an attempt is unscored. */
  outage?: number;
  /** The chance that a failure of the variant is unscored. */
  hiddenFailures?: number;
  /** The budget ends after a random number of attempts, up to so many a case. */
  budget?: number;
  /** Each round has its own shift of log-odds with this SD, which both arms share. */
  weather?: number;
  /** Gives attempts a cost, log-normal with SD 0.5 within a case and 1 between cases, times this on the variant. */
  costFactor?: number;
}

/** Shares of the simulated comparisons, except `attempts`, a mean per case over both arms. */
export type Figures = Record<ArmVerdict | "covered" | "cheaper" | "savingCovered" | "attempts", number>;

export function measure(suite: Suite, change: Change, simulations: number, setup: Setup = {}): Figures {
  const { outage = 0, hiddenFailures = 0, budget, weather = 0, costFactor, ...overrides } = setup;
  const random = seeded(`${DEFAULTS.seed} compare ${suite.name}`);
  const sums = { better: 0, worse: 0, same: 0, undecided: 0, covered: 0, cheaper: 0, savingCovered: 0, attempts: 0 };
  for (let done = 0; done < simulations; done++) {
    const design = { ...DEFAULT_DESIGN, ...overrides, seed: `${DEFAULTS.seed} ${done}` };
    const [base, variant] = change(suite.draw(random), random);
    const prices = costFactor ? base.map(() => Math.exp(drawNormal(random))) : [];
    const odds: number[] = [];
    const attempt = ({ arm, case: index, repeat }: ArmRequest): Omit<ArmOutcome, "repeat"> => {
      odds[repeat] ??= Math.exp(weather * drawNormal(random));
      const chance = (arm === "base" ? base : variant)[index];
      const passes = random() < (chance * odds[repeat]) / (1 - chance + chance * odds[repeat]);
      const unscoredChance = outage + (arm === "variant" && !passes ? hiddenFailures : 0);
      const factor = costFactor && (arm === "base" ? 1 : costFactor) * Math.exp(0.5 * drawNormal(random));
      const status = unscoredChance > 0 && random() < unscoredChance ? "unscored" : passes ? "passed" : "failed";
      return { status, usd: factor ? factor * prices[index] : null, seconds: null };
    };
    const cases = simulate(base.length, design, attempt, budget && random() * budget * base.length);
    const { verdict, change: interval, rounds } = decideArms(cases, design);
    const truth = (mean(variant) ?? 0) - (mean(base) ?? 0);
    sums[verdict]++;
    if (!interval || (interval.low <= truth && truth <= interval.high)) sums.covered++;
    sums.attempts += cases.reduce((sum, one) => sum + one.base.length + one.variant.length, 0) / cases.length;
    const saving = costFactor && savingOf(pairingOf(cases).scored, "usd", tailAt(rounds, design))?.share;
    if (saving && saving.low > 0 && (verdict === "same" || verdict === "better")) sums.cheaper++;
    if (saving && saving.low <= 1 - costFactor && 1 - costFactor <= saving.high) sums.savingCovered++;
  }
  return Object.fromEntries(Object.entries(sums).map(([key, sum]) => [key, sum / simulations])) as Figures;
}
