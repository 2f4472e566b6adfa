/** Whose a job is, read from whatever its source said. */
import { hashOf } from "../base/hash.js";
import { isObject, parseJson } from "../base/json.js";
import { holdsKey } from "../base/secrets/keys.js";
import { type JobHead, OPEN_LABELS } from "./job.js";

export const NAMES = ["agent", "version", "tenant", "thread", "subject"] as const;
export type JobNames = Partial<Record<(typeof NAMES)[number], string>>;

/** PostgreSQL cannot index much more. */
const MAX_NAME_LENGTH = 500;

/** As `plainKey` spells them. */
const FIELDS = { tenant: ["tenant", "tenantid"], thread: ["thread", "threadid", "conversationid", "sessionid"] };

/** A field's name without its letter case and separators. */
export function plainKey(key: string): string {
  return key.toLowerCase().replace(/[\s._-]/g, "");
}

/** The value of the field that names the tenant or the thread, however its name is spelled. */
export function fieldFor(name: keyof typeof FIELDS, fields: Record<string, unknown> | undefined): unknown {
  if (!fields) return undefined;
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  const values = new Map(given.map(([key, value]) => [plainKey(key), isObject(value) ? value.id : value]));
  return FIELDS[name].map((key) => values.get(key)).find((value) => value !== undefined);
}

/** Text or a number, as a column can hold it. One that cannot be stored becomes its hash, so that equal ones stay equal. */
export function nameOf(value: unknown): string | undefined {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (typeof value !== "string" || value === "") return undefined;
  const fits = value.length <= MAX_NAME_LENGTH && !value.includes("\0") && value.isWellFormed() && !holdsKey(value);
  return fits ? value : `hash-${hashOf(value)}`;
}

export function namesOf(said: Partial<Record<keyof JobNames, unknown>>): Pick<JobHead, keyof JobNames> {
  return {
    agent: nameOf(said.agent) ?? "unknown",
    version: nameOf(said.version) ?? null,
    tenant: nameOf(said.tenant) ?? null,
    thread: nameOf(said.thread) ?? null,
    subject: nameOf(said.subject) ?? null,
  };
}

/** Labels wall content off, so any that are not plainly a level and compartments are unreadable, and never open. */
export function readLabels(said: unknown): JobHead["labels"] {
  if (said === undefined || said === null) return OPEN_LABELS;
  if (Object.getPrototypeOf(said) !== Object.prototype) return "unreadable";
  const { level = 0, compartments = [], ...others } = said as Record<string, unknown>;
  const number = typeof level === "string" && /^\d+$/.test(level) ? Number(level) : level;
  const listed = typeof compartments === "string" ? listIn(compartments) : compartments;
  if (typeof number !== "number" || !Number.isSafeInteger(number) || number < 0) return "unreadable";
  if (!Array.isArray(listed) || Object.keys(others).length > 0) return "unreadable";
  const names = listed.flatMap((name) => nameOf(name) ?? []);
  return names.length === listed.length ? { level: number, compartments: [...new Set(names)].sort() } : "unreadable";
}

function listIn(text: string): unknown {
  return text.startsWith("[") ? parseJson(text) : (text.match(/[^,\s]([^,]*[^,\s])?/g) ?? []);
}

/** What holds parts of both is as restricted as either. */
export function joinLabels(one: JobHead["labels"], other: JobHead["labels"]): JobHead["labels"] {
  if (one === "unreadable" || other === "unreadable") return "unreadable";
  const compartments = [...one.compartments, ...other.compartments];
  return readLabels({ level: Math.max(one.level, other.level), compartments });
}
