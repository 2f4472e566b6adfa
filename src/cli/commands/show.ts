import type { StoredRun } from "../../artifact/index.js";
import { problemsOf, warningsOf } from "../../artifact/index.js";
import { describeFault } from "../../base/errors.js";
import { isReportFolder, readRuns } from "../../gate/index.js";
import { caseFilter, checkFilter } from "../../loader/index.js";
import { caseLines } from "../../report/terminal/case.js";
import { runLines } from "../../report/terminal/run.js";
import { escapeControls } from "../../report/terminal/styles.js";
import { type CommandOutcome, JsonFiles, type Output } from "../output.js";
import { type ReportFlags, referenceTo, withReports } from "../reports.js";

interface ShowFlags extends ReportFlags {
  case?: string[];
  all?: boolean;
}

export function show(reference: string, flags: ShowFlags, output: Output): Promise<CommandOutcome> {
  return withReports(flags, output, async () => {
    const runs = await readRuns(reference, output);
    if (flags.case) printCases(runs, flags.case, output);
    else for (const run of runs) printRun(run, flags, output);
    const paths = runs.map(({ path }) => path);
    return {
      runs,
      problems: runs.flatMap(({ head }) => problemsOf(head)),
      warnings: runs.flatMap(({ head }) => warningsOf(head)),
      result: isReportFolder(reference) ? new JsonFiles("[", paths, "]") : new JsonFiles("", paths, ""),
    };
  });
}

function printRun(run: StoredRun, { all }: ShowFlags, output: Output): void {
  output.print([
    ...runLines(run, output.styler, { all, reference: referenceTo(run) }),
    ...problemsOf(run.head).map((problem) => escapeControls(describeFault(problem))),
    "",
  ]);
  for (const warning of warningsOf(run.head)) output.warn(warning);
}

function printCases(runs: StoredRun[], cases: string[], output: Output): void {
  const chosen = caseFilter({ cases });
  const names: { name: string }[] = [];
  for (const run of runs) {
    for (const result of run.cases()) {
      names.push({ name: result.name });
      if (chosen(result)) output.print([...caseLines(result, output.styler), ""]);
    }
  }
  checkFilter({ cases }, names);
}
