import { describeFault } from "../../base/errors.js";
import { inert } from "../../report/ink.js";
import { runLines } from "../../report/terminal.js";
import { caseLines } from "../../report/terminal-case.js";
import { caseFilter, checkFilter } from "../../run/filter.js";
import { problemsOf } from "../../run/outcome.js";
import { readRun } from "../../run/store.js";
import { type CommandOutcome, JsonFiles, type Output } from "../output.js";

export async function show(
  reference: string,
  flags: { case?: string[]; all?: boolean },
  output: Output,
): Promise<CommandOutcome> {
  const run = await readRun(reference);
  if (flags.case) {
    const filter = { cases: flags.case };
    const chosen = caseFilter(filter);
    const names: { name: string }[] = [];
    for (const result of run.cases()) {
      names.push({ name: result.name });
      if (chosen(result)) output.print([...caseLines(result, output.ink), ""]);
    }
    checkFilter(filter, names);
  } else {
    output.print([
      ...runLines(run, output.ink, flags.all),
      ...problemsOf(run.head).map((problem) => inert(describeFault(problem))),
    ]);
  }
  return { result: new JsonFiles("", [run.path], "") };
}
