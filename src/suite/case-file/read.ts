/** Reads the cases of a suite from a file of their own. */
import type { CaseList } from "../cases.js";
import { type Faults, inside, type Place } from "../faults.js";
import { isFile, pathFrom, reportMissing } from "../paths.js";
import { readTable } from "../tables/read.js";
import { isCaseColumn, type Mapping, planFeeds } from "./columns.js";
import { casesFromRows } from "./rows.js";

const MAX_MEGABYTES = 200;

/** `named` is a path, after which `#key` may choose a list. With `undefined` comes a fault. */
export async function readCaseFile(
  named: string,
  mapping: Mapping,
  suite: Place,
  faults: Faults,
): Promise<CaseList | undefined> {
  const place = inside(suite, "cases");
  const { path, key } = splitListKey(named);
  const file = pathFrom(suite, path);
  if (!isFile(file)) return void reportMissing("file", file, place, faults);

  const faultsAtStart = faults.count;
  const sought = { key, isKnown: isCaseColumn(mapping) };
  const table = await readTable(file, MAX_MEGABYTES, sought, faults).catch(faults.keepThrown);
  const faultsInSyntax = faults.count;
  if (!table || table.rows.length === 0) {
    const hint = "A table needs a header, then a row a case.";
    if (faultsInSyntax === faultsAtStart) faults.add(place, "no-cases", `names ${file}, which holds no cases.`, hint);
    return undefined;
  }
  const feeds = planFeeds(file, table, mapping, inside(suite, "columns"), faults);
  // With a wrong column, every row would repeat the one fault.
  return faults.count > faultsInSyntax ? undefined : casesFromRows(table, feeds, faults);
}

export function splitListKey(named: string): { path: string; key?: string } {
  const [, path = named, key] = /^(.*\.(?:json|ya?ml))#([^/\\]+)$/i.exec(named) ?? [];
  return { path, key };
}
