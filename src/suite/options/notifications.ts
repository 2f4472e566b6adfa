export const EVENT_TYPES = [
  "eval.regression",
  "quality.drift",
  "model.changed",
  "skill.unused",
  "finding.resolved",
  "routine.paused",
  "routine.failing",
  "canary.failing",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** Every text may name variables, which is where its secrets belong. */
type NotificationChannel<Recipients> =
  | { webhook: string /** `whsec_` and 24 to 64 random bytes in base64. */; secret: string }
  | { slack: string }
  | { email: Recipients; from: string /** An `smtp://` or `smtps://` URL. */; smtp: string };

export type Destination = NotificationChannel<string | readonly string[]> & {
  /** Default: all of them. */
  events?: EventType | readonly EventType[];
  /** Default: all of them. */
  agents?: string | readonly string[];
};

export type DestinationSpec = NotificationChannel<string[]> & { events?: EventType[]; agents?: string[] };
