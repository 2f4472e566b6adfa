/** Comparisons for the terminal. */
import { formatCount } from "../../base/text.js";
import { styleOf, wordLines } from "../../report/terminal/gate.js";
import { mark } from "../../report/terminal/run.js";
import { caseTable, type Ink, oneLine, shellWord, table } from "../../report/terminal/styles.js";
import { dollars } from "../../report/text/figures.js";
import { signed } from "../../report/text/verdict.js";
import { ARMS } from "../../stats/compare/types.js";
import type { ComparedAttempt, Comparison, ComparisonSummary, Flip } from "../comparison.js";
import type { Troubles } from "./failure-reasons.js";
import { armTable, criterionTable, flipTable, inOrder, type TextTable } from "./tables.js";
import { comparisonWords, headlineOf, span, stopOf } from "./words.js";

const MOST_ROWS = 20;
const LONGEST_REASON = 240;

export interface Detail {
  /** List every flipped case and criterion, however many. */
  all?: boolean;
  /** List every attempt. */
  runs?: boolean;
  troubles?: Troubles;
}

export function comparisonLines(comparison: Comparison, ink: Ink, { all, runs, troubles }: Detail = {}): string[] {
  const { id, suite, variant, flipped, arms, notes = [] } = comparison;
  const titled = (
    { heading, about, titles, rows }: TextTable,
    under?: (at: number) => string | undefined,
  ): string[] => {
    if (rows.length === 0) return [];
    const shown = all ? rows : rows.slice(0, MOST_ROWS);
    const more = `Not listed: ${formatCount(rows.length - shown.length)} more. To list all: stillpass compare show ${shellWord(id)} --all`;
    const lines = caseTable([
      titles.map((title) => ink("dim", title)),
      ...shown.map(({ cells, tone }) =>
        cells.map((cell, at) => ink(at === cells.length - 1 ? styleOf(tone) : undefined, oneLine(cell, 80))),
      ),
    ]);
    return [
      ...(about ? [`${ink("bold", `${heading}.`)} ${about}`] : []),
      ...lines.flatMap((line, at) => {
        const reason = at > 0 && under?.(at - 1);
        return reason ? [line, ink("dim", `  ${oneLine(reason, LONGEST_REASON)}`)] : line;
      }),
      ...(shown.length < rows.length ? [ink("dim", more)] : []),
    ];
  };
  const [first] = flipped;
  const traces = first && `stillpass show ${shellWord(arms.variant.runId)} --case ${shellWord(first.name)}`;
  const paragraphs = [
    [[ink("bold", oneLine(suite, 100)), oneLine(variant, 200), `comparison ${oneLine(id, 100)}`].join(" · ")],
    runs ? attemptLines(comparison, ink) : [],
    titled(flipTable(comparison), (at) => troubles?.ofFlip(flipped[at] as Flip)),
    ...[criterionTable, armTable].map((tableOf) => titled(tableOf(comparison))),
    [
      ...wordLines(comparisonWords(comparison), ink),
      ...(troubles?.unscored
        ? [ink("yellow", `Why attempts were not scored: ${oneLine(troubles.unscored, 1000)}`)]
        : []),
      ...notes.map((note) => ink("yellow", oneLine(note, 1000))),
      ...(traces ? [ink("dim", `To see what happened: ${traces}`)] : []),
    ],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines));
}

function attemptLines({ cases, arms }: Comparison, ink: Ink): string[] {
  const marks = (attempts: readonly ComparedAttempt[]): string =>
    inOrder(attempts)
      .map((attempt) => mark(attempt, ink))
      .join("") || "not run";
  return [
    ...caseTable([
      ["case", ...ARMS].map((title) => ink("dim", title)),
      ...cases.map((one) => [oneLine(one.name, 60), ...ARMS.map((arm) => marks(one[arm]))]),
    ]),
    ...ARMS.map((arm) => ink("dim", `The ${arm}'s attempts: stillpass show ${shellWord(arms[arm].runId)}`)),
  ];
}

export function comparisonListLines(comparisons: readonly ComparisonSummary[], ink: Ink): string[] {
  if (comparisons.length === 0) return ["No comparisons yet. To make one: stillpass compare start --help"];
  return table([
    ["id", "suite", "variant", "verdict", "change in points", "spent"].map((title) => ink("dim", title)),
    ...comparisons.map((comparison) => {
      const { id, suite, variant, change, spentUsd } = comparison;
      const { headline, tone } = headlineOf(comparison);
      const stop = stopOf(comparison);
      return [
        ...[id, suite, variant].map((text) => oneLine(text, 40)),
        ink(styleOf(tone), headline.toLowerCase()) + (stop ? ` (${stop})` : ""),
        change ? `${signed(change.estimate)} (${span(change)})` : "-",
        dollars(spentUsd),
      ];
    }),
  ]);
}
