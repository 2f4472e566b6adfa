/** Points in time, as people read and type them. */
import { DAY_MS } from "./clock.js";
import { usageError } from "./errors.js";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d:?\d\d)?)?$/i;

/** Such as "2027-01-02", in UTC. */
export function dayWords(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Such as "2027-01-02 03:00 UTC". */
export function timeWords(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** From `since` up to, and not including, `until`. */
export interface Period {
  since?: number;
  until?: number;
}

export function readPeriod({ since, until }: { since?: string; until?: string }, now: number): Period {
  return { since: readTime("--since", since, now), until: readTime("--until", until, now) };
}

/** For `--since` and the like: a span before now such as `7d`, or an ISO date, which is in UTC unless it has a zone. */
export function readTime(option: string, text: string | undefined, now: number): number | undefined {
  if (text === undefined) return undefined;
  const [, count, unit = ""] = /^(\d{1,5}) ?([mhdw])$/.exec(text.trim()) ?? [];
  if (count) return now - Number(count) * (UNIT_MS[unit] as number);
  const [, date = "", time = "00:00", zone = "Z"] = DATE.exec(text.trim()) ?? [];
  const parsed = Date.parse(`${date}T${time}${zone.replace(/z|utc/i, "Z")}`);
  // The 31st of a shorter month would roll over.
  if (date && !Number.isNaN(parsed) && new Date(date).toISOString().startsWith(date)) return parsed;
  const message = `${option} must be a span such as 12h or 7d, or a date such as 2027-01-31 or 2027-01-31T09:00, not "${text}".`;
  throw usageError("usage.option-value", message);
}
