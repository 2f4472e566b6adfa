/** Which old runs must stay, and why. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CaseResult, RunHead } from "../../artifact/index.js";
import {
  ARTIFACT_FILE,
  holderOf,
  isResumable,
  JOURNAL_FILE,
  type JournalHeader,
  playJournal,
  readArtifact,
} from "../../artifact/index.js";
import { groupBy } from "../../base/group-by.js";
import { comparisonFolder } from "../../compare/store.js";
import type { SearchResult } from "../../explain/search-result.js";
import { isPlain, isShadowed } from "../../gate/index.js";
import { HELD_BY, holdsOn, listHolds } from "../../jobs/governance/holds.js";
import { slices } from "../../jobs/write.js";
import { labelsOf } from "../../labels/anchors.js";
import type { Db } from "../../store/schema.js";
import { listFindings } from "../findings/store.js";
import type { SuiteState } from "../history/suite-state.js";

export type Need = "running" | "unfinished" | "baseline" | "comparison" | "search" | "labels" | "finding" | "hold";

export interface RunOnDisk {
  id: string;
  folder: string;
  header: JournalHeader;
  /** Missing for a run that is going, or was killed. */
  head: RunHead | undefined;
}

interface Question {
  root: string;
  /** Missing where the project has no history. */
  db: Db | undefined;
  /** Newest first. */
  runs: RunOnDisk[];
  old: RunOnDisk[];
  /** Those that stay. */
  searches: SearchResult[];
  /** Runs that could be resumed may go. */
  unfinished: boolean;
}

/** The first reason for each run that is needed, by its id. */
export async function neededRuns({ root, db, runs, old, searches, unfinished }: Question): Promise<Map<string, Need>> {
  const needs = new Map<string, Need>();
  const add = (why: Need, ids: Iterable<string | undefined>): void => {
    for (const id of ids) if (id !== undefined && !needs.has(id)) needs.set(id, why);
  };
  const idsOf = (some: RunOnDisk[]): string[] => some.map(({ id }) => id);
  // `--resume` continues all the suites of a command, and would run a removed one again.
  const commands = groupBy(runs, ({ header }) => header.group);
  const withCommands = (some: RunOnDisk[]): string[] =>
    some.flatMap(({ header }) => idsOf(commands.get(header.group) ?? []));

  add("running", withCommands(runs.filter(({ folder }) => holderOf(folder) !== undefined)));
  if (db) add("hold", await heldRuns(db, old));
  const hasComparison = ({ header: { comparison } }: RunOnDisk): boolean =>
    comparison !== undefined && existsSync(comparisonFolder(root, comparison.id));
  add("comparison", idsOf(old.filter(hasComparison)));
  for (const { arms, gate } of searches) add("search", [gate?.run, ...arms.map(({ runId }) => runId)]);
  if (!unfinished) {
    const series = new Set((await db?.selectFrom("series").select("id").execute())?.map(({ id }) => id));
    add("unfinished", withCommands(runs.filter((run) => mayGoOn(run, series))));
  }
  add("baseline", lastBaselines(runs));
  for (const { watch } of (await db?.selectFrom("watches").select("watch").execute()) ?? []) {
    const { baseline, alarm }: SuiteState = JSON.parse(watch);
    add("baseline", [baseline?.id]);
    add("finding", [alarm?.run]);
  }
  for (const { evidence } of db ? await listFindings(db, { state: "open" }) : [])
    add(
      "finding",
      evidence.map(({ id }) => id),
    );
  add("labels", await labelledRuns(root, old));

  // One step only: where each gate's run is the next one's baseline, the chain would keep them all.
  const isOld = new Set(old);
  for (const { header, head } of runs.filter((run) => !isOld.has(run) || needs.has(run.id)))
    add("baseline", [header.baselineId, head?.baseline?.run.id, head?.baseline?.run.scoredFrom]);
  return needs;
}

/** A routine is done with a run once that is in its series. */
function mayGoOn({ id, header, head }: RunOnDisk, series: Set<string>): boolean {
  if (header.comparison || header.search || header.scoredFrom !== undefined) return false;
  if (header.routine !== undefined) return !series.has(id);
  return !head || (head.stoppedBy !== undefined && isResumable(head.stoppedBy));
}

/** What `--baseline last` means for each suite, with `--shadow` and without. */
function lastBaselines(runs: RunOnDisk[]): (string | undefined)[] {
  const plain = runs.flatMap(({ id, head }) => (head && isPlain(head) ? { id, head } : []));
  return [...groupBy(plain, ({ head }) => `${isShadowed(head)} ${head.suite}`).values()].map(([last]) => last?.id);
}

async function labelledRuns(root: string, old: RunOnDisk[]): Promise<string[]> {
  const ids: string[] = [];
  for (const [suite, runs] of groupBy(old, ({ header }) => header.suite)) {
    const labels = await labelsOf(root, suite);
    const named = new Set(labels.map(({ run }) => run));
    // A label need not name its run.
    const attempts = new Set(labels.flatMap(({ id, run }) => (run === undefined ? id : [])));
    const hasAttempt = (run: RunOnDisk): boolean => {
      for (const result of casesOf(run)) if (result.attempts.some(({ id }) => attempts.has(id))) return true;
      return false;
    };
    for (const run of runs) if (named.has(run.id) || (attempts.size > 0 && hasAttempt(run))) ids.push(run.id);
  }
  return ids;
}

/** The runs with a case that was kept from a held job. A hold on everything keeps every run. */
async function heldRuns(db: Db, old: RunOnDisk[]): Promise<string[]> {
  const holds = await listHolds(db);
  if (holds.length === 0) return [];
  if (holds.some(({ scope }) => scope === "all")) return old.map(({ id }) => id);
  const holdsOnJob = await holdsOn(db);
  const held: string[] = [];
  for (const run of old) {
    for (const ids of slices(await jobsBehind(run))) {
      const jobs = await db.selectFrom("jobs").select(HELD_BY).where("id", "in", ids).execute();
      if (jobs.some((job) => holdsOnJob(job).length > 0)) held.push(run.id);
    }
  }
  return held;
}

async function jobsBehind(run: RunOnDisk): Promise<string[]> {
  const jobs = new Set<string>();
  const add = ({ kept }: Pick<CaseResult, "kept">): void => {
    for (const job of kept ? [kept.job, ...(kept.earlier ?? [])] : []) jobs.add(job);
  };
  for (const result of casesOf(run)) add(result);
  await playJournal(join(run.folder, JOURNAL_FILE), { onAttempt: add, onCharge: () => {} }, 0);
  return [...jobs];
}

function casesOf({ folder, head }: RunOnDisk): Iterable<CaseResult> {
  return head ? readArtifact(join(folder, ARTIFACT_FILE)).cases() : [];
}
