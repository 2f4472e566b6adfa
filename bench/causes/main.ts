// Prints the tables of README.md. Arguments choose tables; SEED changes the seed and SIMULATIONS their number.
import { CommitSpace } from "../../src/stats/search/commits.js";
import { EditSpace } from "../../src/stats/search/edits.js";
import { hasCorpus } from "../../test/support/corpus.js";
import { drop, none } from "../gate/measure.js";
import { realSuites } from "../gate/suites.js";
import { head, percent, printTables, row } from "../tables.js";
import { fall, measure, type Planted } from "./measure.js";

if (!hasCorpus) throw new Error("Set STILLPASS_CORPUS to the folder that holds tau-airline, holmesgpt and bc-bench.");

const SIMULATIONS = Number(process.env.SIMULATIONS ?? 1000);
const suites = realSuites();
const edits = (count: number) => () => new EditSpace(count);
const commits = (count: number) => () => new CommitSpace(count);
const far = fall(3, 0.95, 0.1);
const near = fall(3, 0.85, 0.4);

function table(
  rows: [string, Planted["space"], Planted["truth"], Planted["change"]][],
  { withoutGate = false, simulations = SIMULATIONS } = {},
): void {
  head(
    "Planted",
    "Right",
    "Wrong culprit",
    "Wrong otherwise",
    "Cleared",
    "Undecided",
    "Attempts",
    "95th pct.",
    "Batches",
    "Arms",
  );
  for (const [name, space, truth, change] of rows) {
    const figures = measure({ name, space, truth, change, withoutGate }, suites, simulations);
    const { right, wrongCulprit, wrongOther, cleared, undecided, attempts, attempts95, batches, configurations } =
      figures;
    const shares = [`${(100 * right).toFixed(1)}%`, ...[wrongCulprit, wrongOther, cleared, undecided].map(percent)];
    row(name, ...shares, attempts.toFixed(1), attempts95, batches.toFixed(0), configurations.toFixed(0));
  }
}

await printTables({
  planted: () =>
    table([
      ["One of 16 edits; three cases from 95% to 10%", edits(16), "single", far],
      ["One of 16 edits; three cases from 85% to 40%", edits(16), "single", near],
      ["Two of 16 edits, either enough; 95% to 10%", edits(16), "either", far],
      ["Two of 16 edits, only together; 95% to 10%", edits(16), "both", far],
      ["One of 64 commits; three cases from 95% to 10%", commits(64), "single", far],
      ["One of 64 commits; 10 points over 40 cases", commits(64), "single", drop(10)],
    ]),
  "no-edit": () =>
    table([
      ["16 edits, always bad; 95% to 10%", edits(16), "always-bad", far],
      ["16 edits, always bad; 85% to 40%", edits(16), "always-bad", near],
      ["16 edits, bad only in the gate; 95% to 10%", edits(16), "never-bad", far],
    ]),
  "no-commit": () =>
    table([
      ["64 commits, always bad; 95% to 10%", commits(64), "always-bad", far],
      ["64 commits, always bad; 10 points", commits(64), "always-bad", drop(10)],
    ]),
  // A false alarm takes about 200 gates to come by.
  "false-alarm": () =>
    table(
      [
        ["16 edits, a false alarm", edits(16), "never-bad", none],
        ["64 commits, a false alarm", commits(64), "never-bad", none],
      ],
      { simulations: SIMULATIONS / 10 },
    ),
  ungated: () =>
    table(
      [
        ["One of 64 commits; three cases from 95% to 10%", commits(64), "single", far],
        ["One of 64 commits; 10 points over 40 cases", commits(64), "single", drop(10)],
        ["64 commits, no change", commits(64), "never-bad", none],
      ],
      { withoutGate: true, simulations: SIMULATIONS / 4 },
    ),
  size() {
    head("1,000 cases, of which 200 fall from 85% to 40%", "Right", "Attempts", "Processor time of a search");
    const sizes = { "64 edits": edits(64), "200 edits": edits(200), "1,000 commits": commits(1000) };
    for (const [name, space] of Object.entries(sizes)) {
      const planted: Planted = { name, space, truth: "single", change: fall(200, 0.85, 0.4), cases: 1000 };
      const { right, attempts, seconds } = measure(planted, suites, 20);
      row(name, percent(right), attempts.toFixed(0), `${seconds.toFixed(1)} s`);
    }
  },
});
