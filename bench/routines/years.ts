/** Nights on end for one suite, unchanged or with a change planted. */

import { dropped } from "../../src/stats/gate/simulate.js";
import { drawNormal, type Random } from "../../src/stats/math/random.js";
import type { RoutineSpec } from "../../src/suite/options/routines.js";
import { shifted } from "../gate/measure.js";
import { SimulatedSuite, Simulation } from "./simulation.js";

export const YEAR = 365;

/** Cost and time vary from attempt to attempt, so that the guardrails can alarm falsely too. */
export async function play<T>(
  chances: number[],
  random: Random,
  routine: Partial<RoutineSpec>,
  script: (simulation: Simulation, suite: SimulatedSuite) => Promise<T>,
): Promise<T> {
  const suite = Object.assign(new SimulatedSuite(chances), { spread: 0.5 });
  const simulation = await Simulation.open([suite], random, routine);
  return script(simulation, suite).finally(() => simulation.project.close());
}

export interface Year {
  /** Of every kind: a regression and its drift are two. */
  findings: number;
  /** The nights on which any was opened. */
  alarms: number;
  /** A case and night. */
  attempts: number;
  baselines: number;
}

/** @param shift The SD of a shift in log-odds that all of a night's attempts share, those of a confirmation too. */
export function unchangedYear(
  chances: number[],
  random: Random,
  routine: Partial<RoutineSpec>,
  shift = 0,
): Promise<Year> {
  return play(chances, random, routine, async (simulation, suite) => {
    await simulation.nights(YEAR, () => {
      if (shift > 0) suite.chances = shifted(chances, shift * drawNormal(random));
    });
    const findings = await simulation.findings();
    return {
      findings: findings.length,
      alarms: new Set(findings.map(({ openedAt }) => openedAt)).size,
      attempts: simulation.attempts / chances.length / YEAR,
      baselines: (await simulation.runs()).filter(({ purpose }) => purpose === "baseline").length,
    };
  });
}

export interface Change {
  after: number;
  most: number;
  points(night: number): number;
  /** One of the nights before it, on which the pass rate is 15 points lower. */
  badNight?: number;
}

/** Returns the night, counted from the change, on which a regression was found. `Infinity` if none within `most`. */
export function nightsToFind(
  chances: number[],
  random: Random,
  rule: RoutineSpec["rule"],
  { after, most, points, badNight }: Change,
): Promise<number> {
  return play(chances, random, { rule }, async (simulation, suite) => {
    await simulation.nights(after, (night) => {
      suite.chances = night === badNight ? dropped(chances, 15) : chances;
    });
    for (let night = 1; night <= most; night++) {
      suite.chances = dropped(chances, points(night));
      await simulation.nights(1);
      const found = await simulation.findings({ kind: "regression" });
      if (found.some(({ openedAt }) => openedAt === simulation.now)) return night;
    }
    return Infinity;
  });
}
