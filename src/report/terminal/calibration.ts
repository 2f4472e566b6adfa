/** Judges against labels, for the terminal. */
import { formatCount, plural } from "../../base/text.js";
import type { Calibration, Disagreement, JudgeCalibration } from "../../labels/types.js";
import { calibrationTables, correctionWords, labelCounts, shortName as name, trustWords } from "../text/calibration.js";
import { oneLine, type Styler, table } from "./styles.js";

const MAX_DISAGREEMENTS = 20;
const inset = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

/** A long list of disagreements is cut, unless `all` is set. */
export function calibrationLines(calibration: Calibration, styler: Styler, all = false): string[] {
  const { suite, runs, file, judges } = calibration;
  return [
    `${styler("bold", name(suite))} · ${plural(runs.length, "run")} · ${oneLine(file, 200)} · ${labelCounts(calibration)}`,
    ...judges.flatMap((judge) => {
      const hasDuplicate = judges.some((other) => other !== judge && other.judge === judge.judge);
      const about = [name(judge.model), ...(hasDuplicate ? [`definition ${name(judge.hash)}`] : [])];
      const title = [styler("bold", name(judge.judge)), ...about, plural(judge.n, "labelled verdict")].join(" · ");
      return ["", title, ...inset(judgeLines(judge, styler, all))];
    }),
  ];
}

function judgeLines(judge: JudgeCalibration, styler: Styler, all: boolean): string[] {
  const [agreement = [], confusion = [], ...rest] = calibrationTables(judge).map(({ titles, rows }) =>
    rows.length > 0 ? table([titles.map((title) => styler("dim", title)), ...rows]) : [],
  );
  const { lines, caveat } = correctionWords(judge, (figure) => styler("bold", figure));
  const correction = [...lines, styler("dim", caveat)];
  const sections = [
    agreement,
    confusion,
    correction,
    ...rest,
    judge.scoreOnly ? [] : disagreementLines(judge.disagreements, styler, all),
  ];
  return [...sections, [styler("bold", trustWords(judge))]].flatMap((lines) =>
    lines.length > 0 ? ["", ...lines] : [],
  );
}

function disagreementLines(disagreements: Disagreement[], styler: Styler, all: boolean): string[] {
  if (disagreements.length === 0) return ["No disagreement."];
  const lenient = disagreements.filter(({ judgePassed }) => judgePassed).length;
  const sides = `the judge passed ${formatCount(lenient)} and failed ${formatCount(disagreements.length - lenient)}`;
  const shown = all ? disagreements : disagreements.slice(0, MAX_DISAGREEMENTS);
  const hidden = disagreements.length - shown.length;
  return [
    `${styler("bold", plural(disagreements.length, "disagreement"))}: ${sides}`,
    ...inset(shown.flatMap((one) => oneDisagreement(one, styler))),
    ...(hidden > 0 ? [styler("dim", `Not listed: ${formatCount(hidden)} more. To list them, add --all.`)] : []),
  ];
}

function oneDisagreement(one: Disagreement, styler: Styler): string[] {
  const said = (who: string, passed: boolean, marks: string[], words?: string): string =>
    oneLine(
      `${who} ${passed ? "passed" : "failed"}${marks.length > 0 ? ` [${marks.join(", ")}]` : ""}${words ? `: ${words}` : ""}`,
      300,
    );
  const metrics = Object.entries(one.metrics ?? {}).map(([key, value]) => `${key} ${value}`);
  const score = one.score ? [`score ${one.score}`] : [];
  return [
    `${name(one.case)} #${one.repeat} ${styler("dim", name(one.id))}`,
    ...inset([
      said("the judge", one.judgePassed, [...one.missed.map((key) => `missed ${key}`), ...metrics], one.reason),
      said(one.labeler, !one.judgePassed, [...one.tags, ...score], one.note),
    ]),
  ];
}
