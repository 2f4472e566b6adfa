/** The little of each run that lists and trends need, so that thousands fit in memory. */

import type { JournalHeader, RunHead } from "../../artifact/index.js";
import { isPlain } from "../../gate/index.js";
import type { Tone } from "../../report/text/case-status.js";
import { runWords } from "../../report/text/headline.js";

interface Listed {
  /** The run's name in an address: a run's id, or a file's name. */
  key: string;
  id: string;
  suite: string;
  startedAt: string;
  headline: string;
  tone?: Tone;
  /** The run's status and its verdict, to filter by. */
  states: string[];
  /** What sets it apart from a plain run of the whole suite. */
  marks: string[];
  searchText: string;
}

export interface FinishedRun extends Listed {
  kind: "finished";
  path: string;
  stamp: string;
  head: Omit<RunHead, "baseline" | "checks">;
  regressed: number;
  baselineId?: string;
  /** `--baseline last` could take it. */
  isPlain: boolean;
}

export interface UnfinishedRun extends Listed {
  kind: "unfinished";
  folder: string;
  header: JournalHeader;
  running: boolean;
}

export interface UnreadableRun {
  kind: "unreadable";
  key: string;
  why: string;
}

export type RunEntry = FinishedRun | UnfinishedRun | UnreadableRun;

const words = (list: unknown[]): string[] => list.filter((word) => typeof word === "string");

export function finished(key: string, path: string, stamp: string, whole: RunHead): FinishedRun {
  const { baseline, checks: _, ...head } = whole;
  const { id, suite, startedAt, status, git } = head;
  const { headline, tone } = runWords(whole);
  const marks = words([
    head.routine ? "routine" : (baseline || head.gatedBy) && "gate",
    head.importedFrom && `from ${head.importedFrom}`,
    head.filter && "filtered",
    head.chaos && "chaos",
    head.replayed && "replayed",
    head.comparison ? `${head.comparison.arm} arm` : head.shadow?.cases === "all" && "shadow",
    head.search && `arm of ${head.search.command}`,
    head.metamorphic && "rewordings",
    head.scoredFrom && "scored again",
    status !== "complete" && "stopped",
  ]);
  const about = [
    head.file,
    head.routine,
    head.description,
    head.environment,
    head.profile,
    git?.commit,
    head.configHash,
  ];
  return {
    ...{ kind: "finished", key, path, stamp, head, id, suite, startedAt, marks, tone },
    headline: tone ? headline : "Complete",
    regressed: baseline?.regressed.length ?? 0,
    baselineId: baseline?.run.id,
    isPlain: isPlain(whole),
    states: words([status, baseline?.verdict, tone === "bad" && "worse"]),
    searchText: words([key, id, suite, startedAt, headline, ...about, ...head.models, ...marks]).join("\n"),
  };
}

export function unfinished(key: string, folder: string, header: JournalHeader, running: boolean): UnfinishedRun {
  const { id, suite, startedAt, baselineId, comparison } = header;
  const state = running ? "running" : "killed";
  return {
    ...{ kind: "unfinished", key, folder, header, running, id, suite, startedAt },
    headline: running ? "Running" : "Killed",
    tone: running ? undefined : "warn",
    states: [state],
    marks: words([header.routine ? "routine" : baselineId && "gate", comparison && `${comparison.arm} arm`]),
    searchText: [id, suite, startedAt, state].join("\n"),
  };
}
