/** A run that is being read. Memory holds its digest, and cases come from the file one at a time. */
import { dirname, resolve } from "node:path";
import { type Fault, StillpassError } from "../base/errors.js";
import { type RunVerdicts, verdictsOf } from "../labels/verdicts.js";
import {
  type BaselineCases,
  baselineCases,
  type CaseDigest,
  digestRun,
  type RunDigest,
} from "../report/html/digest.js";
import type { CaseResult, RunHead, StoredRun } from "../run/artifact.js";
import { readArtifact } from "../run/artifact-read.js";
import { asBaseline } from "../run/baseline.js";
import { isReportFolder } from "../run/baseline-find.js";
import { diffRuns, doubtsAbout } from "../run/gate.js";
import { readHeader } from "../run/journal.js";
import { suiteFile } from "../run/store.js";
import { type Catalog, whyUnreadable } from "./catalog.js";
import { type Finished, finished } from "./listing.js";
import { Recent, stampOf } from "./recent.js";
import { Refusal } from "./refusal.js";

const MOST_OPEN = 4;

export class Opened {
  readonly entry: Finished;
  /** The run that the reader chose to compare it with. */
  readonly against: Finished | undefined;
  /** With `against`, its `baseline` is the verdict of that comparison, if there can be one. */
  readonly head: RunHead;
  /** Why there is no such verdict, or why it is doubtful. */
  readonly doubts: Fault[] = [];
  readonly digest: RunDigest;
  readonly byName: Map<string, CaseDigest>;
  readonly before: BaselineCases | undefined;
  /** Parts of pages that take long to make. */
  readonly rendered = new Recent<string>(4);
  readonly #run: StoredRun;
  readonly #cases = new Recent<CaseResult>(2);
  readonly #searches = new Recent<Set<number>>(8);
  #verdicts: RunVerdicts | undefined;

  constructor(entry: Finished, baseline: Finished | undefined, isChosen: boolean) {
    this.entry = entry;
    this.against = isChosen ? baseline : undefined;
    const [run, before] = [readArtifact(entry.path), baseline && readArtifact(baseline.path)];
    this.#run = before && isChosen ? this.#compared(run, before) : run;
    this.head = this.#run.head;
    this.before = before && baselineCases(before);
    this.digest = digestRun(this.#run, this.before);
    this.byName = new Map(this.digest.cases.map((of) => [of.name, of]));
  }

  get verdicts(): RunVerdicts {
    this.#verdicts ??= verdictsOf(this.#run);
    return this.#verdicts;
  }

  result({ index }: CaseDigest): CaseResult {
    return this.#cases.get(String(index), () => [...this.#run.cases([index])][0] as CaseResult);
  }

  /** In names, tags and causes or, with `deep`, in all that a case and its attempts say. */
  search(words: string, deep: boolean): CaseDigest[] {
    const sought = words.trim().toLowerCase();
    const holds = (value: unknown): boolean =>
      typeof value === "object"
        ? value !== null && Object.values(value).some(holds)
        : String(value ?? "")
            .toLowerCase()
            .includes(sought);
    const { cases } = this.digest;
    if (sought === "") return cases;
    if (!deep) return cases.filter((of) => holds([of.name, of.tags, of.causes.map(({ cause }) => cause.title)]));
    const matches = this.#searches.get(sought, () => {
      const hits = Array.from(this.#run.cases(), holds);
      return new Set([...hits.keys()].filter((index) => hits[index]));
    });
    return cases.filter(({ index }) => matches.has(index));
  }

  #compared(run: StoredRun, before: StoredRun): StoredRun {
    try {
      const gated = diffRuns(asBaseline(before, run.head.suite), run, 1);
      this.doubts.push(...doubtsAbout(run.head, gated.head.baseline));
      return gated;
    } catch (thrown) {
      if (!StillpassError.is(thrown) || thrown.code !== "baseline.unfit") throw thrown;
      this.doubts.push(...thrown.faults);
      return { ...run, head: { ...run.head, baseline: undefined } };
    }
  }
}

export class OpenRuns {
  readonly #catalog: Catalog;
  readonly #open = new Recent<Opened>(MOST_OPEN);
  readonly #outside = new Recent<Finished | undefined>(MOST_OPEN);

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  /** Beside the run `against`, or else beside its own baseline if that can be found. */
  async open(key: string, against?: string): Promise<Opened> {
    const entry = await this.#catalog.findFinished(key);
    const before = against ? await this.#catalog.findFinished(against) : await this.#baselineOf(entry);
    try {
      const identity = JSON.stringify([key, entry.stamp, against, before?.stamp]);
      return this.#open.get(identity, () => new Opened(entry, before, Boolean(against)));
    } catch (thrown) {
      throw new Refusal(422, `${key}: ${whyUnreadable(thrown)}`);
    }
  }

  /** Among the listed runs, or in the file that the gate was given. */
  async #baselineOf({ baselineId, path, suite }: Finished): Promise<Finished | undefined> {
    if (!baselineId) return undefined;
    const catalog = this.#catalog;
    if (!catalog.isStore) return (await catalog.finishedRuns()).find(({ id }) => id === baselineId);
    const stored = await catalog.findFinished(baselineId).catch(() => undefined);
    const given = stored ?? (await this.#givenTo(dirname(path), suite).catch(() => undefined));
    return given?.id === baselineId ? given : undefined;
  }

  async #givenTo(folder: string, suite: string): Promise<Finished | undefined> {
    const named = resolve((await readHeader(folder)).options.baseline ?? "");
    const file = isReportFolder(named) ? suiteFile(named, suite) : named;
    const stamp = stampOf(file);
    return stamp ? this.#outside.get(stamp, () => finished(file, file, stamp, readArtifact(file).head)) : undefined;
  }
}
