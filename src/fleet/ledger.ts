/**
 * What a stored run has spent, as a total for each shift. Workers keep the budget by it, and it tells a coordinator
 * of the spend whose reports it never read: those to a coordinator that was killed, or from a worker that was.
 */
import { sql } from "kysely";
import type { Db } from "../store/schema.js";

/** The row for what the journal holds and no shift spent. Without it, the run has ended. */
const OPENING = "";
const ROUNDING_USD = 1e-9;

const sumOf = (db: Db, journal: string) =>
  db
    .selectFrom("fleet_spend")
    .select(({ fn }) => fn.sum<number | null>("usd").as("usd"))
    .where("journal", "=", journal);

/** Writes a shift's total, which does no harm twice, and returns that of all others. */
export async function exchangeSpend(db: Db, journal: string, shift: string, usd: number): Promise<number> {
  const writing = db.with("own", (query) =>
    query
      .insertInto("fleet_spend")
      .values({ journal, shift, usd })
      .onConflict((conflict) => conflict.columns(["journal", "shift"]).doUpdateSet({ usd })),
  );
  const others = writing.selectNoFrom(sumOf(db, journal).where("shift", "!=", shift).as("usd"));
  return (await others.executeTakeFirstOrThrow()).usd ?? 0;
}

/** Returns what the journal lacks. With that added to it, the two agree. */
export async function balanceLedger(db: Db, journal: string, journaledUsd: number): Promise<number> {
  const lead = ((await sumOf(db, journal).executeTakeFirstOrThrow()).usd ?? 0) - journaledUsd;
  const usd = Math.max(0, -lead);
  await db
    .insertInto("fleet_spend")
    .values({ journal, shift: OPENING, usd })
    .onConflict((conflict) =>
      conflict.columns(["journal", "shift"]).doUpdateSet({ usd: sql`fleet_spend.usd + ${usd}` }),
    )
    .execute();
  return lead > ROUNDING_USD ? lead : 0;
}

export async function closeLedger(db: Db, journal: string): Promise<void> {
  await db.deleteFrom("fleet_spend").where("journal", "=", journal).execute();
}

/** What a shift wrote after its run had ended. */
export async function purgeLedgers(db: Db): Promise<void> {
  const open = db.selectFrom("fleet_spend").select("journal").where("shift", "=", OPENING);
  await db.deleteFrom("fleet_spend").where("journal", "not in", open).execute();
}
