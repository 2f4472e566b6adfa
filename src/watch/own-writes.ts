/** Tells a person's saves from what a run writes. The system does not say who wrote a file, so its timing must. */
import type { RunHead } from "../artifact/format.js";
import type { FileChange } from "./file-tree.js";

/** How many runs in a row a file may change during, and still be taken as saved. */
const PATIENCE = { source: 4, other: 1 };
/** A pipe such as `| tee` gets a run's last lines after its end. */
const LINGER_MS = 1000;

export class OwnWrites {
  readonly #outputs = new Set<string>();
  readonly #saved = new Set<string>();
  readonly #earlierRuns: Pick<RunHead, "startedAt" | "endedAt">[] = [];
  #streaks = new Map<string, number>();
  #endedAt = -Infinity;

  /** A file that was last written during this run is one that the agent writes. */
  learnFrom({ startedAt, endedAt }: RunHead): void {
    this.#earlierRuns.push({ startedAt, endedAt });
  }

  /** No agent is alive between runs. */
  savedBetweenRuns(changes: FileChange[]): FileChange[] {
    const lingering = performance.now() - this.#endedAt < LINGER_MS;
    const saves = changes.filter(({ path, removed }) => !(this.#outputs.has(path) && (removed || lingering)));
    for (const { path } of saves) {
      this.#outputs.delete(path);
      this.#streaks.delete(path);
      this.#saved.add(path);
    }
    return saves;
  }

  /** `isSource`: a suite is known to be made from it. `outputs` are those that are taken as such for the first time. */
  savedDuringRun(
    changes: FileChange[],
    isSource: (change: FileChange) => boolean,
  ): { saves: FileChange[]; outputs: string[] } {
    const streaks = new Map<string, number>();
    const saves: FileChange[] = [];
    const outputs: string[] = [];
    for (const change of changes.filter(({ path }) => !this.#outputs.has(path))) {
      const { path } = change;
      const streak = (this.#streaks.get(path) ?? 0) + 1;
      const trusted = this.#saved.has(path) || isSource(change);
      const patience = trusted ? PATIENCE.source : this.#looksWritten(change) ? 0 : PATIENCE.other;
      streaks.set(path, streak);
      if (streak <= patience) saves.push(change);
      else outputs.push(path);
    }
    for (const path of outputs) this.#outputs.add(path);
    this.#streaks = streaks;
    this.#endedAt = performance.now();
    return { saves, outputs };
  }

  #looksWritten({ before }: FileChange): boolean {
    if (!before || before.size === 0) return true;
    return this.#earlierRuns.some(
      ({ startedAt, endedAt }) => Date.parse(startedAt) <= before.changedAt && before.changedAt <= Date.parse(endedAt),
    );
  }
}
