/** Which fields name the person whom a job is about, and when two names are the same person. Every source of jobs uses it. */
import { isObject, parseJson } from "../base/json.js";
import { nameOf, plainKey } from "./identity.js";

/** As `plainKey` spells them, so that `UserId`, `user_id` and `user.id` are one. The first that is there is the job's `subject`. */
const PERSON_FIELDS = [
  ...["userid", "enduserid", "enduserpseudoid", "user", "customerid", "userhash"],
  ...["useremail", "customeremail", "email", "emailaddress"],
];
/** Where formats and libraries put their callers' own fields. */
const CONTAINERS = [
  ...["metadata.", "context.", "ai.telemetry.metadata.", "ai.settings.context."],
  ...["traceloop.association.properties.", "langfuse.trace.metadata.", "langsmith.metadata.", "langfuse."],
];
const PEOPLE =
  "user|customer|client|member|person|patient|account|requester|author|sender|contact|visitor|employee|student|caller|subject";
const MAY_NAME_PERSON = new RegExp(`((${PEOPLE})(id|uuid|key|name|number|ref)?|email|phone(number)?|^uid)$`);
const MAX_DEPTH = 3;
const MAX_CACHED_PATHS = 10_000;
const EMAIL = /^[^\s@]+@[^\s@]+$/;

export interface Subjects {
  /** As exact text. */
  subjects: string[];
  /** Fields that may name a person, and were not read. */
  unread: string[];
}

/** `field` is the user's own choice of a field, by its dotted path. No other is then read. */
export function readSubjects(fields: object, field?: string): Subjects {
  const found: [rank: number, name: string][] = [];
  const unread: string[] = [];
  const visit = (holder: object, prefix: string, depth: number): void => {
    for (const key in holder) {
      const path = prefix + key;
      const rank = rankOf(path);
      if (rank === undefined) continue;
      const given: unknown = Reflect.get(holder, key);
      // An export of a table holds its `metadata` column as JSON text.
      const value = rank === CONTAINER && typeof given === "string" ? parseJson(given) : given;
      if (value == null || value === "" || typeof value === "boolean") continue;
      const count = found.length + unread.length;
      if (isObject(value) && depth < MAX_DEPTH) visit(value, `${path}.`, depth + 1);
      if (rank === CONTAINER || found.length + unread.length > count) continue;
      // A field named `email` may also hold a message.
      const fits = (name: string): boolean => !PERSON_FIELDS[rank]?.includes("email") || EMAIL.test(name.trim());
      const names = rank === SIMILAR || field !== undefined ? [] : namesIn(value).filter(fits);
      for (const name of names) found.push([rank, name]);
      if (names.length === 0) unread.push(path);
    }
  };
  visit(fields, "", 1);
  const subjects =
    field === undefined
      ? found.sort(([a], [b]) => a - b).map(([, name]) => name)
      : ["", ...CONTAINERS].flatMap((container) => namesIn(valueAt(fields, container + field)));
  return { subjects: [...new Set(subjects)], unread };
}

/** Whether `readSubjects` reads this field. `orSimilar` adds those that it only tells of. */
export function isPersonField(path: string, orSimilar = false): boolean {
  const rank = rankOf(path);
  return rank !== undefined && (orSimilar || rank !== SIMILAR);
}

const [SIMILAR, CONTAINER] = [-1, -2];
/** An import asks for the same few paths in every span. */
const ranks = new Map<string, number | undefined>();

/** A place in `PERSON_FIELDS`, `SIMILAR` or `CONTAINER`. */
function rankOf(path: string): number | undefined {
  const known = ranks.get(path);
  if (known !== undefined || ranks.has(path)) return known;
  const container = CONTAINERS.find((prefix) => `${path}.`.startsWith(prefix));
  const key = plainKey(path);
  let rank: number | undefined;
  if (container) rank = path.length < container.length ? CONTAINER : rankOf(path.slice(container.length));
  else if (PERSON_FIELDS.includes(key)) rank = PERSON_FIELDS.indexOf(key);
  else if (MAY_NAME_PERSON.test(key) && !/^(cloud|db|messaging)\./.test(path)) rank = SIMILAR;
  if (ranks.size < MAX_CACHED_PATHS) ranks.set(path, rank);
  return rank;
}

function namesIn(value: unknown): string[] {
  return [value].flat().flatMap((item) => nameOf(item) ?? []);
}

/** A key may hold dots itself, as a span's attributes do. */
function valueAt(holder: unknown, path: string): unknown {
  if (!isObject(holder)) return undefined;
  let value = holder[path];
  for (let dot = path.indexOf("."); value === undefined && dot >= 0; dot = path.indexOf(".", dot + 1))
    value = valueAt(holder[path.slice(0, dot)], path.slice(dot + 1));
  return value;
}

export const isEmail = (subject: string): boolean => EMAIL.test(subject);

/** Equal for names of one person. Letter case counts, except in an e-mail address. */
export function subjectKey(subject: string): string {
  return isEmail(subject) ? subject.toLowerCase() : subject;
}

/** Equal for names that may be one person's, spelled in two ways. It only suggests: nothing is erased by it. */
export function similarityKey(subject: string): string {
  const bare = subject
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\+[^@]*(?=@)|\.0$/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");
  // As a number, which also finds an id that an exporter has rounded.
  return /^\d+$/.test(bare) ? String(Number(bare)) : bare || subject;
}
