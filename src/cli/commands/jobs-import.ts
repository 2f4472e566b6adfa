import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { EXIT, type Fault, StillpassError, usageError } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { nameOf } from "../../jobs/about.js";
import { Helpers } from "../../jobs/import/helpers.js";
import { importFile } from "../../jobs/import/import-file.js";
import { Intake, type IntakeCounts } from "../../jobs/intake.js";
import { demand } from "../../store/roles.js";
import { defined } from "../../wire/fields.js";
import type { CommandOutcome, Output } from "../output.js";
import { withJobs } from "./jobs.js";

export function importJobs(
  paths: string[],
  flags: { agent?: string; agentVersion?: string },
  output: Output,
): Promise<CommandOutcome> {
  const files = paths.flatMap(filesAt);
  const told = defined({ agent: nameOf(flags.agent), version: nameOf(flags.agentVersion) });
  return withJobs(output, async (project) => {
    demand(project, "traces", "Importing jobs");
    const intake = await Intake.open(project, Object.keys(told).length > 0 ? told : undefined);
    const faults: Fault[] = [];
    const helpers = new Helpers(intake);
    try {
      for (const file of files) faults.push(...(await importFile(file, intake, helpers)));
      await intake.flush();
    } catch (thrown) {
      if (!StillpassError.is(thrown)) throw thrown;
      const message = "The import stopped there. Run it again: what is stored already is not added twice.";
      faults.push(...thrown.faults, { code: "jobs.import-stopped", message });
    } finally {
      helpers.close();
    }
    faults.push(...intake.faults());

    const { counts } = intake;
    output.print([summary(counts)]);
    if (counts.added + counts.extended + counts.erased === 0 && counts.spans > 0) {
      const message =
        "No trace shows a model call, a tool or an agent, in the GenAI, OpenInference or AI SDK conventions.";
      output.warn({ code: "jobs.no-agent", message });
    }
    return { result: counts, faults, exit: faults.length > 0 ? EXIT.usage : EXIT.ok };
  });
}

function filesAt(path: string): string[] {
  if (path === "-") return [path];
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw usageError("file.unreadable", "There is no such file or folder.", { file: path });
  if (!found.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  return names.sort().flatMap((name) => filesAt(join(path, name)));
}

function summary({ added, spans, extended, repeatedJobs, repeatedSpans, erased }: IntakeCounts): string {
  const repeated = [
    repeatedJobs > 0 && plural(repeatedJobs, "job"),
    repeatedSpans > 0 && plural(repeatedSpans, "span"),
  ];
  return [
    `Added ${plural(added, "job")}${added > 0 && spans > 0 ? `, from ${plural(spans, "span")}` : ""}.`,
    added === 0 && extended > 0 && `${plural(spans, "span")} joined earlier jobs.`,
    repeatedJobs + repeatedSpans > 0 && `There already: ${repeated.filter(Boolean).join(" and ")}.`,
    erased > 0 && `Kept out by an erasure: ${plural(erased, "job")}.`,
    added > 0 && "See them with: stillpass jobs list",
  ]
    .filter(Boolean)
    .join(" ");
}
