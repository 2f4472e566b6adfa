/** The labels of a run's judge verdicts: what is given, what is next, and how the judges fare. */
import { basename, join } from "node:path";
import { StillpassError } from "../../base/errors.js";
import { groupBy } from "../../base/group-by.js";
import { hashOf } from "../../base/hash.js";
import { calibrateJudges } from "../../labels/calibrate.js";
import { type LabelFile, labelsFile, readLabels, saveLabel } from "../../labels/file.js";
import { type Label, nameKey } from "../../labels/label.js";
import { withLabelledRuns } from "../../labels/labelled-runs.js";
import { type FailureTag, readTaxonomy } from "../../labels/taxonomy.js";
import type { Calibration } from "../../labels/types.js";
import { type JudgedAttempt, type JudgeVerdict, type RunVerdicts, validateLabel } from "../../labels/verdicts.js";
import { stampOf } from "../../store/stamp.js";
import { isPrivate } from "../../suite/case-file/kept.js";
import { lruMemo } from "../runs/lru-cache.js";
import { HttpError, orFault } from "../server/http-error.js";

export interface QueueItem {
  attempt: JudgedAttempt;
  verdict: JudgeVerdict;
}

/** A suite's labels and the taxonomy, as they are on disk now. */
export class LabelBook {
  readonly file: string;
  readonly #tags: FailureTag[];
  readonly #labels: LabelFile;
  readonly #byAttempt: Map<string, Label[]>;
  readonly #calibrations = new WeakMap<RunVerdicts, Calibration>();

  constructor(labels: LabelFile, tags: FailureTag[]) {
    this.file = labels.file;
    this.#tags = tags;
    this.#labels = labels;
    this.#byAttempt = groupBy(labels.labels, ({ id }) => id);
  }

  on(id: string, judge: string): Label[] {
    return this.#byAttempt.get(id)?.filter((label) => nameKey(label.judge) === nameKey(judge)) ?? [];
  }

  own(id: string, judge: string, labeler: string): Label | undefined {
    return this.on(id, judge).find((label) => nameKey(label.labeler) === nameKey(labeler));
  }

  /** The taxonomy, and any other tag that a label has already, so that changing the label does not lose it. */
  tagsFor(label: Label | undefined): FailureTag[] {
    const others = label?.tags.filter((tag) => !this.#tags.some((known) => known.tag === tag)) ?? [];
    return [...this.#tags, ...others.map((tag) => ({ tag }))];
  }

  /** As `stillpass calibrate` has it. `listed` has the files of the console's runs, by id. */
  async calibration(root: string, run: RunVerdicts, listed: ReadonlyMap<string, string>): Promise<Calibration> {
    const calibration =
      this.#calibrations.get(run) ??
      calibrateJudges(await withLabelledRuns(root, run, this.#labels, listed), this.#labels);
    this.#calibrations.set(run, calibration);
    return calibration;
  }
}

export class Labelling {
  readonly #files: { root: string; labelsDir?: string; taxonomy: string };
  readonly #books = lruMemo<Promise<LabelBook | StillpassError>>(2);
  readonly #queues = new WeakMap<RunVerdicts, Map<string, QueueItem[]>>();

  constructor(files: { root: string; labelsDir?: string; taxonomy: string }) {
    this.#files = files;
  }

  book(suite: string): Promise<LabelBook | StillpassError> {
    const { root, labelsDir, taxonomy } = this.#files;
    const usual = labelsFile(root, suite);
    const file = labelsDir && !isPrivate(suite) ? join(labelsDir, basename(usual)) : usual;
    const stamp = stampOf(file);
    return this.#books.get(JSON.stringify([file, stamp, stampOf(taxonomy)]), () =>
      orFault(
        async () => new LabelBook(stamp ? await readLabels(file) : { file, labels: [] }, await readTaxonomy(taxonomy)),
      ),
    );
  }

  /**
   * A queue for each judge. Its order comes from the attempts' ids alone, so it tells nothing, and any start of it is a
   * random sample. Follow-ups are left out: they ran because of an outcome.
   */
  queues(run: RunVerdicts): Map<string, QueueItem[]> {
    const known = this.#queues.get(run);
    if (known) return known;
    const attempts = [...run.attempts.values()].filter(({ followUp }) => !followUp);
    const judges = new Set(attempts.flatMap(({ verdicts }) => verdicts.map(({ judge }) => judge)));
    const queueOf = (judge: string): QueueItem[] =>
      attempts
        .flatMap((attempt) => {
          const verdict = attempt.verdicts.find((one) => one.judge === judge);
          return verdict ? { attempt, verdict, lot: hashOf([attempt.id, judge]) } : [];
        })
        .sort((a, b) => (a.lot < b.lot ? -1 : 1));
    const queues = new Map([...judges].map((judge) => [judge, queueOf(judge)]));
    this.#queues.set(run, queues);
    return queues;
  }

  async save(run: RunVerdicts, form: URLSearchParams): Promise<Label> {
    const book = await this.book(run.suite);
    if (StillpassError.is(book)) throw new HttpError(409, `${book.message}\nNothing was written.`);
    const note = form.get("note")?.replaceAll("\r\n", "\n");
    const fields = { ...Object.fromEntries(form), tags: form.getAll("tags"), note };
    const [id = "", judge = "", labeler = ""] = ["id", "judge", "labeler"].map((field) => form.get(field)?.trim());
    const label = await orFault(() => validateLabel(fields, run, book.tagsFor(book.own(id, judge, labeler))));
    if (StillpassError.is(label)) throw new HttpError(400, label.message);
    const fault = await orFault(() => saveLabel(book.file, label));
    if (fault) throw new HttpError(409, fault.message);
    return label;
  }
}
