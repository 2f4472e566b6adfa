/** From a race's attempts to its choice, and to each arm's figures. */
import { rateInterval } from "../compare/intervals.js";
import { normalCritical } from "../math/distributions.js";
import { wilson } from "../math/proportions.js";
import { meanInterval } from "../means.js";
import type { Interval } from "../types.js";
import { choiceOf } from "./choice.js";
import {
  type ArmSample,
  ascending,
  countedAttempts,
  knownValues,
  qualityOf,
  quantileOf,
  samplesOfArms,
  scoredTallies,
} from "./sample.js";
import { passChange, raceTail, standingOf } from "./standing.js";
import type { ArmFigures, RaceCase, RaceDecision, RaceDesign } from "./types.js";

export function decideRace(cases: readonly RaceCase[], arms: number, design: RaceDesign): RaceDecision {
  const samples = samplesOfArms(cases, arms, design);
  const base = samples[0] as ArmSample;
  const tail = raceTail(design, arms);
  const figures = samples.map((sample, arm): Omit<ArmFigures, "onFrontier"> => {
    const { attempts } = countedAttempts(cases, arm);
    const tallies = scoredTallies(sample);
    const usd = meanInterval(knownValues(attempts, "usd"), "metrics", tail);
    const seconds = ascending(knownValues(attempts, "seconds"));
    // A fixed design has one look, and a round that was cut short holds the quick attempts.
    const isJudged = Math.min(base.rounds, sample.rounds) >= (design.repeats ?? 1);
    return {
      ...(arm > 0 && isJudged ? standingOf(base, sample, design, tail) : { standing: arm === 0 ? "base" : "open" }),
      rounds: sample.rounds,
      rate: tallies.length > 0 ? rateInterval(tallies, tail) : null,
      change: arm === 0 ? null : passChange(base, sample, tail),
      scores: Array.from(sample.scores, ([name, rows]) => ({
        name,
        mean: meanInterval(
          rows.map(({ values }) => values),
          "scores",
          tail,
        ),
      })),
      quality: qualityOf(sample, design),
      usd: usd && { ...usd, low: Math.max(0, usd.low) },
      medianSeconds: quantileInterval(seconds, 0.5, tail),
      p95Seconds: quantileInterval(seconds, 0.95, tail),
    };
  });
  const points = figures.map(({ usd, quality }) => ({ usd: usd?.estimate ?? null, quality }));
  return {
    choice: choiceOf(samples, design),
    figures: figures.map((one, arm) => ({ ...one, onFrontier: isOnFrontier(points[arm] as Point, points) })),
  };
}

/** The order statistics at the ends of the share's interval (Woodruff 1952). Neither end can pass the values seen. */
function quantileInterval(sorted: readonly number[], share: number, tail: number): Interval | null {
  if (sorted.length === 0) return null;
  const { low, high } = wilson(share, sorted.length, normalCritical(tail));
  const at = (place: number): number => quantileOf(sorted, place) as number;
  return { estimate: at(share), low: at(low), high: at(high + 1 / sorted.length) };
}

type Point = Record<"usd" | "quality", number | null>;

function isOnFrontier({ usd, quality }: Point, all: readonly Point[]): boolean {
  if (usd === null || quality === null) return false;
  return !all.some(
    (other) =>
      other.usd !== null &&
      other.quality !== null &&
      other.usd <= usd &&
      other.quality >= quality &&
      (other.usd < usd || other.quality > quality),
  );
}
