/** One suite's run in a firing, from its plan to the transaction that settles it. */

import { newRunId } from "../../artifact/run-folders.js";
import { fixedRepeats } from "../../engine/rule.js";
import { isScored } from "../../stats/cases.js";
import type { Project } from "../../store/project.js";
import type { RoutineSpec } from "../../suite/options/routines.js";
import { faultOf } from "../fault.js";
import { listFindings } from "../findings/store.js";
import { isSameVersion, listRuns, type SeriesRun, saveRun } from "../history/series.js";
import { readWatch } from "../history/suite-state.js";
import type { Claim } from "../schedule/claim.js";
import type { Progress, Step, Work } from "../schedule/progress.js";
import { DAY_SPENT, nextMidnight, withPurse } from "../schedule/spend.js";
import { assess, confirmedBy } from "./assess.js";
import type { RoutineListener, WatchedSuite } from "./environment.js";
import { type Plan, planFor, trialOf } from "./plan.js";
import { type Ended, type Settled, settle } from "./record-outcome.js";

/** Whom the audit log names for what a routine does by itself. */
export const actorOf = ({ name }: RoutineSpec): string => `routine ${name}`;

export interface Firing {
  project: Project;
  routine: RoutineSpec;
  claim: Claim;
  listener: RoutineListener;
}

/** A run that the signal ends stays unsettled, and its step is taken again. */
export async function takeStep(firing: Firing, step: Step, suite: WatchedSuite, signal: AbortSignal): Promise<void> {
  const { project, routine, claim, listener } = firing;
  const watch = await readWatch(project.db, routine.name, suite.name);
  const plan = planFor(watch, suite);
  const begun = await begin(firing, step, suite, plan);
  const seed = `${begun.startedAt} ${begun.purpose}`;
  const trial = plan.purpose === "baseline" ? undefined : trialOf(routine, suite, plan.baseline, watch.alarm, seed);
  const midnight = nextMidnight(project.clock.now());

  const ended = await withPurse(project, routine, begun.stage, async (budget): Promise<Ended> => {
    await budget.expect(suite.settings.concurrency);
    const ran = await suite.run(begun.id, trial?.rule ?? fixedRepeats(suite.settings.repeats), { budget, signal });
    const assessment = trial && assess(watch, suite, trial, ran);
    const reason = assessment && confirmedBy(watch, assessment).length > 0 ? "regression" : "routine";
    if (!ran.stoppedBy) {
      await suite
        .consultDetectors(reason, begun.startedAt, { budget, signal })
        .catch((thrown) => listener.onWarning?.(faultOf(thrown)));
    }
    return { routine, suite, begun, ran, assessment };
  });
  if (signal.aborted) return;

  const daySpent =
    ended.ran.stoppedBy?.code === DAY_SPENT ? { dailyBudget: routine.dailyBudget, until: midnight } : undefined;
  // Ended here, a confirmation that never fits beside its first run would never raise a finding.
  if (daySpent && step.stage === "second") await claim.change(async () => ({ daySpent }));
  else await conclude(firing, step, ended, { daySpent });
}

/** Goes on with the suite's unfinished run, unless its attempts are of another version or for another baseline. */
async function begin(
  { project, routine, claim }: Firing,
  step: Step,
  suite: WatchedSuite,
  plan: Plan,
): Promise<SeriesRun> {
  const baseline = "baseline" in plan ? plan.baseline.id : undefined;
  const [last] = await listRuns(project.db, { routine: routine.name, suite: suite.name, limit: 1 });
  const unfinished = last?.status === "running" ? last : undefined;
  if (unfinished && unfinished.baseline === baseline && isSameVersion(unfinished.version, suite.version))
    return unfinished;

  const startedAt = project.clock.now();
  const { id, trigger } = claim.progress.work;
  const run: SeriesRun = {
    id: newRunId(new Date(startedAt)),
    routine: routine.name,
    suite: suite.name,
    agent: suite.agent,
    trigger,
    purpose: plan.purpose,
    stage: `${id} ${step.stage}`,
    status: "running",
    startedAt,
    version: suite.version,
    models: [],
    cases: suite.cases.length,
    attempts: 0,
    ...{ passRate: null, consistency: null, usd: null, seconds: null, spentUsd: null },
    baseline,
    verdict: plan.purpose === "baseline" && plan.restarts ? "too-few" : undefined,
    symptoms: [],
  };
  await claim.change(async (db) => {
    if (unfinished) await saveRun(db, { ...unfinished, status: "interrupted", stoppedBy: "routine.overtaken" });
    await saveRun(db, run);
    return {};
  });
  return run;
}

async function conclude(firing: Firing, step: Step, ended: Ended, more: Partial<Progress>): Promise<void> {
  const { project, routine, claim, listener } = firing;
  const act = { at: project.clock.now(), actor: actorOf(routine) };
  let settled: Settled | undefined;
  await claim.change(async (db, { work }) => {
    settled = await settle(db, act, ended);
    return { ...more, work: withoutStep(work, step, settled, couldRun(ended)) };
  });
  listener.onRun?.((settled as Settled).run);
  if (!listener.onFinding) return;
  for (const finding of (await listFindings(project.db, { agent: ended.suite.agent })).reverse()) {
    if ((finding.resolution?.at ?? finding.openedAt) === act.at) listener.onFinding(finding);
  }
}

function couldRun({ ran }: Ended): boolean {
  return ran.outcomes.some((attempts) => attempts.some(isScored));
}

export function withoutStep(
  work: Work,
  { suite, stage }: Step,
  { again, trouble }: Omit<Settled, "run">,
  ran: boolean,
): Work {
  const others = (work.steps ?? []).filter((step) => step.suite !== suite);
  const steps: Step[] = again && stage === "first" ? [{ suite, stage: "second" }, ...others] : others;
  return { ...work, steps, ran: work.ran || ran, trouble: work.trouble ?? trouble };
}
