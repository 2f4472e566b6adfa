/** A removed case's name in what routines remember. It becomes the name that the case has in stored runs. */
import { quotedName } from "../../artifact/index.js";
import type { Project } from "../../store/project.js";
import type { Db } from "../../store/schema.js";
import { QUALITY_LOCK } from "../../store/store.js";
import { mapLeaves } from "../keep/redactor.js";
import type { FileCleanup } from "./cleanup.js";

const NAME_PATH = /\/(name|failing|passing)$/;

/** Each table's column of JSON, and the column that tells its rows of one suite apart. */
const PLACES = [
  ["series", "cases", "id"],
  ["watches", "watch", "routine"],
  ["findings", "finding", "id"],
  ["notices", "notice", "id"],
] as const;

export async function clearHistory({ exclusively }: Project, { renamed }: FileCleanup): Promise<void> {
  if (renamed.size === 0) return;
  await exclusively(QUALITY_LOCK, async (db) => {
    for (const [suite, names] of renamed) for (const place of PLACES) await renameIn(db, place, suite, names);
  });
}

async function renameIn(
  db: Db,
  [table, column, key]: (typeof PLACES)[number],
  suite: string,
  names: Map<string, string>,
): Promise<void> {
  const rename = (leaf: string | number | bigint, path: string): unknown => {
    if (typeof leaf !== "string") return leaf;
    if (NAME_PATH.test(path)) return names.get(leaf) ?? leaf;
    return [...names].reduce((text, [name, now]) => text.split(quotedName(name)).join(quotedName(now)), leaf);
  };
  const own = table === "series" || table === "watches" ? { suite } : {};
  const keys = await db
    .selectFrom(table)
    .select(`${key} as key`)
    .where((where) => where.and(own))
    .execute();
  // One by one, since a year of a large suite's runs is too much to hold.
  for (const one of keys) {
    const row = { ...own, [key]: one.key };
    const { json } = await db
      .selectFrom(table)
      .select(`${column} as json`)
      .where((where) => where.and(row))
      .executeTakeFirstOrThrow();
    const stored = JSON.parse(json);
    if (!("suite" in own) && (stored.suite ?? stored.facts?.suite ?? suite) !== suite) continue;
    const cleared = JSON.stringify(mapLeaves(stored, rename));
    if (cleared === json) continue;
    await db
      .updateTable(table)
      .set({ [column]: cleared })
      .where((where) => where.and(row))
      .execute();
  }
}
