/** Stops every routine's runs of one agent, until it is started again. */
import { audit } from "../../store/audit.js";
import type { Project } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import type { Db } from "../../store/schema.js";
import { QUALITY_LOCK } from "../../store/store.js";
import type { AuditContext } from "../findings/finding.js";
import { wakeRoutines } from "./progress.js";

export interface Stop extends AuditContext {
  agent: string;
  reason: string | null;
}

export function listStops(db: Db): Promise<Stop[]> {
  return db.selectFrom("stopped_agents").selectAll().orderBy("agent").execute();
}

/** The reason is content, and `null` leaves it out. */
export function stopWords({ agent, actor, reason }: Stop): string {
  return `${actor} stopped the agent ${agent}${reason === null ? "" : ` (${reason})`}`;
}

/** Returns false when it was stopped already. */
export function stopAgent(project: Project, agent: string, reason: string | null = null): Promise<boolean> {
  demand(project, "admin", "Stopping an agent");
  const act = { at: project.clock.now(), actor: project.actor };
  return project.exclusively(QUALITY_LOCK, async (db) => {
    if ((await listStops(db)).some((stop) => stop.agent === agent)) return false;
    await db
      .insertInto("stopped_agents")
      .values({ ...act, agent, reason })
      .execute();
    await audit(db, { ...act, action: "agent.stopped", target: agent });
    return true;
  });
}

/** Returns false when it was not stopped. */
export function startAgent(project: Project, agent: string): Promise<boolean> {
  demand(project, "admin", "Starting an agent");
  return project.exclusively(QUALITY_LOCK, async (db) => {
    const { numDeletedRows } = await db
      .deleteFrom("stopped_agents")
      .where("agent", "=", agent)
      .executeTakeFirstOrThrow();
    if (Number(numDeletedRows) === 0) return false;
    await audit(db, { at: project.clock.now(), actor: project.actor, action: "agent.started", target: agent });
    await wakeRoutines(db);
    return true;
  });
}
