import type { RunSelection, StoredRun } from "../../artifact/index.js";
import { usageError } from "../../base/errors.js";
import { asBaseline, type Baseline, lastPlainRun, planChanges, readRuns } from "../../gate/index.js";
import { type GatePlan, planLines } from "../../report/terminal/plan.js";
import { checkSelection, headerOf, runsOfCommand } from "../../run/index.js";
import { plan as simulate } from "../../stats/gate/plan.js";
import { findRoot } from "../../suite/files/project.js";
import type { CommandOutcome, Output } from "../output.js";

type PlanFlags = Pick<RunSelection, "rule" | "changed" | "repeats" | "concurrency">;

export async function plan(reference: string, flags: PlanFlags, output: Output): Promise<CommandOutcome> {
  checkSelection({ ...flags, baseline: reference });
  const runs = reference === "last" ? await lastBaselines(process.cwd(), output) : await readRuns(reference, output);
  const baselines = runs.map((run) => asBaseline(run));
  const plans = baselines.flatMap((baseline) => {
    const own = planFor(baseline, flags, 1 / baselines.length);
    const planned = own && flags.changed ? { ...own, changed: planChanges(baseline, Date.now()) } : own;
    if (planned) output.print([...planLines(planned, output.styler), ""]);
    return planned ?? [];
  });
  return { result: { plans } };
}

/** What `--baseline last` takes, for each suite of the newest command that made a baseline. */
async function lastBaselines(cwd: string, output: Output): Promise<StoredRun[]> {
  const last = await lastPlainRun(cwd, undefined, undefined, (warning) => output.warn(warning));
  if (!last) {
    const hint = "Make one with: stillpass run";
    throw usageError("baseline.not-found", "This project has no whole, plain run to plan from.", { hint });
  }
  const root = findRoot(cwd);
  const headers = await runsOfCommand(root, await headerOf(root, last.head.id));
  const runs = await Promise.all(
    [...new Set(headers.map(({ suite }) => suite))].sort().map((suite) => lastPlainRun(cwd, suite)),
  );
  return runs.filter((run) => run !== undefined);
}

function planFor({ head, cases }: Baseline, flags: PlanFlags, share: number): GatePlan | null {
  const { rule = "sequential", repeats = head.repeats, concurrency = head.concurrency ?? 1 } = flags;
  const { id, suite, regression, threshold, summary } = head;
  // A case's cost is the agent's alone. Judges and retries are billed too, and are spread evenly.
  const agentUsd = cases.reduce((sum, { usd, scored }) => sum + (usd ?? 0) * scored, 0);
  const otherUsd = summary.spentUsd === null ? null : Math.max(0, summary.spentUsd - agentUsd) / summary.attempts;
  const billed = cases
    .filter(({ knownFailing }) => !knownFailing)
    .map((one) => ({
      ...one,
      usd: one.usd === null || otherUsd === null ? null : one.usd + otherUsd,
    }));
  const forecasts = simulate(billed, { ...regression, rule, repeats, threshold, seed: id, share }, concurrency);
  const baseline = {
    id,
    cases: billed.length,
    repeats: head.repeats,
    passRate: summary.passRate,
    scores: summary.scores,
    metrics: summary.metrics,
  };
  return forecasts && { suite, rule, repeats, concurrency, share, baseline, ...forecasts };
}
