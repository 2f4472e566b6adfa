import { EXIT } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { inert, oneLine, table } from "../../report/ink.js";
import { familyWarnings } from "../../run/helper-checks.js";
import { loadSuites } from "../../run/select.js";
import { Workspace } from "../../run/workspace.js";
import { findRoot } from "../../suite/project.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";

interface Flags {
  env?: string;
  profile?: string;
  warningsAsErrors?: boolean;
}

export async function check(wanted: string[], flags: Flags, output: Output): Promise<CommandOutcome> {
  const workspace = await Workspace.open({
    onPrint: (text) => output.aside(inert(text)),
    onWarning: (warning) => flags.warningsAsErrors || output.warn(warning),
  });
  try {
    const suites = await loadSuites(workspace, process.cwd(), wanted, { ...flags, mayCall: false });
    for (const suite of suites)
      for (const warning of await familyWarnings(suite, findRoot("."))) workspace.warn(warning);
    const result = suites.map(({ spec }) => ({
      name: spec.name,
      file: shortPath(spec.file),
      cases: spec.cases.length,
    }));
    if (flags.warningsAsErrors && workspace.warnings.length > 0)
      return { result, faults: workspace.warnings, exit: EXIT.invalid };
    const rows = result.map(({ name, file, cases }) => [
      output.ink("green", "✓"),
      oneLine(name, 60),
      plural(cases, "case"),
      oneLine(file, 200),
    ]);
    output.print(table(rows));
    return { result };
  } finally {
    workspace.close();
  }
}
