import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { StoredRun } from "../../artifact/index.js";
import { lastRunOf, readRun } from "../../artifact/index.js";
import { EXIT, type Fault, StillpassError, usageError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { plural } from "../../base/text.js";
import { systemUser } from "../../base/user.js";
import { calibrateJudges } from "../../labels/calibrate.js";
import { type LabelFile, labelsFile, readLabels } from "../../labels/file.js";
import { withLabelledRuns } from "../../labels/labelled-runs.js";
import type { Calibration } from "../../labels/types.js";
import { type RunVerdicts, verdictsOf } from "../../labels/verdicts.js";
import { calibrationLines } from "../../report/terminal/calibration.js";
import { shellWord } from "../../report/terminal/styles.js";
import { findRoot } from "../../suite/files/project.js";
import { listKnown } from "../../suite/spelling.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";

interface CalibrateFlags {
  labels?: string;
  sheet?: string;
  all?: boolean;
}

export async function calibrate(references: string[], flags: CalibrateFlags, output: Output): Promise<CommandOutcome> {
  const root = findRoot(process.cwd());
  const named = await Promise.all(references.map((run) => readRun(run)));
  const first = named[0] ?? (await usualRun(root, flags));
  const { suite } = first.head;
  const other = named.find(({ head }) => head.suite !== suite)?.head.suite;
  if (other !== undefined) {
    const hint = "Calibrate one suite at a time.";
    throw usageError("calibrate.several-suites", `The runs are of "${suite}" and of "${other}".`, { hint });
  }
  if (flags.sheet !== undefined) return writeSheet(resolve(flags.sheet), first, named.slice(1), output);

  const labels = await readLabels(resolve(flags.labels ?? labelsFile(root, suite)));
  const runs =
    named.length > 0
      ? [...new Map(named.map((run) => [run.head.id, run])).values()].map(verdictsOf)
      : await withLabelledRuns(root, verdictsOf(first), labels);
  const calibration = calibrateJudges(runs, labels);
  output.print(calibrationLines({ ...calibration, file: shortPath(labels.file) }, output.styler, flags.all));
  if (calibration.matched === 0) output.warn(nothingMatched(calibration, runs, labels));
  for (const warning of splitJudges(calibration)) output.warn(warning);
  return { result: calibration };
}

/** The last run that a judge or its labels can be of. */
async function usualRun(root: string, { labels, sheet }: CalibrateFlags): Promise<StoredRun> {
  const found = await lastRunOf(root, undefined, ({ suite, checks }) =>
    (labels ?? sheet) ? checks.some(({ criteria }) => criteria) : existsSync(labelsFile(root, suite)),
  );
  return found ?? readRun("last");
}

async function writeSheet(file: string, run: StoredRun, more: StoredRun[], output: Output): Promise<CommandOutcome> {
  const { sheetOf } = await import("../../labels/sheet.js");
  const { refusePrivate } = await import("../../loader/index.js");
  refusePrivate(run.head.suite);
  if (!/\.csv$/i.test(file)) throw usageError("usage.option-value", "--sheet needs a file that ends in .csv.");
  if (existsSync(file)) {
    const [message, hint] = ["The file exists, and may hold labels.", "Choose another name."];
    throw new StillpassError(EXIT.conflict, { code: "labels.sheet-exists", file, message, hint });
  }
  const { text, rows } = sheetOf([run, ...more], systemUser());
  if (rows === 0) throw usageError("calibrate.no-verdicts", `No judge gave a verdict in the run ${run.head.id}.`);
  writeWhole(file, [text]);
  output.print([
    `The sheet has ${plural(rows, "answer")} in random order. From the top, write yes or no under "passed".`,
    `Then: stillpass calibrate --labels ${shellWord(shortPath(file))}`,
  ]);
  return { result: { file, rows }, created: [file] };
}

function nothingMatched({ file, unmatched }: Calibration, runs: RunVerdicts[], { labels }: LabelFile): Fault {
  const fault: Fault = {
    code: "labels.none-matched",
    file,
    message: "No label is of a judge's verdict in these runs.",
  };
  if (unmatched.unjudged > 0 || labels.length === 0) {
    const verdicts = runs.flatMap(({ attempts }) => [...attempts.values()].flatMap((attempt) => attempt.verdicts));
    return {
      ...fault,
      hint: `Check the judges' names. ${listKnown([...new Set(verdicts.map(({ judge }) => judge))])}`,
    };
  }
  return { ...fault, hint: "Name the runs that were labelled, by their ids or by the files that --report wrote." };
}

function splitJudges({ judges }: Calibration): Fault[] {
  return [...new Set(judges.map(({ judge }) => judge))].flatMap((name) => {
    const count = judges.filter(({ judge }) => judge === name).length;
    const message = `The judge "${name}" has ${plural(count, "definition")} in these runs, and each is measured apart.`;
    return count > 1 ? { code: "calibrate.several-definitions", message } : [];
  });
}
