/** Wires the loop to each run's executor and journal. */
import { randomBytes } from "node:crypto";
import type { Results } from "../artifact/results.js";
import type { Fault } from "../base/errors.js";
import type { Progress } from "../run/options.js";
import type { OpenRun } from "./arm.js";
import { type ExecutorListener, localExecutor, type Offered, type RunExecutor } from "./local-executor.js";
import { type Executor, type Lane, type LaneRequest, Loop } from "./loop.js";
import { withVariants } from "./metamorphic.js";
import { misspeltTools } from "./misspelt-tools.js";

/** A step that a rule's owner puts before each lane's executor. */
export type Supervise = (executor: Executor, lane: number, offered: Offered) => Executor;

/**
 * The runs are the loop's lanes, and share the first one's budget, concurrency and listener.
 * Returns why it stopped early, if it did.
 */
export async function runAttempts(
  runs: [OpenRun, ...OpenRun[]],
  rule: () => LaneRequest[],
  supervise: Supervise = (executor) => executor,
): Promise<Fault | undefined> {
  const { suite, budget, options, workspace } = runs[0].run;
  const { concurrency } = suite.spec.settings;
  let flushing = false;
  const flushSoon = (): void => {
    if (flushing) return;
    flushing = true;
    // Before the next attempts leave for their hosts, and once for all that ended together.
    process.nextTick(() => {
      flushing = false;
      try {
        for (const { journal } of runs) journal.flush();
      } catch (thrown) {
        loop.fail(thrown);
      }
    });
  };

  const total = (of: (results: Results) => number): number => runs.reduce((sum, { results }) => sum + of(results), 0);
  const resumed = total(({ counts }) => counts.passed + counts.failed);
  const progress: Progress = {
    suite: suite.spec.name,
    planned: resumed,
    done: resumed,
    failed: 0,
    unscored: 0,
    spentUsd: null,
    concurrency,
  };
  const report = (): void => {
    progress.failed = total(({ counts }) => counts.failed);
    progress.unscored = total(({ counts }) => counts.unscored);
    progress.spentUsd = spentBy(runs);
    progress.concurrency = loop.throttle.limit;
    options.onProgress?.(progress);
  };

  const listeners = runs.map(
    ({ run: { suite }, results }): ExecutorListener => ({
      onCharge(charge) {
        results.charge(charge);
        flushSoon();
      },
      onRateLimit: (waitMs) => loop.onRateLimit(waitMs),
      onWarning: (message) =>
        workspace.warn({ code: "run.warning", file: suite.spec.file, message: suite.masker.text(message) }),
    }),
  );
  for (const [lane, { run }] of runs.entries()) {
    for (const charge of run.suite.charges) {
      listeners[lane]?.onCharge(charge);
      budget.spentUsd += charge.usd ?? charge.estimatedUsd ?? 0;
    }
  }
  const parts = runs.map(({ run, header }, lane) => ({
    ...run,
    id: header.id,
    listener: listeners[lane] as ExecutorListener,
  }));
  const executors = workspace.fleet
    ? await workspace.fleet.open(parts)
    : parts.map(({ suite, selection, listener }) => localExecutor(suite, selection, budget, listener));

  const lanes = runs.map(({ run: { suite, selection, scoring }, results }, lane): Lane => {
    const { spec, masker } = suite;
    const own = executors[lane] as RunExecutor;
    const executor =
      scoring?.over(own.pool) ?? (selection.metamorphic ? withVariants(own.pool, spec.settings.cascade) : own.pool);
    return {
      results,
      executor: supervise(executor, lane, own),
      mask: masker.text,
      onAttempt({ warning, status, reason }) {
        if (status === "error") progress.lastError = reason;
        if (warning) listeners[lane]?.onWarning(warning);
        progress.done++;
        flushSoon();
        report();
      },
    };
  });

  const prefix = randomBytes(5).toString("hex");
  let ids = 0;
  const loop: Loop = new Loop({
    lanes,
    budget,
    concurrency,
    newId: () => `${prefix}-${++ids}`,
    onPlanned(attempts) {
      progress.planned += attempts;
      report();
    },
  });

  const interrupt = (): void => loop.interrupt();
  options.signal?.addEventListener("abort", interrupt);
  try {
    if (options.signal?.aborted) interrupt();
    const halt = await loop.run(rule);
    const offered = new Set(executors.flatMap(({ offeredTools }) => [...offeredTools]));
    for (const warning of misspeltTools(suite.spec, offered)) workspace.warn(warning);
    if (budget.unpriced) workspace.warn(budget.unpriced);
    return halt;
  } finally {
    options.signal?.removeEventListener("abort", interrupt);
    await Promise.all(executors.map((executor) => executor.close()));
  }
}

/** `null` when no call was seen, or the cost of one is unknown. */
export function spentBy(runs: readonly OpenRun[]): number | null {
  let spent: number | null = null;
  for (const { results } of runs) {
    if (results.charges === 0) continue;
    if (results.spentUsd === null) return null;
    spent = (spent ?? 0) + results.spentUsd;
  }
  return spent;
}
