// The tables of tags, scores, must-pass cases, and a few cases that fall far.
import { CLEAR_PASSES, mustPassRepeats, mustPassStatus } from "../../src/stats/gate/marked.js";
import { drawBeta, type Random, seeded } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import type { Outcome } from "../../src/stats/types.js";
import { head, percent, row } from "../tables.js";
import {
  cell,
  DEFAULTS,
  drop,
  type Figures,
  MANY,
  measure,
  none,
  type Setup,
  SOME,
  someFall,
  tagHalves,
} from "./measure.js";
import { madeUpScores, realDrops, unchangedReal } from "./scores.js";
import { madeUpSuites, mixed, realSuites, type Suite, uniform } from "./suites.js";

const real = unchangedReal();
const EVERYTHING: Setup = { tagSizes: [8], scores: [real, real, real] };
const ALWAYS_PASSING = uniform(40, 1);

function meanOf(all: Figures[]): Pick<Figures, "regressed" | "attempts"> {
  return { regressed: mean(all.map((one) => one.regressed)) ?? 0, attempts: mean(all.map((one) => one.attempts)) ?? 0 };
}

function everythingTable(suites: Suite[]): void {
  head("Suite, with tags and three scores", "No change", "10 points", "10 points, without them");
  const all = suites.map((suite) => {
    // Large suites take long, and their observed drop is never near the limit by chance.
    const share = suite.draw(seeded(0)).length > 200 ? 0.1 : 1;
    const figures = [
      measure(suite, none, (share * MANY) / 2, EVERYTHING),
      measure(suite, drop(10), (share * SOME) / 2, EVERYTHING),
      measure(suite, drop(10), share * SOME),
    ];
    row(suite.name, ...figures.map(cell));
    return figures;
  });
  row("Mean", ...[0, 1, 2].map((column) => cell(meanOf(all.map((figures) => figures[column])))));
}

/** As the cases of a mixed suite that pass at least 80% of the time. */
function reliableCase(random: Random): number {
  const chance = drawBeta(random, 0.5, 0.25);
  return chance >= 0.8 ? chance : reliableCase(random);
}

export const sharedTables: Record<string, () => void> = {
  scores() {
    head("Scores of 40 cases", "Alone", "Beside two more scores", "And beside pass rates and tags");
    const setups: [Suite, Setup][] = [
      [ALWAYS_PASSING, { scores: [] }],
      [ALWAYS_PASSING, { scores: [real, real] }],
      [mixed(40), { scores: [real, real], tagSizes: [8] }],
    ];
    const cells = (sources: NonNullable<Setup["scores"]>, simulations: number): string[] =>
      setups.map(([suite, { scores = [], ...setup }]) => {
        const one = (source: (typeof sources)[number]): Figures =>
          measure({ ...suite, name: source.name }, none, simulations, { ...setup, scores: [source, ...scores] });
        return cell(meanOf(sources.map(one)));
      });
    row("Real drops of 5 to 15 points in the benchmark", ...cells(realDrops(5, 15, false), SOME / 5));
    row("Real drops of 5 to 15 points in the 40 cases", ...cells(realDrops(5, 15, true), SOME / 5));
    row("Real scores, no change", ...cells([real], MANY / 2));

    head("A made-up score of 40 cases", "No change", "7 points", "10 points", "15 points");
    for (const [at, { name }] of madeUpScores(0).entries()) {
      const figures = [0, 7, 10, 15].map((points) =>
        measure(ALWAYS_PASSING, none, points ? SOME / 2 : MANY / 2, { scores: [madeUpScores(points)[at]] }),
      );
      row(name, ...figures.map(cell));
    }
  },
  tags() {
    const usuals: Record<string, (random: Random) => number> = {
      "Real-like cases of 80% or more": reliableCase,
      "Evenly from 80 to 100%": (random) => 0.8 + 0.2 * random(),
      "All exactly 80%": () => 0.8,
    };
    head("The tag's cases passed", "Alone", "While the total holds", "And with three scores on");
    for (const [name, usual] of Object.entries(usuals)) {
      const halved = (offset: boolean, setup: Setup): string =>
        cell(measure(mixed(60), tagHalves(8, usual, offset), 2 * SOME, setup));
      row(name, halved(false, { tagSizes: [8] }), halved(true, { tagSizes: [8] }), halved(true, EVERYTHING));
    }
  },
  falls() {
    head("Three cases fall from 95% to 10%, among", "Caught", "With tags and three scores");
    for (const suite of [mixed(40), uniform(40, 0.95), mixed(100)])
      row(
        suite.name,
        cell(measure(suite, someFall(3, 0.95, 0.1), 4 * SOME)),
        cell(measure(suite, someFall(3, 0.95, 0.1), SOME, EVERYTHING)),
      );
  },
  mustPass() {
    const random = seeded(`${DEFAULTS.seed} must pass`);
    head("A must-pass case passes", "One fails the run", "One of ten does", "Attempts");
    for (const chance of [0.99, 0.95, 0.8, 0.5, 0.2]) {
      let [failed, spent] = [0, 0];
      for (let done = 0; done < 10 * MANY; done++) {
        const attempts: Outcome[] = [];
        for (let next = [1]; next.length > 0; next = mustPassRepeats(attempts, CLEAR_PASSES)) {
          for (const repeat of next)
            attempts.push({
              repeat,
              status: random() < chance ? "passed" : "failed",
              followUp: repeat > 1,
              usd: null,
              seconds: null,
            });
        }
        failed += Number(mustPassStatus(attempts, true) === "failed") / (10 * MANY);
        spent += attempts.length / (10 * MANY);
      }
      row(`${100 * chance}%`, percent(failed), percent(1 - (1 - failed) ** 10), spent.toFixed(2));
    }
  },
  everythingMadeUp: () => everythingTable(madeUpSuites),
  everythingReal: () => everythingTable(realSuites()),
  everythingElse() {
    head("No change, with tags and three scores", "60 mixed cases", "30 cases, all at 50%");
    const setups: Record<string, Setup> = {
      "A baseline of 1": { baseline: [1] },
      "A baseline of 1, 2 and 3 in turn": { baseline: [1, 2, 3] },
      "A baseline of 9": { baseline: [9] },
      "Three tags on each case": { tagSizes: [4, 10, 15] },
    };
    for (const [name, setup] of Object.entries(setups))
      row(
        name,
        ...[mixed(60), uniform(30, 0.5)].map((suite) =>
          cell(measure(suite, none, MANY / 2, { ...EVERYTHING, ...setup })),
        ),
      );
  },
};
