/** Takes a routine's due work, and keeps others from it while it runs. */
import { randomUUID } from "node:crypto";
import { firstTick, nextTick, scheduleWords } from "../../base/schedule.js";
import type { Project } from "../../store/project.js";
import type { Db } from "../../store/schema.js";
import { QUALITY_LOCK } from "../../store/store.js";
import type { RoutineSpec } from "../../suite/options/routines.js";
import { isHeld, LEASE_MS, newLease } from "./lease.js";
import { type PendingWork, type RoutineProgress, readProgress, saveProgress } from "./progress.js";

/** Another server has taken the routine over, or it was removed. */
export class LeaseLost extends Error {}

export class RoutineClaim {
  /** As it was last written. */
  progress: RoutineProgress & { work: PendingWork };
  readonly #project: Project;
  readonly #routine: string;

  private constructor(project: Project, routine: string, progress: RoutineClaim["progress"]) {
    this.#project = project;
    this.#routine = routine;
    this.progress = progress;
  }

  /** Nothing when no work is due, or another process has it. */
  static async take(project: Project, routine: RoutineSpec): Promise<RoutineClaim | undefined> {
    const look = async (db: Db): Promise<RoutineProgress | undefined> =>
      advanced(routine, await readProgress(db, routine.name), project.clock.now());
    // Mostly nothing is due, which takes no lock to see.
    if (!(await look(project.db))) return undefined;
    return project.exclusively(QUALITY_LOCK, async (db) => {
      const progress = await look(db);
      if (progress) await saveProgress(db, routine.name, progress);
      const { work, lease } = progress ?? {};
      return progress && work && lease && new RoutineClaim(project, routine.name, { ...progress, work });
    });
  }

  /** One transaction, which fails once the lease is lost. What `change` returns is laid over the progress. */
  change(change: (db: Db, progress: RoutineClaim["progress"]) => Promise<Partial<RoutineProgress>>): Promise<void> {
    return this.#project.exclusively(QUALITY_LOCK, async (db) => {
      const own = async (): Promise<RoutineClaim["progress"]> => {
        const progress = await readProgress(db, this.#routine);
        if (progress.lease?.token !== this.progress.lease?.token) throw new LeaseLost();
        return progress as RoutineClaim["progress"];
      };
      const before = await own();
      const lease = before.lease && { ...before.lease, until: this.#project.clock.now() + LEASE_MS };
      const changes = await change(db, before);
      // The change may itself have paused the routine.
      const after = { ...(await own()), lease, ...changes };
      await saveProgress(db, this.#routine, after);
      this.progress = after as RoutineClaim["progress"];
    });
  }

  async renewIfOld(): Promise<void> {
    const left = (this.progress.lease?.until ?? Infinity) - this.#project.clock.now();
    if (left < LEASE_MS * 0.75) await this.change(async () => ({}));
  }
}

/** The progress with its schedules up to date and any due work leased. Nothing when that changes nothing. */
function advanced(
  { schedule: schedules = [] }: RoutineSpec,
  progress: RoutineProgress,
  now: number,
): RoutineProgress | undefined {
  const { work, waiting, asked, paused, lease } = progress;
  if (paused || isHeld(lease, now) || (waiting && waiting.retryAt > now)) return undefined;
  const ticks = schedules.map((schedule) => {
    const words = scheduleWords(schedule);
    return { schedule, words, at: progress.ticks[words] ?? firstTick(schedule, now) };
  });
  const written = (due: boolean): RoutineProgress["ticks"] =>
    Object.fromEntries(
      ticks.map(({ schedule, words, at }) => [words, due && at <= now ? nextTick(schedule, now, at) : at]),
    );

  // A run that was cut off ends first. One that waits is overtaken, or a stopped agent would hold up the others.
  if (work && !waiting) return { ...progress, ticks: written(false), lease: newLease(now) };
  const trigger = asked ?? (ticks.some(({ at }) => at <= now) ? "schedule" : undefined);
  const next = trigger ? { id: randomUUID(), trigger } : work;
  if (next) return { ...progress, ticks: written(true), asked: undefined, work: next, lease: newLease(now) };
  return Object.keys(progress.ticks).join() === ticks.map(({ words }) => words).join()
    ? undefined
    : { ...progress, ticks: written(false) };
}
