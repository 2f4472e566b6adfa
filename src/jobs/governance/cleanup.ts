/** One pass over a project's files, and what it removed from them. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { type Fault, StillpassError } from "../../base/errors.js";
import { isAlive } from "../../base/lock-file.js";

export const ERASED = "[erased]";

/** Paths start at the project's root. */
export interface CleanupCounts {
  cases: { file: string; job: string }[];
  /** Files of model calls, and of flows' steps. */
  cassettes: number;
  runs: string[];
  labels: number;
  /** Copies of labelled attempts. */
  anchors: number;
  /** Those of the changed files that lie outside `.stillpass`, and so may be in git. */
  sources: string[];
  /** Where a case was kept, and is no longer to be seen. */
  missing: { file: string; job: string }[];
  /** What could not be cleared now. The removal stays open until it can. */
  left: Fault[];
  /** Set once PostgreSQL's tables are rewritten: those that only their owner may rewrite. */
  notRewritten?: string[];
}

export class FileCleanup {
  readonly root: string;
  /** The ids of the jobs that were erased or have expired. */
  readonly gone: Set<string>;
  readonly isDry: boolean;
  readonly done: Pick<CleanupCounts, "cases" | "runs" | "missing" | "left" | "notRewritten"> = {
    cases: [],
    runs: [],
    missing: [],
    left: [],
  };
  readonly anchors = new Set<string>();
  readonly labels = new Set<string>();
  /** By suite, the removed cases' new names by their old ones. */
  readonly renamed = new Map<string, Map<string, string>>();
  readonly #cassettes = new Set<string>();
  readonly #changed = new Set<string>();

  constructor(root: string, gone: Set<string>, isDry: boolean) {
    this.root = root;
    this.gone = gone;
    this.isDry = isDry;
  }

  readonly anyGone = (jobs: string[]): boolean => jobs.some((job) => this.gone.has(job));

  noteRenamed(suite: string, names: Iterable<[string, string]>): void {
    for (const [name, now] of names)
      if (name !== now) this.renamed.set(suite, (this.renamed.get(suite) ?? new Map()).set(name, now));
  }

  /** A dry run only notes the file. */
  async change(file: string, write: () => unknown): Promise<void> {
    if (!this.isDry) await write();
    this.#changed.add(relative(this.root, file));
  }

  removeCassette(file: string): Promise<void> {
    this.#cassettes.add(file);
    return this.change(file, () => rmSync(file, { force: true }));
  }

  /** What a killed process had half written. */
  removeLeftovers(folder: string): void {
    for (const file of this.isDry ? [] : filesUnder(folder)) {
      const [, pid] = /\.(\d+)\.tmp$/.exec(file) ?? [];
      if (pid && !isAlive(Number(pid))) rmSync(file, { force: true });
    }
  }

  /** One file that cannot be cleared must not keep the others as they are. */
  async attempt(file: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (thrown) {
      if (StillpassError.is(thrown)) this.done.left.push(...thrown.faults);
      else if (thrown instanceof Error && "errno" in thrown)
        this.done.left.push({ code: "file.unwritable", file, message: `It cannot be cleared: ${thrown.message}.` });
      else throw thrown;
    }
  }

  report(): CleanupCounts {
    const sources = [...this.#changed].filter((file) => !file.startsWith(".stillpass")).sort();
    return {
      ...this.done,
      cassettes: this.#cassettes.size,
      labels: this.labels.size,
      anchors: this.anchors.size,
      sources,
    };
  }
}

export function filesUnder(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const found = readdirSync(folder, { recursive: true, withFileTypes: true });
  return found.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}
