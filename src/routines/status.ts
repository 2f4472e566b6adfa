/** A routine's state, in words for a person. */
import { describeFault } from "../base/errors.js";
import { scheduleWords } from "../base/schedule.js";
import { timeWords } from "../base/time.js";
import type { Project } from "../store/project.js";
import { may } from "../store/roles.js";
import { allRoutines, HOW_TO_ADD, type KnownRoutine } from "./definitions/registry.js";
import { isHeld } from "./schedule/lease.js";
import { type RoutineProgress, readProgress } from "./schedule/progress.js";
import { spentToday } from "./schedule/spend.js";
import { isOver } from "./schedule/waits.js";

/** `routine run --due` from an hourly cron is this late at most. */
export const OVERDUE_MS = 3_900_000;
export const NO_ROUTINES = `No routines. ${HOW_TO_ADD}`;
export const NO_SCHEDULER = "Start stillpass serve, or call stillpass routine run --due from cron.";

export interface RoutineState extends KnownRoutine {
  state: "paused" | "running" | "waiting" | "overdue" | "due" | "failing" | "unscheduled" | "idle";
  /** One or two sentences. */
  words: string;
  /** The routine watches less than it was meant to, until somebody acts or its wait ends. */
  needsAttention: boolean;
  nextAt: number | null;
  lastAt: number | null;
  spentTodayUsd: number;
}

export async function listRoutines(project: Project): Promise<RoutineState[]> {
  return Promise.all((await allRoutines(project)).map((routine) => stateOf(project, routine)));
}

export async function stateOf(project: Project, routine: KnownRoutine): Promise<RoutineState> {
  const { db, clock } = project;
  const now = clock.now();
  const progress = await readProgress(db, routine.name);
  const ticks = (routine.schedule ?? []).flatMap((schedule) => progress.ticks[scheduleWords(schedule)] ?? []);
  const nextAt = ticks.length > 0 ? Math.min(...ticks) : null;
  const fault = progress.last?.trouble;
  // Why a suite did not load or run may quote its cases.
  const trouble = fault ? ` ${may(project, "content") ? describeFault(fault) : `The cause is ${fault.code}.`}` : "";
  const [state, words] = describe(routine, progress, trouble, nextAt, now);
  return {
    ...routine,
    state,
    words,
    needsAttention: !["running", "due", "idle"].includes(state),
    nextAt,
    lastAt: progress.last?.at ?? null,
    spentTodayUsd: await spentToday(db, routine.name, now),
  };
}

function describe(
  { name, schedule }: KnownRoutine,
  { paused, lease, waiting, work, asked, scheduled }: RoutineProgress,
  trouble: string,
  nextAt: number | null,
  now: number,
): [RoutineState["state"], string] {
  if (paused) return ["paused", `Paused: ${paused.reason}.${trouble} To go on: stillpass routine resume ${name}`];
  if (waiting && !isOver(waiting, now)) return ["waiting", `It waits: ${waiting.words}.`];
  if (isHeld(lease, now)) return ["running", "It is running."];
  if (nextAt !== null && nextAt < now - OVERDUE_MS)
    return ["overdue", `It was due at ${timeWords(nextAt)}. ${NO_SCHEDULER}`];
  if (work && !waiting) return ["due", "Its run was cut off, and goes on when a scheduler next looks."];
  if (asked || work || (nextAt !== null && nextAt <= now)) return ["due", "It runs when a scheduler next looks."];
  if (trouble) return ["failing", `Its last run left no answer.${trouble}`];
  if (!schedule) return ["idle", "It runs when asked."];
  if (!scheduled || nextAt === null) return ["unscheduled", `No scheduler has seen it yet. ${NO_SCHEDULER}`];
  return ["idle", `It runs next at ${timeWords(nextAt)}.`];
}
