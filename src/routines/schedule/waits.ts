/** Why a routine cannot run now, though it may later. */
import { dollars } from "../../report/text/figures.js";
import type { Project } from "../../store/project.js";
import type { RoutineSpec } from "../../suite/options/routines.js";
import type { RoutineEnvironment } from "../run/environment.js";
import { type Stop, stopWords } from "./kill-switch.js";
import type { RoutineProgress, Wait } from "./progress.js";
import { nextMidnight, spentToday } from "./spend.js";

const RETRY_MS = 5 * 60_000;
const MIN_COMMIT_LENGTH = 7;

const waitFor = (why: Wait["why"], words: string, now: number): Wait => ({ why, words, retryAt: now + RETRY_MS });

/** What can be told without loading a suite. */
export async function waitBeforeLoading(
  project: Project,
  environment: RoutineEnvironment,
  routine: RoutineSpec,
): Promise<Wait | undefined> {
  const now = project.clock.now();
  const wanted = routine.version;
  if (wanted !== undefined) {
    const { packageVersion, git } = await environment.version();
    const isCommit = wanted.length >= MIN_COMMIT_LENGTH && git?.commit.startsWith(wanted);
    const found = [packageVersion, git?.commit.slice(0, MIN_COMMIT_LENGTH)].filter(Boolean).join(" ") || "no version";
    if (packageVersion !== wanted && !isCommit)
      return waitFor("version", `the project is at ${found}, not ${wanted}`, now);
  }
  const lack = await environment.lacksWorker(routine);
  return lack === undefined ? undefined : waitFor("no-worker", lack, now);
}

export async function waitForBudget(
  { db, clock }: Project,
  { name, dailyBudget }: RoutineSpec,
  { daySpent }: RoutineProgress,
): Promise<Wait | undefined> {
  const now = clock.now();
  // A run stops short of the limit, by less than an attempt.
  const tooLittleLeft = daySpent !== undefined && daySpent.until > now && daySpent.dailyBudget >= dailyBudget;
  if (!tooLittleLeft && (await spentToday(db, name, now)) < dailyBudget * (1 - 1e-9)) return undefined;
  const wait = waitFor("daily-budget", `the day's budget of ${dollars(dailyBudget)} is spent, until midnight UTC`, now);
  return { ...wait, retryAt: Math.min(wait.retryAt, nextMidnight(now)) };
}

export function waitForAgents(stops: Stop[], now: number): Wait {
  return waitFor("kill-switch", stops.map(stopWords).join(", and "), now);
}

/** Known to be over, though no scheduler has looked since. */
export function isOver({ why, retryAt }: Wait, now: number): boolean {
  return retryAt === 0 || (why === "daily-budget" && nextMidnight(retryAt - 1) <= now);
}
