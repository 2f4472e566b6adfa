/** What canaries found, for naming a drift's cause. */
import type { Db } from "../../store/schema.js";
import type { CanaryCheck } from "./history.js";

export interface ModelChange extends Pick<CanaryCheck, "canary" | "model" | "at"> {
  /** The ids of the check that found it, and of the agent's drift finding. */
  check: string;
  finding: string;
}

/** The changes after a time in models that the agent used, oldest first. */
export async function modelChangesSince(db: Db, agent: string, since: number): Promise<ModelChange[]> {
  const rows = await db
    .selectFrom("model_changes")
    .innerJoin("canary_checks", "id", "check_id")
    .select(["facts", "finding"])
    .where("agent", "=", agent)
    .where("at", ">", since)
    .orderBy("seq")
    .execute();
  return rows.map(({ facts, finding }) => {
    const { id, canary, model, at }: CanaryCheck = JSON.parse(facts);
    return { canary, model, at, check: id, finding };
  });
}
