import { usageError } from "../../base/errors.js";
import { formatSeconds } from "../../base/text.js";
import { readTime } from "../../base/time.js";
import { caseTable, oneLine } from "../../report/terminal/styles.js";
import { dollars } from "../../report/text/figures.js";
import { unknownName } from "../../routines/definitions/known-agents.js";
import { findRun, listRuns, listWatched, type SeriesFilter } from "../../routines/history/series.js";
import { runTable } from "../../routines/terminal.js";
import { type Project, withProject } from "../../store/project.js";
import type { CommandOutcome, Output } from "../output.js";

interface RunsFlags extends Omit<SeriesFilter, "since"> {
  since?: string;
}

export function runs(id: string | undefined, flags: RunsFlags, output: Output): Promise<CommandOutcome> {
  if (!Number.isSafeInteger(flags.limit) || flags.limit === 0) {
    throw usageError("usage.option-value", `--limit must be a whole number above 0, not ${flags.limit}.`);
  }
  return withProject(process.cwd(), async (project) => {
    if (id !== undefined) return showRun(project, id, output);
    const found = await listRuns(project.db, {
      ...flags,
      since: readTime("--since", flags.since, project.clock.now()),
    });
    const watched = await listWatched(project.db);
    for (const what of ["routine", "suite", "agent"] as const) {
      const known = watched.map((one) => one[what]);
      for (const fault of unknownName(what, flags[what], known)) output.warn(fault);
    }
    const none =
      watched.length > 0
        ? "No run fits."
        : "No routine has run yet (see stillpass routine list). For other runs: stillpass show last, or stillpass ui";
    output.print(found.length > 0 ? runTable(found, output.styler) : [none]);
    return { result: found };
  });
}

async function showRun({ db }: Project, id: string, output: Output): Promise<CommandOutcome> {
  const run = await findRun(db, id);
  if (!run)
    throw usageError("run.not-found", `No routine made a run "${id}".`, { hint: "List them with: stillpass runs" });
  const rows = run.byCase.map(({ name, passed, scored, usd, seconds }) => [
    oneLine(name, 80),
    `${passed} of ${scored}`,
    dollars(usd),
    formatSeconds(seconds),
  ]);
  output.print([
    ...runTable([run], output.styler),
    "",
    ...caseTable([["case", "passed", "cost each", "time each"], ...rows]),
  ]);
  return { result: run };
}
