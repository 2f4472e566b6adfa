// Prints the tables of README.md. Arguments choose tables; SEED changes the seed and SIMULATIONS their number.
import { posteriorOf } from "../../src/stats/math/posterior.js";
import { drawBeta, drawNormal, type Random, seeded, shuffleFirst } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import { hasCorpus } from "../../test/support/corpus.js";
import { DEFAULTS } from "../gate/measure.js";
import { mixed, rowsBySystem, type Suite, uniform } from "../gate/suites.js";
import { head, printTables, row } from "../tables.js";
import { judged, movedTo, rateOfArm, type Setup, simulate, type TrueArm } from "./simulate.js";

if (!hasCorpus) throw new Error("Set STILLPASS_CORPUS to the folder that holds holmesgpt and bc-bench.");

const MANY = Number(process.env.SIMULATIONS ?? 1000);
const PAST_THE_MARGIN = 0.0501;

/** Draws the arms of one race. */
type Field = [name: string, draw: (random: Random) => TrueArm[], setup?: Setup];
type System = (random: Random) => TrueArm;
type Cells = Record<string, string>[];

/** On the cases that every system ran. */
function systemsOf(bySystem: Map<string, Cells>, costOf: (system: string, cells: Cells) => number): System[] {
  const isCommon = (name: string): boolean =>
    [...bySystem.values()].every((all) => all.some((one) => one.case === name));
  return Array.from(bySystem, ([system, all]) => {
    const cells = all.filter((one) => isCommon(one.case)).sort((a, b) => a.case.localeCompare(b.case));
    const draw = posteriorOf(cells.map(({ passes, trials }) => ({ passed: Number(passes), scored: Number(trials) })));
    const cost = costOf(system, cells);
    return (random) => ({ chances: draw(random), cost });
  });
}

const meanOf = (cells: Cells, column: string): number =>
  mean(cells.flatMap((cell) => (cell[column] ? Number(cell[column]) : []))) as number;
const runs: Map<string, Cells> = rowsBySystem("bc-bench", "bug-fix.runs.csv");
const bc = systemsOf(rowsBySystem("bc-bench", "bug-fix.csv"), (system) => {
  const own = runs.get(system) as Cells;
  return meanOf(own, "mean_prompt_tokens") + meanOf(own, "mean_completion_tokens");
});
const holmes = systemsOf(rowsBySystem("holmesgpt", "cost-latency.csv"), (_, cells) => meanOf(cells, "mean_usd"));

/** So many of the systems in a random order, so that each is the base in turn. */
const some =
  (systems: System[], count: number): Field[1] =>
  (random) =>
    shuffleFirst([...systems], count, random)
      .slice(0, count)
      .map((draw) => draw(random));

const withBase =
  (draw: Field[1], merit: (arm: TrueArm) => number): Field[1] =>
  (random) =>
    draw(random).sort((a, b) => merit(b) - merit(a));

/** Arms of other strengths on shared cases, where the stronger tend to cost more. */
const madeUp =
  (cases: number, count: number): Field[1] =>
  (random) => {
    const odds = Array.from({ length: cases }, () => drawBeta(random, 0.9, 0.4)).map((p) => p / (1.0001 - p));
    return Array.from({ length: count }, () => {
      const strength = 0.6 * drawNormal(random);
      const chances = odds.map((one) => 1 - 1 / (1 + one * Math.exp(strength + drawNormal(random))));
      return { chances, cost: Math.exp(strength + 0.7 * drawNormal(random)) };
    });
  };

const copies =
  (suite: Suite, count: number): Field[1] =>
  (random) =>
    new Array(count).fill({ chances: suite.draw(random), cost: 1 });

/** Every challenger is cheaper than the base, and lies so far below it. */
const below =
  (draw: Field[1], drop: number): Field[1] =>
  (random) => {
    const [base, ...others] = draw(random);
    const cost = 2 * Math.max(...others.map((arm) => arm.cost));
    return [{ ...base, cost }, ...others.map((arm) => movedTo(arm, rateOfArm(base) - drop))];
  };

const share = (flags: boolean[]): string => `${(100 * (mean(flags.map(Number)) as number)).toFixed(1)}%`;

function race([name, draw, setup]: Field): (ReturnType<typeof simulate> & { arms: TrueArm[] })[] {
  const random = seeded(`${DEFAULTS.seed} race ${name}`);
  return Array.from({ length: MANY }, () => {
    const arms = draw(random);
    return { arms, ...simulate(arms, random, setup) };
  });
}

await printTables({
  choices() {
    head("Arms", "Past the margin", "Right", "Spent, in rounds", "Fixed design: rounds", "Right");
    const fields: Field[] = [
      ["bc-bench, all 17", some(bc, 17)],
      ["bc-bench, all 17, the best as the base", withBase(some(bc, 17), rateOfArm)],
      ["bc-bench, all 17, the costliest as the base", withBase(some(bc, 17), ({ cost }) => cost)],
      ["bc-bench, 8", some(bc, 8)],
      ["bc-bench, 8, noisy costs", some(bc, 8), { costNoise: 0.5 }],
      ["holmesgpt, all 5", some(holmes, 5)],
      ["Made up, 8 on 50 cases", madeUp(50, 8)],
      ["Made up, 12 on 200 cases", madeUp(200, 12)],
    ];
    for (const field of fields) {
      const races = race(field);
      const spent = mean(races.map((one) => one.spent)) as number;
      const [repeats, random] = [Math.ceil(3 * spent), seeded(`${DEFAULTS.seed} fixed`)];
      const fixed = races.map(
        ({ arms }) => judged(arms, simulate(arms, random, { ...field[2], repeats }).choice).right,
      );
      const ends = races.map(({ arms, choice }) => judged(arms, choice));
      const [wrong, right] = [ends.map((end) => end.wrong), ends.map((end) => end.right)];
      row(field[0], share(wrong), share(right), spent.toFixed(1), repeats, share(fixed));
    }
  },

  margin() {
    head("Every challenger just past the margin", "One is chosen", "Spent, in rounds");
    const fields: Field[] = [
      ["bc-bench, all 17", some(bc, 17)],
      ["bc-bench, 3", some(bc, 3)],
      ["bc-bench, 2", some(bc, 2)],
      ["holmesgpt, all 5", some(holmes, 5)],
      ["holmesgpt, all 5, preferring quality", some(holmes, 5), { prefer: "quality" }],
      ["holmesgpt, all 5, with `--repeats 5`", some(holmes, 5), { repeats: 5 }],
      ["9 on 30 cases that always pass", copies(uniform(30, 1), 9)],
      ["9 on 30 cases at 50%", copies(uniform(30, 0.5), 9)],
      ["9 on 10 mixed cases", copies(mixed(10), 9)],
    ];
    for (const [name, draw, setup] of fields) {
      const races = race([name, below(draw, PAST_THE_MARGIN), setup]);
      const spent = mean(races.map((one) => one.spent)) as number;
      row(name, share(races.map(({ arms, choice }) => judged(arms, choice).wrong)), spent.toFixed(1));
    }
  },

  winner() {
    head("Arms", "Interval holds", "Bias as seen", "Bias as reported", "Within the margin of the best", "Spent");
    const fields: Field[] = [
      ["bc-bench, 8", some(bc, 8)],
      ["bc-bench, 8, preferring quality", some(bc, 8), { prefer: "quality" }],
      ["bc-bench, 8 equally good, preferring quality", below(some(bc, 8), 0), { prefer: "quality" }],
    ];
    for (const field of fields) {
      const races = race(field);
      const won = races.flatMap(({ arms, samples, choice: { arm, rate, change } }) => {
        if (!arm || !rate || !change) return [];
        const [truth, base] = [rateOfArm(arms[arm]), rateOfArm(arms[0])];
        const seen = mean(samples[arm].tallies.map(({ passed, scored }) => passed / scored)) as number;
        const holds = change.low <= truth - base && truth - base <= change.high;
        const isBest = truth >= Math.max(...arms.map(rateOfArm)) - 0.05;
        return { holds, isBest, seen: seen - truth, reported: rate.estimate - truth };
      });
      const bias = (key: "seen" | "reported"): string =>
        (100 * (mean(won.map((one) => one[key])) as number)).toFixed(2);
      const best = field[2] ? share(won.map(({ isBest }) => isBest)) : "";
      const spent = (mean(races.map((one) => one.spent)) as number).toFixed(1);
      row(field[0], share(won.map(({ holds }) => holds)), bias("seen"), bias("reported"), best, spent);
    }
  },
});
