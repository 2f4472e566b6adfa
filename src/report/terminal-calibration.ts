/** Judges against labels, for the terminal. */
import { formatCount, plural } from "../base/text.js";
import type { Calibration, Disagreement, JudgeCalibration, MetricSplit } from "../labels/types.js";
import type { Agreement, Estimate } from "../stats/agreement.js";
import { type Ink, oneLine, table } from "./ink.js";
import { rate } from "./words.js";

const MOST_DISAGREEMENTS = 20;
const MOST_VALUES = 8;
const UNCORRECTED = {
  "one-sided": "the labelled attempts must hold passes and failures, by the judge and by the labelers",
  chance: "these labels do not show that the judge is better than chance",
};

const name = (text: string): string => oneLine(text, 60);
const inset = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

function ranged(figure: Estimate | null, write: (value: number) => string = rate): string {
  return figure ? `${write(figure.estimate)} (${write(figure.low)} to ${write(figure.high)})` : "unknown";
}

/** A long list of disagreements is cut, unless `all` is set. */
export function calibrationLines(calibration: Calibration, ink: Ink, all = false): string[] {
  const { suite, runs, file, labels, matched, unmatched, judges } = calibration;
  const counts = [
    plural(labels, "label"),
    `${formatCount(matched)} matched`,
    ...(unmatched.otherRuns > 0 ? [`${formatCount(unmatched.otherRuns)} of other runs`] : []),
    ...(unmatched.unjudged > 0 ? [`${formatCount(unmatched.unjudged)} without a verdict of their judge`] : []),
  ];
  return [
    `${ink("bold", name(suite))} · ${plural(runs.length, "run")} · ${oneLine(file, 200)} · ${counts.join(", ")}`,
    ...judges.flatMap((judge) => judgeLines(judge, ink, all)),
  ];
}

function judgeLines(judge: JudgeCalibration, ink: Ink, all: boolean): string[] {
  const titled = (titles: string[], rows: string[][]): string[] =>
    rows.length > 0 ? table([titles.map((title) => ink("dim", title)), ...rows]) : [];
  const { labelers, pairs, scores } = judge;
  const sections = [
    titled(
      ["raters", "n", "agreement (95%)", "kappa (95%)"],
      [
        ...labelers.map((one) => agreementRow(["the judge", one.labeler], one)),
        ...pairs.map((pair) => agreementRow(pair.labelers, pair)),
      ],
    ),
    titled(
      ["labeler", "both passed", "only the judge passed", "only the labeler passed", "both failed"],
      labelers.map(({ labeler, confusion }) => [name(labeler), ...Object.values(confusion).map(formatCount)]),
    ),
    correctionLines(judge, ink),
    titled(["metric", "on disagreements", "on agreements"], judge.metrics.flatMap(metricRows)),
    titled(
      ["score", "1", "2", "3", "4"],
      scores
        ? [
            ["judge passed", ...scores.judgePassed.map(formatCount)],
            ["judge failed", ...scores.judgeFailed.map(formatCount)],
          ]
        : [],
    ),
    disagreementLines(judge.disagreements, ink, all),
  ];
  const about = [name(judge.model), `definition ${name(judge.hash)}`, plural(judge.n, "labelled verdict")];
  return [
    "",
    [ink("bold", name(judge.judge)), ...about].join(" · "),
    ...inset(sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : []))),
  ];
}

function agreementRow(raters: string[], { n, agreement, kappa }: Agreement): string[] {
  const shown = kappa ? ranged(kappa, (value) => value.toFixed(3)) : "unknown: a rater gave one verdict only";
  return [raters.map(name).join(" and "), formatCount(n), ranged(agreement), shown];
}

function correctionLines({ passRates, sensitivity, specificity, uncorrected }: JudgeCalibration, ink: Ink): string[] {
  const rates = passRates.map(({ run, passed, judged, corrected }) => {
    const own = `the judge passed ${formatCount(passed)} of ${formatCount(judged)}, ${rate(passed / judged)}`;
    return `Run ${name(run)}: ${own}. Corrected for its errors: ${ink("bold", ranged(corrected))}`;
  });
  if (uncorrected) return [...rates, ink("dim", `No correction: ${UNCORRECTED[uncorrected]}.`)];
  const alike = passRates.length > 1 ? ", and that it errs alike in every run" : "";
  return [
    ...rates,
    `The judge passes ${ranged(sensitivity)} of what labelers pass, and fails ${ranged(specificity)} of what they fail.`,
    ink(
      "dim",
      `This assumes that labelled attempts were picked at random among its passes and among its failures${alike}.`,
    ),
  ];
}

function metricRows(metric: MetricSplit): string[][] {
  if ("means" in metric) {
    const cell = (side: "disagreed" | "agreed"): string => {
      const mean = metric.means[side];
      return mean === null ? "none" : `mean ${Number(mean.toPrecision(4))} of ${formatCount(metric[side])}`;
    };
    return [[name(metric.name), cell("disagreed"), cell("agreed")]];
  }
  const rest = metric.values.length - MOST_VALUES;
  const rows = metric.values
    .slice(0, MOST_VALUES)
    .map(({ value, disagreed, agreed }) => [
      name(`${metric.name} = ${value}`),
      ...[disagreed, agreed].map(formatCount),
    ]);
  return rest > 0 ? [...rows, [`${name(metric.name)}: ${plural(rest, "more value")}`]] : rows;
}

function disagreementLines(disagreements: Disagreement[], ink: Ink, all: boolean): string[] {
  if (disagreements.length === 0) return ["No disagreement."];
  const lenient = disagreements.filter(({ judgePassed }) => judgePassed).length;
  const sides = `the judge passed ${formatCount(lenient)} and failed ${formatCount(disagreements.length - lenient)}`;
  const shown = all ? disagreements : disagreements.slice(0, MOST_DISAGREEMENTS);
  const hidden = disagreements.length - shown.length;
  return [
    `${ink("bold", plural(disagreements.length, "disagreement"))}: ${sides}`,
    ...inset(shown.flatMap((one) => oneDisagreement(one, ink))),
    ...(hidden > 0 ? [ink("dim", `Not listed: ${formatCount(hidden)} more. To list them, add --all.`)] : []),
  ];
}

function oneDisagreement(one: Disagreement, ink: Ink): string[] {
  const said = (who: string, passed: boolean, marks: string[], words?: string): string =>
    oneLine(
      `${who} ${passed ? "passed" : "failed"}${marks.length > 0 ? ` [${marks.join(", ")}]` : ""}${words ? `: ${words}` : ""}`,
      300,
    );
  const metrics = Object.entries(one.metrics ?? {}).map(([key, value]) => `${key} ${value}`);
  const score = one.score ? [`score ${one.score}`] : [];
  return [
    `${name(one.case)} #${one.repeat} ${ink("dim", name(one.id))}`,
    ...inset([
      said("the judge", one.judgePassed, [...one.missed.map((key) => `missed ${key}`), ...metrics], one.reason),
      said(one.labeler, !one.judgePassed, [...one.tags, ...score], one.note),
    ]),
  ];
}
