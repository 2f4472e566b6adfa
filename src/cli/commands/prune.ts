import { StillpassError, usageError } from "../../base/errors.js";
import { groupBy } from "../../base/group-by.js";
import { formatCount, listSome, plural } from "../../base/text.js";
import { readTime } from "../../base/time.js";
import { readConfig } from "../../loader/index.js";
import type { Need } from "../../routines/operation/needed-runs.js";
import { configuredLimits, type Pruned, pruneRuns } from "../../routines/operation/prune.js";
import { findRoot } from "../../suite/files/project.js";
import type { ConfigSpec } from "../../suite/manifest.js";
import { listKnown } from "../../suite/spelling.js";
import type { CommandOutcome, Output } from "../output.js";

interface PruneFlags {
  olderThan?: string;
  keep?: number;
  suite?: string;
  unfinished?: boolean;
  dryRun?: boolean;
}

const REASONS: Record<Need, string> = {
  running: "still going",
  unfinished: "can be resumed (--unfinished removes such runs)",
  baseline: "a baseline",
  comparison: "part of a comparison",
  search: "part of a search that stays",
  labels: "labelled",
  finding: "evidence for a finding",
  hold: "under a hold",
};

export async function prune({ olderThan, keep, suite, ...flags }: PruneFlags, output: Output): Promise<CommandOutcome> {
  if (keep !== undefined && !Number.isSafeInteger(keep))
    throw usageError("usage.option-value", `--keep must be a whole number, not ${keep}.`);
  const root = findRoot(process.cwd());
  const config = await readConfig(root);
  const isGiven = olderThan !== undefined || keep !== undefined;
  if (!isGiven && (config.prune?.keep ?? config.prune?.olderThan) === undefined) {
    const hint = "Give --older-than 30d, --keep 20 or both, or set `prune` in the config.";
    throw usageError("usage.option-value", "Say which runs are old.", { hint });
  }
  const now = Date.now();
  const limits = isGiven ? { keep, before: readTime("--older-than", olderThan, now) } : configuredLimits(config, now);
  const suites = new Set<string>();
  const pruned = await pruneRuns(
    { root, config },
    {
      ...flags,
      ...limits,
      only: (header) => suites.add(header.suite) && header.suite === (suite ?? header.suite),
      warn: (fault) => output.warn(fault),
    },
  );
  if (suite !== undefined && !suites.has(suite))
    throw usageError("run.not-found", `No run is of a suite "${suite}".`, { hint: listKnown([...suites]) });
  output.print([removedWords(pruned, flags.dryRun), ...sparedLines(pruned)]);
  return { result: pruned };
}

/** After a run, in a project whose config has `prune`. The run's own outcome does not depend on it. */
export async function pruneAsConfigured(config: ConfigSpec, output: Output): Promise<void> {
  const root = findRoot(process.cwd());
  try {
    const pruned = await pruneRuns({ root, config }, configuredLimits(config, Date.now()));
    if (pruned.removed.length > 0) output.print([output.styler("dim", removedWords(pruned))]);
  } catch (thrown) {
    if (!StillpassError.is(thrown)) throw thrown;
    for (const fault of thrown.faults) output.warn({ ...fault, hint: "Old runs were not pruned." });
  }
}

function removedWords({ removed }: Pruned, dryRun = false): string {
  if (removed.length === 0) return "No run to remove.";
  const kilobytes = Math.ceil(removed.reduce((sum, { bytes }) => sum + bytes, 0) / 1000);
  const size = kilobytes < 10_000 ? `${formatCount(kilobytes)} kB` : `${formatCount(Math.round(kilobytes / 1000))} MB`;
  const ids = listSome(removed, 3, ({ id }) => id);
  return `${dryRun ? "Would remove" : "Removed"} ${plural(removed.length, "old run")} (${size}): ${ids}`;
}

function sparedLines({ spared }: Pruned): string[] {
  return [...groupBy(spared, ({ why }) => why)].map(
    ([why, runs]) => `Kept, ${REASONS[why]}: ${listSome(runs, 3, ({ id }) => id)}`,
  );
}
