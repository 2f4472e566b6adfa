/** A run against its baseline, for the terminal. */

import type { BaselineReport } from "../../artifact/baseline-report.js";
import type { RunHead, StoredRun } from "../../artifact/format.js";
import { needsLook, notListed, passColumns, settlements, standingRows } from "../text/case-rows.js";
import { byStanding, STANDINGS, standingCounts, type Tone } from "../text/case-status.js";
import { runWords } from "../text/headline.js";
import type { Words } from "../text/verdict.js";
import { caseRows, tracesHint } from "./case-table.js";
import { type Ink, oneLine, type Style, table } from "./styles.js";

const STYLES: Record<Tone, Style> = { good: "green", warn: "yellow", bad: "red" };
const REASON_LINES = 3;

export const styleOf = (tone: Tone | undefined): Style | undefined => tone && STYLES[tone];

export function standingLines(
  run: StoredRun,
  report: BaselineReport,
  ink: Ink,
  most: number,
  listAll: string,
): string[] {
  const rows = standingRows(run, report, most);
  const { titles, cells } = passColumns(rows);
  const listed = rows.map((row) => {
    const { word, tone } = STANDINGS[row.status];
    return { cells: [oneLine(row.name, 60), ...cells(row), ink(styleOf(tone), word)], trouble: row.trouble };
  });
  const left = notListed(report, rows);
  return [
    ...caseRows(["case", ...titles, "standing"], listed, ink, REASON_LINES),
    ...(left ? [ink("dim", `Not listed: ${left}. ${listAll}`)] : []),
  ];
}

export function wordLines({ tone, headline, why, facts }: Words, ink: Ink): string[] {
  const rows = facts.map(({ label, text, tone }) => [ink("dim", label), ink(styleOf(tone), oneLine(text, 300))]);
  return [`${ink("bold", ink(styleOf(tone), `${headline}.`))} ${why}`, ...table(rows).map((line) => `  ${line}`)];
}

/** @param reference The run, as `show` takes it. */
export function verdictLines(report: BaselineReport, head: RunHead, ink: Ink, reference: string): string[] {
  const words = runWords(head);
  const cases = { label: "Cases", text: standingCounts(report).join(" · ") };
  const fallen = byStanding(report)
    .flatMap(([, cases]) => cases)
    .filter((one) => ["regressed", "suspect", "flaky"].includes(one.status) && needsLook(report, one));
  return [
    ...wordLines({ ...words, facts: [cases, ...words.facts] }, ink),
    ...settlements(report, fallen),
    ...tracesHint(reference, fallen[0]?.name, ink),
  ];
}
