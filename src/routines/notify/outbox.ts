/** The outbox of notifications. A notice is stored with the change that it reports, and sent later. */
import { randomUUID } from "node:crypto";
import type { JsonObject } from "../../base/json.js";
import type { Db } from "../../store/schema.js";
import type { EventType } from "../../suite/options/notifications.js";

/** For one try. */
export const SEND_LIMIT_MS = 15_000;

/** Facts only: names, counts and rates, and never an input or an answer. */
export interface Notice {
  type: EventType | "test";
  at: number;
  /** One sentence for a person. */
  summary: string;
  agent?: string;
  routine?: string;
  /** The finding's id. */
  finding?: string;
  /** For programs. */
  facts?: JsonObject;
}

/** Call it in the transaction of the change itself, so that a kill loses neither. */
export async function notify(db: Db, notice: Notice): Promise<void> {
  await db
    .insertInto("notices")
    .values({ id: newNoticeId(), notice: JSON.stringify(notice) })
    .execute();
}

export const newNoticeId = (): string => `msg_${randomUUID().replaceAll("-", "")}`;

export interface DeliveryFailure {
  error: string;
  /** Trying again would end the same way. */
  final?: boolean;
  waitMs?: number;
}
