/** Sends stored notices, at least once each, and tries again for three days. */
import type { Fault } from "../../base/errors.js";
import type { Project } from "../../store/project.js";
import type { DestinationSpec } from "../../suite/options/notifications.js";
import type { DeliveryFailure } from "./outbox.js";
import { type Notice, SEND_LIMIT_MS } from "./outbox.js";

const HOUR_S = 3600;
/** The schedule that the Standard Webhooks specification suggests. */
const RETRY_AFTER_S = [5, 300, 1800, 2 * HOUR_S, 5 * HOUR_S, 10 * HOUR_S, 14 * HOUR_S, 20 * HOUR_S, 24 * HOUR_S];
const MAX_WAIT_MS = 24 * HOUR_S * 1000;
/** A sender that was killed holds its delivery for this long. */
const LEASE_MS = SEND_LIMIT_MS + 2000;

interface Delivery {
  seq: number;
  id: string;
  notice: string;
  tries: number;
}

/** Returns what could not be sent this time. It is safe beside other processes that do the same. */
export async function deliverDue(project: Project): Promise<Fault[]> {
  await route(project);
  const due = await project.db
    .selectFrom("deliveries")
    .select("destination")
    .distinct()
    .where("state", "=", "pending")
    .where("at", "<=", project.clock.now())
    .execute();
  return (await Promise.all(due.map(({ destination }) => deliverTo(project, destination)))).flat();
}

async function route({ db, exclusively, config, clock }: Project): Promise<void> {
  if (!(await db.selectFrom("notices").select("seq").where("routed", "=", 0).limit(1).executeTakeFirst())) return;
  await exclusively("outbox", async (db) => {
    for (const row of await db.selectFrom("notices").select(["seq", "notice"]).where("routed", "=", 0).execute()) {
      const notice: Notice = JSON.parse(row.notice);
      for (const [destination, spec] of Object.entries(config.notifications ?? {})) {
        if (!wants(spec, notice)) continue;
        const delivery = { notice: row.seq, destination, state: "pending", tries: 0, at: clock.now() } as const;
        await db.insertInto("deliveries").values(delivery).execute();
      }
      await db.updateTable("notices").set({ routed: 1 }).where("seq", "=", row.seq).execute();
    }
  });
}

function wants({ events, agents }: DestinationSpec, { type, agent }: Notice): boolean {
  const isWanted = events?.some((event) => event === type) ?? true;
  return isWanted && (agents === undefined || agent === undefined || agents.includes(agent));
}

/** In order, and only until one fails: a destination that is down holds the caller up once. */
async function deliverTo(project: Project, destination: string): Promise<Fault[]> {
  const { send } = await import("./send.js");
  const spec = project.config.notifications?.[destination];
  for (let next = await lease(project, destination); next; next = await lease(project, destination)) {
    const failure: DeliveryFailure | undefined = spec
      ? await send(spec, next.id, JSON.parse(next.notice), project.root)
      : { error: "the config no longer has this destination", final: true };
    const waitS = failure && !failure.final ? RETRY_AFTER_S[next.tries] : undefined;
    const waitMs = waitS ? Math.min(Math.max(waitS * 1000, failure?.waitMs ?? 0), MAX_WAIT_MS) : 0;
    await project.db
      .updateTable("deliveries")
      .set({
        state: !failure ? "sent" : waitS ? "pending" : "failed",
        tries: next.tries + 1,
        at: project.clock.now() + waitMs,
        error: failure?.error ?? null,
      })
      .where("notice", "=", next.seq)
      .where("destination", "=", destination)
      .execute();
    if (failure)
      return [
        {
          code: "notification.unsent",
          message: `Not sent to ${destination}: ${failure.error}`,
        },
      ];
  }
  return [];
}

function lease({ exclusively, clock }: Project, destination: string): Promise<Delivery | undefined> {
  return exclusively("outbox", async (db) => {
    const next = await db
      .selectFrom("deliveries")
      .innerJoin("notices", "notices.seq", "deliveries.notice")
      .select(["seq", "id", "notices.notice", "tries"])
      .where("destination", "=", destination)
      .where("state", "=", "pending")
      .where("at", "<=", clock.now())
      .orderBy("seq")
      .limit(1)
      .executeTakeFirst();
    if (!next) return undefined;
    await db
      .updateTable("deliveries")
      .set({ at: clock.now() + LEASE_MS })
      .where("notice", "=", next.seq)
      .where("destination", "=", destination)
      .execute();
    return next;
  });
}
