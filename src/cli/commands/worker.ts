import { demandFleet } from "../../fleet/nodes.js";
import { type ListedWorker, listWorkers } from "../../fleet/registry.js";
import { NO_EDITS } from "../../fleet/version.js";
import { labelWords } from "../../fleet/workers.js";
import { readConfig } from "../../loader/index.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { checkSelection } from "../../run/index.js";
import { type Project, withProject } from "../../store/project.js";
import { findRoot } from "../../suite/files/project.js";
import type { WorkerLabels } from "../../suite/options/fleet.js";
import { interruption } from "../interruption.js";
import type { CommandOutcome, Output } from "../output.js";

interface WorkerFlags {
  labels?: WorkerLabels;
  concurrency: number;
  candidates?: boolean;
}

export function worker(
  { labels = {}, concurrency, candidates = false }: WorkerFlags,
  output: Output,
): Promise<CommandOutcome> {
  checkSelection({ concurrency });
  return withFleet(async (project) => {
    const { FleetWorker } = await import("../../fleet/worker.js");
    const { log } = output;
    const own = new FleetWorker(project, { labels, concurrency, candidates, log, signal: interruption() });
    const about = [labelWords(labels), `${concurrency} at once`, candidates && "open to candidates"].filter(Boolean);
    log(`Worker ${own.id} (${about.join(", ")}) takes attempts from ${project.place}`);
    await own.run();
    return { result: { id: own.id } };
  });
}

export function workers(output: Output): Promise<CommandOutcome> {
  return withFleet(async ({ db }) => {
    const found = await listWorkers(db);
    const none = "No worker is running. To start one, in a checkout of the project: stillpass worker";
    const heads = ["worker", "labels", "version", "attempts", ""];
    output.print(found.length > 0 ? table([heads, ...found.map((one) => rowOf(one).map(escapeControls))]) : [none]);
    return { result: found };
  });
}

function rowOf({ id, labels, checkout, running, concurrency, candidates, draining }: ListedWorker): string[] {
  const { packageVersion, commit, edits = NO_EDITS } = checkout;
  const version = [packageVersion, commit?.slice(0, 7), edits !== NO_EDITS && "with edits"].filter(Boolean).join(" ");
  const notes = [candidates && "open to candidates", draining && "draining"].filter(Boolean).join(", ");
  return [id, labelWords(labels), version || "unknown", `${running} of ${concurrency}`, notes];
}

/** Without a fleet, opening the project would make an embedded history for nothing. */
async function withFleet<T>(work: (project: Project) => Promise<T>): Promise<T> {
  const config = await readConfig(findRoot(process.cwd()));
  demandFleet(config);
  return withProject(process.cwd(), work, config);
}
