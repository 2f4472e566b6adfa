import { drawBeta, drawNormal, type Random, shuffleFirst } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import { rowsBySystem } from "./suites.js";

/** Draws the score of one attempt of a case. */
export type Scorer = (random: Random) => number;

export interface ScoreSource {
  name: string;
  /** Draws so many cases, each with its scorer on the baseline and now. */
  draw(size: number, random: Random): [before: Scorer, now: Scorer][];
}

const pick = <Item>(items: readonly Item[], random: Random): Item => items[Math.floor(random() * items.length)];
const oneOf =
  (values: number[]): Scorer =>
  (random) =>
    pick(values, random);

/** By system, each case's F1 in five real runs. */
export function realScores(): Map<string, Map<string, number[]>> {
  return new Map(
    Array.from(rowsBySystem("bc-bench", "code-review.scores.csv"), ([system, rows]) => [
      system,
      new Map(rows.map((row) => [row.case, row.scores.split(" ").map(Number)])),
    ]),
  );
}

/** Each draw takes another real system, unchanged. */
export function unchangedReal(): ScoreSource {
  let systems: Scorer[][] | undefined;
  return {
    name: "real F1",
    draw(size, random) {
      systems ??= Array.from(realScores().values(), (cases) => Array.from(cases.values(), oneOf));
      const system = pick(systems, random);
      return Array.from({ length: size }, () => pick(system, random)).map((scorer) => [scorer, scorer]);
    },
  };
}

/**
 * Every ordered pair of systems of one benchmark version whose means differ by so many points.
 * @param onSample The cases that are drawn must differ by that much too, and not only the whole benchmark.
 */
export function realDrops(least: number, most: number, onSample: boolean): ScoreSource[] {
  const versionOf = (system: string): string => system.split("@")[1].split("#")[0];
  const systems = [...realScores()];
  return systems.flatMap(([from, before]) =>
    systems.flatMap(([to, now]) => {
      const both = Array.from(before, ([name, values]) => [values, now.get(name) ?? []]);
      const fits = (cases: number[][][]): boolean => {
        const points = 100 * (mean(cases.map(([one, other]) => (mean(one) ?? 0) - (mean(other) ?? 0))) ?? 0);
        return points >= least && points <= most;
      };
      if (versionOf(from) !== versionOf(to) || !fits(both)) return [];
      const draw: ScoreSource["draw"] = (size, random) => {
        const cases = shuffleFirst(both, size, random).slice(0, size);
        return onSample && !fits(cases) ? draw(size, random) : cases.map(([one, other]) => [oneOf(one), oneOf(other)]);
      };
      return { name: `${from} to ${to}`, draw };
    }),
  );
}

const clamp = (value: number): number => Math.min(1, Math.max(0, value));
const share = (of: number, chance: number, random: Random): number =>
  Array.from({ length: of }, random).filter((draw) => draw < chance).length / of;

/** By name: a case's usual score, and an attempt's score around a mean. */
const SHAPES: Record<string, [usual: Scorer, attempt: (usual: number, random: Random) => number]> = {
  "recall of three": [(random) => drawBeta(random, 2, 0.6), (usual, random) => share(3, usual, random)],
  "five levels": [(random) => drawBeta(random, 4, 1.5), (usual, random) => share(4, usual, random)],
  "rare zeros": [() => 0.95, (usual, random) => Number(random() < usual)],
  "narrow, as a cosine": [
    (random) => 0.75 + 0.15 * random(),
    (usual, random) => clamp(usual + 0.03 * drawNormal(random)),
  ],
  "skewed, near zero": [(random) => 0.15 + 0.15 * random(), (usual, random) => drawBeta(random, usual, 1 - usual)],
  "never varies": [(random) => drawBeta(random, 2, 1), (usual) => usual],
};

/** Made-up scores of several shapes, whose mean is scaled down by so many points. */
export function madeUpScores(points: number): ScoreSource[] {
  return Object.entries(SHAPES).map(([name, [drawUsual, attempt]]) => ({
    name,
    draw(size, random) {
      const usuals = Array.from({ length: size }, () => drawUsual(random));
      const scale = 1 - points / 100 / (mean(usuals) ?? 1);
      return usuals.map((usual) => [(next) => attempt(usual, next), (next) => attempt(usual * scale, next)]);
    },
  }));
}
