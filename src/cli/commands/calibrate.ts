import { resolve } from "node:path";
import { type Fault, usageError } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { calibrateJudges } from "../../labels/calibrate.js";
import { type Labels, labelsFile, readLabels } from "../../labels/file.js";
import type { Calibration } from "../../labels/types.js";
import { type RunVerdicts, verdictsOf } from "../../labels/verdicts.js";
import { calibrationLines } from "../../report/terminal-calibration.js";
import { readRun } from "../../run/store.js";
import { findRoot } from "../../suite/project.js";
import { listKnown } from "../../suite/spelling.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";

export async function calibrate(
  references: string[],
  flags: { labels?: string; all?: boolean },
  output: Output,
): Promise<CommandOutcome> {
  const stored = await Promise.all((references.length > 0 ? references : ["last"]).map((run) => readRun(run)));
  const runs = [...new Map(stored.map((run) => [run.head.id, run])).values()].map(verdictsOf);
  const [suite = "", other] = new Set(runs.map((run) => run.suite));
  if (other !== undefined) {
    const hint = "Calibrate one suite at a time.";
    throw usageError("calibrate.several-suites", `The runs are of "${suite}" and of "${other}".`, { hint });
  }
  const labels = await readLabels(resolve(flags.labels ?? labelsFile(findRoot(process.cwd()), suite)));
  const calibration = calibrateJudges(runs, labels);
  output.print(calibrationLines({ ...calibration, file: shortPath(labels.file) }, output.ink, flags.all));
  if (calibration.matched === 0) output.warn(nothingMatched(calibration, runs, labels));
  for (const warning of splitJudges(calibration)) output.warn(warning);
  return { result: calibration };
}

function nothingMatched({ file, unmatched }: Calibration, runs: RunVerdicts[], { labels }: Labels): Fault {
  const fault = { code: "labels.none-matched", file, message: "No label is of a judge's verdict in these runs." };
  if (unmatched.unjudged > 0 || labels.length === 0) {
    const verdicts = runs.flatMap(({ attempts }) => [...attempts.values()].flatMap((attempt) => attempt.verdicts));
    return {
      ...fault,
      hint: `Check the judges' names. ${listKnown([...new Set(verdicts.map(({ judge }) => judge))])}`,
    };
  }
  const labelled = [...new Set(labels.flatMap(({ run }) => run ?? []))].slice(-5).join(" ") || "<run>";
  return { ...fault, hint: `Name the labelled runs too: stillpass calibrate ${runs[0]?.run} ${labelled}` };
}

function splitJudges({ judges }: Calibration): Fault[] {
  return [...new Set(judges.map(({ judge }) => judge))].flatMap((name) => {
    const count = judges.filter(({ judge }) => judge === name).length;
    const message = `The judge "${name}" has ${plural(count, "definition")} in these runs, and each is measured apart.`;
    return count > 1 ? { code: "calibrate.several-definitions", message } : [];
  });
}
