/** The routines of a project: those of its config, and those that were saved in its history. */
import { EXIT, StillpassError, usageError } from "../../base/errors.js";
import { audit } from "../../store/audit.js";
import type { Project } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import type { Db } from "../../store/schema.js";
import { QUALITY_LOCK } from "../../store/store.js";
import type { RoutineSpec } from "../../suite/options/routines.js";
import { suggest } from "../../suite/spelling.js";
import type { AuditContext } from "../findings/finding.js";
import { notify } from "../notify/outbox.js";
import { readProgress, saveProgress, wakeRoutines } from "../schedule/progress.js";

export const HOW_TO_ADD =
  'Add one to the config, such as: routines: [{ name: nightly, schedule: { cron: "0 3 * * *" }, budget: 2, dailyBudget: 5 }]';

export interface KnownRoutine extends RoutineSpec {
  source: "config" | "saved";
}

/** Where both have a name, the config's holds. */
export async function allRoutines({ db, config }: Pick<Project, "db" | "config">): Promise<KnownRoutine[]> {
  const written = (config.routines ?? []).map((spec): KnownRoutine => ({ ...spec, source: "config" }));
  const saved = (await db.selectFrom("saved_routines").selectAll().orderBy("name").execute())
    .filter(({ name }) => !written.some((routine) => routine.name === name))
    .map(({ spec }): KnownRoutine => ({ ...JSON.parse(spec), source: "saved" }));
  return [...written, ...saved];
}

export async function findRoutine(project: Project, name: string): Promise<KnownRoutine> {
  const routines = await allRoutines(project);
  const found = routines.find((routine) => routine.name === name);
  if (found) return found;
  const names = routines.map((routine) => routine.name);
  throw usageError("routine.not-found", `There is no routine "${name}".`, {
    hint: names.length > 0 ? suggest(name, names) : HOW_TO_ADD,
  });
}

/** It replaces a saved one of that name, whose series and baselines go on. */
export async function saveRoutine(project: Project, routine: RoutineSpec): Promise<void> {
  const { name, budget, dailyBudget } = routine;
  const spec = JSON.stringify(routine);
  refuseIfInConfig(project, name);
  await administer(project, "Saving a routine", async (db, act) => {
    await db
      .insertInto("saved_routines")
      .values({ name, spec })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ spec }))
      .execute();
    await wakeRoutines(db);
    await audit(db, { ...act, action: "routine.saved", target: name, detail: { budget, dailyBudget } });
  });
}

/** The routine's series, findings and the day's spend stay. */
export async function removeRoutine(project: Project, name: string): Promise<void> {
  await findRoutine(project, name);
  refuseIfInConfig(project, name);
  await administer(project, "Removing a routine", async (db, act) => {
    await db.deleteFrom("saved_routines").where("name", "=", name).execute();
    await db.deleteFrom("routine_progress").where("routine", "=", name).execute();
    await audit(db, { ...act, action: "routine.removed", target: name });
  });
}

export async function pauseRoutine(project: Project, name: string, reason?: string): Promise<void> {
  const routine = await findRoutine(project, name);
  await administer(project, "Pausing a routine", (db, act) => pause(db, act, routine, "by hand", reason));
}

/** `cause` is in our own words. A person's `reason` is content, so it stays out of the audit log and the notice. */
export async function pause(
  db: Db,
  act: AuditContext,
  { name, owner }: RoutineSpec,
  cause: string,
  reason = cause,
): Promise<void> {
  const progress = await readProgress(db, name);
  if (progress.paused) return;
  await saveProgress(db, name, { ...progress, paused: { ...act, reason } });
  await audit(db, { ...act, action: "routine.paused", target: name, detail: { cause } });
  const summary = `The routine ${name} is paused: ${cause}.`;
  await notify(db, { type: "routine.paused", at: act.at, summary, routine: name, facts: { owner: owner ?? null } });
}

export async function resumeRoutine(project: Project, name: string): Promise<void> {
  await findRoutine(project, name);
  await administer(project, "Resuming a routine", async (db, act) => {
    const { paused, ...progress } = await readProgress(db, name);
    if (!paused) return;
    await saveProgress(db, name, { ...progress, failures: 0 });
    await audit(db, { ...act, action: "routine.resumed", target: name });
  });
}

function administer(
  project: Project,
  action: string,
  change: (db: Db, act: AuditContext) => Promise<void>,
): Promise<void> {
  demand(project, "admin", action);
  return project.exclusively(QUALITY_LOCK, (db) => change(db, { at: project.clock.now(), actor: project.actor }));
}

function refuseIfInConfig({ config }: Project, name: string): void {
  if (!config.routines?.some((routine) => routine.name === name)) return;
  const message = `The routine "${name}" is in the config.`;
  throw new StillpassError(EXIT.conflict, {
    code: "routine.in-config",
    file: config.file,
    message,
    hint: "Change it there.",
  });
}
