// Prints the tables of README.md. Arguments choose tables; SEED changes the seed and SIMULATIONS their number.
import { decide } from "../../src/stats/gate/decide.js";
import { plan } from "../../src/stats/gate/plan.js";
import { simulateGate } from "../../src/stats/gate/simulate.js";
import { drawBinomial, seeded } from "../../src/stats/math/random.js";
import type { RuleName } from "../../src/stats/types.js";
import { hasCorpus } from "../../test/support/corpus.js";
import { head, percent, printTables, row, seconds } from "../tables.js";
import {
  type Change,
  cell,
  DEFAULTS,
  drop,
  type Figures,
  MANY,
  measure,
  none,
  oddsDrop,
  oneCaseFalls,
  rise,
  type Setup,
  SOME,
  sharedShift,
} from "./measure.js";
import { sharedTables } from "./shared-allowance.js";
import { splitVerdicts } from "./splits.js";
import { madeUpSuites, mixed, realSuites, type Suite, uniform } from "./suites.js";

if (!hasCorpus) throw new Error("Set STILLPASS_CORPUS to the folder that holds tau-airline, holmesgpt and bc-bench.");

const RULES: RuleName[] = ["strict", "paired", "sequential"];
const real = realSuites();
const headline = real.filter(({ name }) =>
  /tau-airline|holmesgpt, gpt-4\.1|Copilot\/claude-opus-4-6@0\.5\.0/.test(name),
);

function sequentialTable(suites: Suite[], points: number): void {
  head("Suite", "No change", `${points} points`, "One broken", "Interval holds");
  for (const suite of suites) {
    const all = [measure(suite, none, MANY), measure(suite, drop(points), SOME), measure(suite, oneCaseFalls(0), SOME)];
    row(suite.name, ...all.map(cell), percent(Math.min(...all.map(({ covered }) => covered))));
  }
}

const tables: Record<string, () => void> = {
  rules() {
    const changes: Record<string, Change> = {
      none,
      "10 points": drop(10),
      "20 points": drop(20),
      "10 points, by odds": oddsDrop(10),
      "one broken": oneCaseFalls(0),
    };
    head("Suite", "Change", ...RULES);
    for (const suite of headline) {
      for (const [name, change] of Object.entries(changes)) {
        row(
          suite.name,
          name,
          ...RULES.map((rule) => cell(measure(suite, change, change === none ? MANY : SOME, { rule }))),
        );
      }
    }
  },
  real: () => sequentialTable(real, 10),
  madeUp: () => sequentialTable(madeUpSuites, 10),
  baselines() {
    const [tau, ten] = [real[0], uniform(10, 1)];
    const hard = [tau, uniform(100, 0.15), uniform(30, 0.5), uniform(30, 0.8)];
    head(
      "Baseline",
      ...hard.map(({ name }) => name),
      "tau, 10 points",
      "tau, one broken",
      "tau, one to 50%",
      "Ten, 20 points",
    );
    for (const baseline of [[1], [2], [3], [6], [9], [30], [1, 2, 3, 5, 9]]) {
      row(
        baseline.join(", "),
        ...hard.map((suite) => cell(measure(suite, none, MANY, { baseline }))),
        ...[drop(10), oneCaseFalls(0), oneCaseFalls(0.5)].map((change) =>
          cell(measure(tau, change, SOME, { baseline })),
        ),
        cell(measure(ten, drop(20), SOME, { baseline })),
      );
    }
  },
  conditions() {
    const conditions: [string, keyof Figures, Change, Setup?][] = [
      ["No change: borderline", "borderline", none],
      ["No change: improved", "improved", none],
      ["10 points better: improved", "improved", rise(10)],
      ["Shared shift, SD 0.1: regressed", "regressed", sharedShift(0.1)],
      ["Shared shift, SD 0.25: regressed", "regressed", sharedShift(0.25)],
      ["No change, confidence 0.99: regressed", "regressed", none, { confidence: 0.99 }],
      ["No change, confidence 0.8: regressed", "regressed", none, { confidence: 0.8 }],
      ["No change, 2% unscored: inconclusive", "inconclusive", none, { outage: 0.02 }],
      ["Same cost: guardrail broken", "costly", none, { costFactor: 1 }],
      ["Twice the cost: guardrail broken", "costly", none, { costFactor: 2 }],
    ];
    const suites = [...headline, mixed(10)];
    head("Condition: outcome", ...suites.map(({ name }) => name));
    for (const [name, figure, change, setup] of conditions) {
      row(name, ...suites.map((suite) => percent(measure(suite, change, 4 * SOME, setup)[figure])));
    }
    console.log(`\nA true drop of 4 points on 1,000 mixed cases: ${cell(measure(mixed(1000), drop(4), SOME))}`);
  },
  ...sharedTables,
  splits() {
    head("Rule", "Real no-change splits", "With an alarm at any look");
    for (const rule of RULES) {
      const splits = splitVerdicts(rule);
      row(rule, splits.length, splits.filter((verdicts) => verdicts.includes("regressed")).length);
    }
  },
  speed() {
    const random = seeded(DEFAULTS.seed);
    head("Cases", "Rule", "Deciding", "Planning");
    for (const size of [100, 10_000, 100_000]) {
      const [before, now] = drop(7)(mixed(size).draw(random), random);
      const baseline = before.map((p) => ({ passed: drawBinomial(random, 3, p), scored: 3, usd: 0.01, seconds: 2 }));
      const stored = simulateGate(baseline, { ...DEFAULTS, rule: "strict" }, (request) => ({
        status: random() < now[request.case] ? "passed" : "failed",
        usd: 0.01,
        seconds: 2,
      }));
      for (const rule of RULES) {
        const settings = { ...DEFAULTS, rule };
        row(size, rule, ...[() => decide(stored, settings), () => plan(baseline, settings)].map(seconds));
      }
    }
  },
};

printTables(tables);
