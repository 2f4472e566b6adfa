/** Reads the cases of a suite from a file of their own. */
import { extname } from "node:path";
import { StillpassError } from "../../base/errors.js";
import type { CaseList } from "../cases.js";
import { type Faults, inside, type Place } from "../faults.js";
import { isFile, pathFrom, reportMissing } from "../paths.js";
import { readText, readYamlSource } from "../source.js";
import { findColumns, type Mapping, planFeeds } from "./columns.js";
import { findField } from "./fields.js";
import { parseJsonLines, parseJsonSource, tableIn } from "./records.js";
import { casesFromRows } from "./rows.js";
import type { Table } from "./table.js";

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
  if (!isFile(file)) {
    reportMissing("file", file, place, faults);
    return undefined;
  }
  const faultsAtStart = faults.count;
  try {
    const table = await readTable(file, key, mapping, faults);
    if (!table) {
      const hint = "Save it as .csv, .tsv, .json, .jsonl or .yaml.";
      faults.add(place, "invalid", `names ${file}, which is not of a format that holds cases.`, hint);
      return undefined;
    }
    const faultsInSyntax = faults.count;
    if (table.rows.length === 0 && faultsInSyntax > faultsAtStart) return undefined;
    if (table.rows.length === 0) {
      faults.add(
        place,
        "no-cases",
        `names ${file}, which holds no cases.`,
        "A table needs a header, then a row a case.",
      );
      return undefined;
    }
    const feeds = planFeeds(file, table, mapping, inside(suite, "columns"), faults);
    // With a wrong column, every row would repeat the one fault.
    return faults.count > faultsInSyntax ? undefined : casesFromRows(table, feeds, faults);
  } catch (error) {
    if (!StillpassError.is(error)) throw error;
    for (const fault of error.faults) faults.keep(fault);
    return undefined;
  }
}

export function splitListKey(named: string): { path: string; key?: string } {
  const [, path = named, key] = /^(.*\.(?:json|ya?ml))#([^/\\]+)$/i.exec(named) ?? [];
  return { path, key };
}

export async function readTable(
  file: string,
  key: string | undefined,
  mapping: Mapping,
  faults: Faults,
  read = readText,
): Promise<Table | undefined> {
  switch (extname(file).toLowerCase()) {
    case ".csv":
    case ".tsv": {
      const { parseDelimited } = await import("./delimited.js");
      const sources = Object.values(mapping).flat();
      const isKnown = (name: string): boolean =>
        findField(name) !== undefined || sources.some((source) => findColumns(source, [name]).columns.length > 0);
      return parseDelimited(file, await read(file, MAX_MEGABYTES), isKnown, faults);
    }
    case ".jsonl":
    case ".ndjson":
      return parseJsonLines(file, await read(file, MAX_MEGABYTES), faults);
    case ".json":
      return tableIn(parseJsonSource(file, await read(file, MAX_MEGABYTES)), key, faults);
    case ".yaml":
    case ".yml":
      return tableIn(await readYamlSource(file, read), key, faults);
    default:
      return undefined;
  }
}
