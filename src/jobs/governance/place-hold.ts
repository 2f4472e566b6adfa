/** Places and releases legal holds. */
import { randomBytes } from "node:crypto";
import { usageError } from "../../base/errors.js";
import { clip } from "../../base/text.js";
import { audit } from "../../store/audit.js";
import type { Project } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import { findJob } from "../queries.js";
import { takeInSpool } from "../spool.js";
import { JOBS_LOCK } from "../write.js";
import type { Hold } from "./holds.js";

/** A hold also covers jobs that come later. */
export async function placeHold(project: Project, wanted: Pick<Hold, "scope" | "value" | "reason">): Promise<Hold> {
  demand(project, "admin", "Placing a hold");
  const { actor, clock } = project;
  const { scope } = wanted;
  await takeInSpool(project);
  return project.exclusively(JOBS_LOCK, async (db) => {
    const value = scope === "job" ? (await findJob(db, wanted.value)).id : wanted.value;
    const hold = { ...wanted, value, id: `hold-${randomBytes(4).toString("hex")}`, actor, at: clock.now() };
    await db.insertInto("holds").values(hold).execute();
    // A hold's reason may well name the person.
    const detail = { scope, ...(scope !== "subject" && { value }) };
    await audit(db, { at: hold.at, actor, action: "hold.placed", target: hold.id, detail });
    return hold;
  });
}

export async function releaseHold(project: Project, id: string): Promise<Hold> {
  demand(project, "admin", "Releasing a hold");
  return project.exclusively(JOBS_LOCK, async (db) => {
    const hold = await db.deleteFrom("holds").where("id", "=", id).returningAll().executeTakeFirst();
    if (!hold) {
      const hint = "See them with: stillpass hold list";
      throw usageError("hold.not-found", `There is no hold "${clip(id, 60)}".`, { hint });
    }
    await audit(db, { at: project.clock.now(), actor: project.actor, action: "hold.released", target: id });
    return hold as Hold;
  });
}
