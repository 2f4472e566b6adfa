import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { calibrate } from "../../src/cli/commands/calibrate.js";
import type { Calibration } from "../../src/labels/types.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { project } from "../support/project.js";
import { type Judged, jsonLines, runOf, statusOf } from "./support.js";

const LABELS = "evals/labels/shop.jsonl";
const label = (id: string, passed: boolean, more = {}) => ({ id, judge: "tone", labeler: "anna", passed, ...more });

/** Attempts and labels with these counts: both passed, only the judge did, only the labeler did, neither did. */
function sample(counts: number[], prefix = "a") {
  const cells = counts.flatMap((count, cell) => Array<number>(count).fill(cell));
  return {
    results: cells.map((cell, at): Judged => ({ id: prefix + at, status: statusOf(cell < 2) })),
    labels: cells.map((cell, at) => label(prefix + at, cell % 2 === 0)),
  };
}

function shop(runs: Record<string, Judged[]>, labels: object[] | string) {
  const files = Object.entries(runs).flatMap(([id, results]) => [
    [`.stillpass/runs/${id}/run.json`, JSON.stringify(runOf(id, results))],
    [`.stillpass/runs/${id}/journal.jsonl`, ""],
  ]);
  const made = project({
    ...Object.fromEntries(files),
    [LABELS]: typeof labels === "string" ? labels : jsonLines(labels),
  });
  const before = process.cwd();
  process.chdir(made.dir);
  onTestFinished(() => process.chdir(before));
  return made;
}

/** The command, in this process. test/judges/calibrate.test.ts runs it through the CLI. */
async function calibrated(runs: string[] = [], flags = {}) {
  const [lines, warnings] = [[], []];
  const output = { styler: (_, text) => text, print: (more) => lines.push(...more), warn: (one) => warnings.push(one) };
  const { result } = await calibrate(runs, flags, output as never);
  return { result: result as Calibration, warnings, stdout: lines.join("\n") };
}

// The labels are the consensus of three human experts, from Agent-as-a-Judge's DevAI benchmark (metauto.ai, MIT).
test.skipIf(!hasCorpus)("DevAI's judge agrees with its experts on 89.6%, with a kappa of 0.778", async () => {
  const lines = readFileSync(corpusPath("devai", "verdicts.jsonl"), "utf8").trim().split("\n");
  const rows = lines.map((line, at) => ({ id: `a${at}`, ...JSON.parse(line) }));
  shop(
    {
      r1: rows.map(({ id, task, requirement, judge }) => ({
        id,
        case: `${task} ${requirement}`,
        status: statusOf(judge),
      })),
    },
    rows.map(({ id, human }) => label(id, human, { labeler: "DevAI experts" })),
  );
  const { result, stdout } = await calibrated();
  expect(stdout).toMatch(/the judge and DevAI experts +1,098 +89\.6% \(.*\) +0\.778 \(/);
  const [{ labelers, passRates }] = result.judges;
  expect(stdout).toContain("It agrees well with DevAI experts");
  expect(Object.values(labelers[0].confusion)).toEqual([351, 64, 50, 633]);
  expect(passRates[0].corrected.estimate).toBeCloseTo(401 / 1098, 10);
});

test("it reports each pair of raters, the disagreements, the metrics and the scores", async () => {
  const results: Judged[] = [
    { id: "a", status: "passed", reason: "polite\x1b[2J", metrics: { length: 900, grounded: false } },
    { id: "b", status: "passed", metrics: { length: 100, grounded: true } },
    { id: "c", status: "failed", metrics: { length: 300, grounded: true } },
    { id: "d", status: "error" },
    { id: "e", status: "skipped" },
    { id: "f", status: "passed", judge: undefined },
  ];
  shop({ r1: results }, [
    label("a", false, { case: "case a", repeat: 1, score: 2, tags: ["invents-fee"], note: "No such fee" }),
    label("b", true, { score: 4 }),
    label("c", false),
    label("b", true, { labeler: "ben" }),
    ...["d", "e", "f", "elsewhere"].map((id) => label(id, true)),
  ]);
  const { result, stdout } = await calibrated();
  expect(result).toMatchObject({ labels: 8, matched: 4, unmatched: { otherRuns: 1, unjudged: 3 } });
  expect(result.judges).toMatchObject([
    {
      n: 3,
      labelers: [
        { labeler: "anna", n: 3, kappa: { estimate: 0.4 } },
        { labeler: "ben", n: 1, kappa: null },
      ],
      pairs: [{ labelers: ["anna", "ben"], n: 1, agreement: { estimate: 1 }, kappa: null }],
      metrics: [
        { name: "length", disagreed: 1, agreed: 3, means: { disagreed: 900, agreed: 500 / 3 } },
        { name: "grounded", values: [{ value: "false", disagreed: 1, agreed: 0 }, { agreed: 3 }] },
      ],
      scores: { judgePassed: [0, 1, 0, 1], judgeFailed: [0, 0, 0, 0] },
      uncorrected: "chance",
      passRates: [{ passed: 2, judged: 3, corrected: null }],
    },
  ]);
  expect(stdout).toContain("Too early to say");
  expect(stdout).toContain("the judge passed [length 900, grounded false]: polite\\u001b[2J");
  expect(stdout).toContain("anna failed [invents-fee, score 2]: No such fee");
  expect(stdout).toContain("Corrected for its errors: unknown");
});

test("labelling every failure and few passes does not bias the rate, here or in a run without labels", async () => {
  const [first, second] = [sample([180, 20, 10, 40]), sample([90, 40, 5, 80], "b")];
  const labels = first.labels.filter((_, at) => at >= 200 || at % 10 === 0);
  const followUp: Judged = { id: "late", status: "failed", followUp: true };
  shop({ r1: [...first.results, followUp], r2: second.results }, [...labels, label("late", true)]);
  const [judge] = (await calibrated(["last", "r1", "r2"])).result.judges;
  expect(judge.sensitivity.estimate).toBeCloseTo(180 / 190, 10);
  expect(judge.passRates).toMatchObject([
    { run: "r2", labelled: 0, corrected: { estimate: expect.closeTo(95 / 215, 10) } },
    { run: "r1", judged: 250, corrected: { estimate: expect.closeTo(190 / 250, 10) } },
  ]);
  expect((await calibrated(["r2"])).warnings).toMatchObject([{ code: "labels.none-matched" }]);
});

test("with no run named, it takes the labelled ones of the last suite that has labels, and says if the judge is poor", async () => {
  const { results, labels } = sample([20, 20, 20, 20]);
  const { write } = shop(
    { r1: results, r2: [], r3: [], r4: [] },
    labels.map((one) => ({ ...one, run: "r1" })),
  );
  write({ ".stillpass/runs/r4/run.json": JSON.stringify(runOf("r4", [], "other")) });
  const { result, stdout } = await calibrated();
  expect(result).toMatchObject({ runs: ["r3", "r1"], matched: 80 });
  expect(stdout).toContain("It agrees poorly with anna");
});

test("each definition of a judge is measured apart, and an attempt counts once for each", async () => {
  const { results, labels } = sample([5, 1, 1, 5]);
  const lenient = results.map((result): Judged => ({ ...result, hash: "h2", status: "passed" }));
  shop({ r1: results, r2: lenient, r3: results }, labels);
  const { result, warnings } = await calibrated(["r1", "r2", "r3"]);
  expect(result.matched).toBe(12);
  expect(result.judges).toMatchObject([
    { hash: "h1", n: 12 },
    { hash: "h2", n: 12, labelers: [{ kappa: null }], uncorrected: "one-sided" },
  ]);
  expect(warnings).toMatchObject([{ code: "calibrate.several-definitions" }]);
});

test("a spreadsheet gives what the same labels give as JSON lines", async () => {
  const { results, labels } = sample([2, 1, 0, 1]);
  const { write } = shop({ r1: results }, labels.with(2, label("a2", false, { tags: ["x", "y"], score: 1 })));
  const rows = [
    "a0;tone;anna;TRUE",
    "a1;Tone;Anna;yes",
    "",
    "a2;tone;anna;Fail;x, y;1",
    "a3;tone;anna;0",
    "a3;tone;ben",
  ];
  write({ "l.csv": ["\ufeffWeek 3", "ID;Judge;Labeler;Passed ;Tags;Score", ...rows].join("\r\n") });
  expect((await calibrated([], { labels: "l.csv" })).result.judges).toEqual((await calibrated()).result.judges);
});

test("wrong labels are refused with their lines", async () => {
  const lines = [label("a0", true), label("a0", false), label("a1", true, { score: 5 }), { id: "a1", judge: "tone" }];
  const { write } = shop({ r1: sample([2]).results }, `${jsonLines(lines)}\n{"id":`);
  const refusal = async (runs?: string[], labels?: string) => {
    const error = await calibrated(runs, { labels }).catch((thrown) => thrown);
    expect(error.exit).toBe(2);
    return error;
  };
  expect((await refusal()).faults).toMatchObject([
    { code: "labels.invalid", line: 2, message: expect.stringContaining("line 1") },
    { line: 3, message: "`score` must be 1, 2, 3 or 4, but is 5." },
    { line: 4, message: expect.stringContaining("`labeler`") },
    { line: 6 },
  ]);
  write({
    [LABELS]: jsonLines([label("a0", true, { case: "case a1" })]),
    "l.csv": "id,judge,who,passed\na0,tone,al,1",
  });
  expect((await refusal()).faults).toMatchObject([{ code: "labels.invalid", line: 1 }]);
  expect((await refusal([], "l.csv")).message).toContain("l.csv:1: No column is named `labeler`");
  expect((await refusal([], "none.jsonl")).code).toBe("labels.not-found");
  write({ "other.json": JSON.stringify(runOf("r9", [], "other")) });
  expect((await refusal(["last", "other.json"])).code).toBe("calibrate.several-suites");
});

test("a judge without a pass mark is held to how its score ranks the labels", async () => {
  const [passed, failed] = [
    [1, 1, 0.5, 1, 0.75],
    [0, 0.5, 0.25],
  ];
  const results = [...passed, ...failed].map(
    (score, at): Judged => ({ id: `a${at}`, status: "passed", score, scoreOnly: true }),
  );
  shop(
    { r1: results },
    results.map(({ id }, at) => label(id, at < passed.length)),
  );
  const { result, stdout } = await calibrated();
  // Of the 15 pairs of a passed and a failed answer, one is a tie and the rest are in order.
  expect(result.judges[0].scales).toMatchObject([
    { name: "tone", n: 8, auc: { estimate: 14.5 / 15 }, whenPassed: { estimate: 0.85 }, bestMark: 0.5 },
  ]);
  expect(stdout).toMatch(/tone +8 +0\.85 \(.*0\.25 \(.*0\.97 \(.*Too early to say whether to trust it: AUC/s);
  expect(stdout).not.toMatch(/kappa|disagreement/);
});
