// Prints the tables of README.md. Arguments choose tables; SEED changes the seed and SIMULATIONS their number.
import { decideArms, nextRound } from "../../src/stats/compare/decide.js";
import { type ArmCase, type ArmVerdict, byArm, DEFAULT_DESIGN } from "../../src/stats/compare/types.js";
import { seeded } from "../../src/stats/math/random.js";
import { hasCorpus } from "../../test/support/corpus.js";
import { type Change, DEFAULTS, drop, none, oddsDrop, oneCaseFalls, rise } from "../gate/measure.js";
import { realDrops, unchangedReal } from "../gate/scores.js";
import { madeUpSuites, mixed, realSuites, rowsBySystem, type Suite, uniform } from "../gate/suites.js";
import { head, percent, printTables, row, seconds } from "../tables.js";
import { type Figures, measure, type Setup, simulate } from "./measure.js";

if (!hasCorpus) throw new Error("Set STILLPASS_CORPUS to the folder that holds tau-airline, holmesgpt and bc-bench.");

const MANY = Number(process.env.SIMULATIONS ?? 10_000);
/** For a fixed design, whose resampling is slow, and for long lists of suites. */
const SOME = Math.ceil(MANY / 5);
const MARGIN = DEFAULT_DESIGN.marginPoints;
const real = realSuites();
const [holmes, bc, tau] = ["sonnet-4-5", "Copilot/claude-opus-4-6@0.5.0", "tau-airline"].map(
  (part) => real.find(({ name }) => name.includes(part)) as Suite,
);

const exactly = (share: number): string => `${(100 * share).toFixed(1)}%`;
const cell = (figures: Figures, verdict: ArmVerdict): string =>
  `${exactly(figures[verdict])} at ${figures.attempts.toFixed(2)}`;

function errorTable(suites: Suite[], simulations: number, setup?: Setup): void {
  head("Suite", "No change: same", "better", "worse", "At the margin: same", "better", "Interval holds");
  for (const suite of suites) {
    const [even, down] = [none, drop(MARGIN)].map((change) => measure(suite, change, simulations, setup));
    const wrong = [even.better, even.worse, down.same, down.better].map(exactly);
    row(suite.name, cell(even, "same"), ...wrong, exactly(Math.min(even.covered, down.covered)));
  }
}

printTables({
  power() {
    const truths: [Suite, string, Change, ArmVerdict][] = [
      [holmes, "no change", none, "same"],
      [bc, "no change", none, "same"],
      [bc, "10 points worse", drop(10), "worse"],
      [tau, "10 points worse", drop(10), "worse"],
    ];
    head("Suite", "Truth", "Verdict", "Sequential", "Fixed, 3", "Fixed, 10", "Fixed, at twice the cost or more");
    for (const [suite, truth, change, verdict] of truths) {
      const sequential = measure(suite, change, MANY);
      const fixed = [3, 10, Math.ceil(sequential.attempts)].map((repeats) => measure(suite, change, SOME, { repeats }));
      row(suite.name, truth, verdict, ...[sequential, ...fixed].map((figures) => cell(figures, verdict)));
    }
  },
  errors: () => errorTable([holmes, bc, tau, mixed(10), mixed(30), uniform(30, 0.5), uniform(100, 0.5)], MANY),
  reliable() {
    const sizes = [3, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 75, 100, 150];
    errorTable([...sizes.map((size) => uniform(size, 1)), uniform(10, 0.98), uniform(30, 0.98)], MANY);
  },
  real: () => errorTable(real, SOME),
  madeUp: () => errorTable(madeUpSuites, SOME),
  fixed: () => errorTable([holmes, bc, tau, uniform(30, 0.5), uniform(30, 1), uniform(50, 1)], SOME, { repeats: 3 }),
  conditions() {
    const wrong = ({ better, worse }: Figures): number => better + worse;
    const same = (figures: Figures): number => figures.same;
    const conditions: [string, (figures: Figures) => number, Change, Setup?][] = [
      ["10 points better: better", ({ better }) => better, rise(10)],
      ["One reliable case broken: worse", ({ worse }) => worse, oneCaseFalls(0)],
      ["At the margin, by odds: same", same, oddsDrop(MARGIN)],
      ["No change, confidence 0.99: better or worse", wrong, none, { confidence: 0.99 }],
      ["No change, confidence 0.8: better or worse", wrong, none, { confidence: 0.8 }],
      ["No change, rounds shifted by SD 0.5: better or worse", wrong, none, { weather: 0.5 }],
      ["No change, 2% unscored: same", same, none, { outage: 0.02 }],
      ["At the margin, 30% of the variant's failures unscored: same", same, drop(MARGIN), { hiddenFailures: 0.3 }],
      ["No change, the budget ends at random: better or worse", wrong, none, { budget: 10 }],
      ["At the margin, the budget ends at random: same", same, drop(MARGIN), { budget: 10 }],
      ["Same cost: cheaper", ({ cheaper }) => cheaper, none, { costFactor: 1 }],
      ["30% cheaper: the saving's interval holds", ({ savingCovered }) => savingCovered, none, { costFactor: 0.7 }],
    ];
    const suites = [holmes, bc, tau, uniform(30, 0.98)];
    head("Condition: outcome", ...suites.map(({ name }) => name));
    for (const [name, figure, change, setup] of conditions)
      row(name, ...suites.map((suite) => percent(figure(measure(suite, change, SOME, setup)))));
  },
  /** Of each bc-bench system's five real runs, every choice of two for the base and two for the variant. */
  scores() {
    const random = seeded(`${DEFAULTS.seed} scores`);
    const design = { ...DEFAULT_DESIGN, seed: "scores" };
    const verdicts: ArmVerdict[] = ["worse", "better", "same", "undecided"];
    const sources = { "No change": [unchangedReal()], "5 to 15 points worse": realDrops(5, 15, true) };
    head("One real score on 40 cases that always pass", ...verdicts);
    for (const [name, some] of Object.entries(sources)) {
      const found = Array.from({ length: SOME }, (_, run) => {
        const scorers = some[run % some.length].draw(40, random);
        const cases = simulate(40, design, (request) => ({
          ...{ status: "passed", usd: null, seconds: null },
          scores: { f1: scorers[request.case][Number(request.arm === "variant")](random) },
        }));
        return decideArms(cases, design).verdict;
      });
      row(name, ...verdicts.map((verdict) => percent(found.filter((one) => one === verdict).length / SOME)));
    }
  },
  splits() {
    const runs = [0, 1, 2, 3, 4];
    const twos = runs.flatMap((first) => runs.slice(first + 1).map((second) => [first, second]));
    const splits = twos.flatMap((base) =>
      twos.flatMap((variant) =>
        base[0] < variant[0] && new Set([...base, ...variant]).size === 4 ? { base, variant } : [],
      ),
    );
    const design = { ...DEFAULT_DESIGN, seed: String(DEFAULTS.seed) };
    const verdicts = [...rowsBySystem("bc-bench", "bug-fix.trials.csv").values()].flatMap((rows) =>
      splits.map((split) => {
        const attempt: Parameters<typeof simulate>[2] = ({ arm, case: index, repeat }) => {
          const status = rows[index].outcomes[split[arm][repeat - 1]] === "P" ? "passed" : "failed";
          return { status, usd: null, seconds: null };
        };
        return decideArms(simulate(rows.length, design, attempt, 4 * rows.length), design).verdict;
      }),
    );
    head("Real no-change splits", "Better or worse within their two rounds");
    row(verdicts.length, verdicts.filter((verdict) => verdict === "better" || verdict === "worse").length);
  },
  speed() {
    const random = seeded(DEFAULTS.seed);
    head("Cases, with 9 attempts an arm", "Design", "Asking for a round", "Deciding");
    for (const size of [100, 1000, 10_000]) {
      const cases = mixed(size)
        .draw(random)
        .map(
          (chance): ArmCase =>
            byArm(() =>
              Array.from({ length: 9 }, (_, at) => {
                return { repeat: at + 1, status: random() < chance ? "passed" : "failed", usd: 0.01, seconds: 2 };
              }),
            ),
        );
      for (const repeats of [null, 10]) {
        const design = { ...DEFAULT_DESIGN, repeats, marginPoints: 0, seed: "speed" };
        row(
          size,
          repeats ? "fixed" : "sequential",
          ...[nextRound, decideArms].map((work) => seconds(() => work(cases, design))),
        );
      }
    }
  },
});
