/** What `why` searches: the edits that can be undone, on the cases that show the drop. */
import { type Attempt, type Edit, outcomeOf, type RunSelection, type StoredRun } from "../artifact/index.js";
import { usageError } from "../base/errors.js";
import { atOnce } from "../base/stepwise.js";
import { listSome, plural } from "../base/text.js";
import {
  type CaseChange,
  type Edits,
  editLabel,
  findingEdits,
  isGood,
  type Symptom,
  symptomOf,
} from "../differences/index.js";
import type { Arm } from "../engine/index.js";
import type { Undo } from "../gateway/index.js";
import type { LoadedSuite } from "../loader/index.js";
import type { Tally } from "../stats/reliability.js";
import { type AppliedEdits, EditSpace } from "../stats/search/edits.js";
import type { KnownCase } from "../stats/search/types.js";
import type { Outcome } from "../stats/types.js";
import type { CaseSpec } from "../suite/manifest.js";
import type { Found, SearchPlan } from "./search-plan.js";
import type { Cause, ReplayReport, SearchHead, SearchResult } from "./search-result.js";
import { type Candidate, candidatesOf } from "./why-candidates.js";
import { type Place, placesOf } from "./why-places.js";
import { withoutEdits } from "./why-replay.js";

interface WhyInput {
  root: string;
  run: StoredRun;
  baseline: StoredRun;
  suite: LoadedSuite;
  selection: RunSelection;
  head: Omit<SearchHead, "candidates">;
}

export interface WhyCase extends KnownCase, CaseChange {
  name: string;
}

/** So many prompts of other cases serve a request that its own case has none for. */
const MAX_OTHER_PROMPTS = 100;
const MAX_CASES = 1000;

export class WhyPlan implements SearchPlan<AppliedEdits> {
  readonly head: SearchHead;
  readonly space: EditSpace;
  readonly cases: WhyCase[];
  readonly identity: unknown;
  /** What the baseline's own replies give now. */
  replay: ReplayReport | undefined;
  readonly #input: WhyInput;
  readonly #symptom: Symptom;
  readonly #edits: Edits;
  readonly #candidates: Candidate[];
  readonly #untested: Edit[];
  readonly #suite: LoadedSuite;
  #places: (Place | undefined)[] = [];

  static async of(input: WhyInput): Promise<WhyPlan> {
    const plan = new WhyPlan(input);
    plan.#places = await placesOf(
      plan.#candidates.map(({ shown }) => shown),
      input,
    );
    return plan;
  }

  private constructor(input: WhyInput) {
    const { run, baseline, suite, head } = input;
    const symptom = symptomOf(run.head.baseline);
    const specs = new Map(suite.spec.cases.map((one) => [one.name, one]));
    const cases: WhyCase[] = [];
    this.#edits = atOnce(
      findingEdits(baseline, run, symptom, ({ before, now, change }) => {
        const spec = specs.get(now.name);
        if (!change || spec?.inputHash !== now.inputHash || spec.gradingHash !== now.gradingHash) return;
        // A figure that did not worsen has no halfway mark to tell good attempts from bad.
        if (!symptom.concerns(now) || (symptom.measure !== undefined && change.change >= 0)) return;
        const tally = (attempts: Attempt[]): Tally => {
          const known = attempts.flatMap((attempt) => isGood(symptom, outcomeOf(attempt), change) ?? []);
          return { passed: known.filter(Boolean).length, scored: known.length };
        };
        cases.push({ name: now.name, good: tally(before.attempts), bad: tally(now.attempts), ...change });
      }),
    );
    this.cases = cases.sort((a, b) => a.change - b.change).slice(0, MAX_CASES);
    if (!this.cases.some(({ change }) => change < 0)) {
      throw usageError("why.unfit-run", `In the run ${run.head.id}, no case that is still as it was got worse.`, {
        hint: "A case that is new, was edited or failed on the baseline too has no better version to go back to.",
      });
    }
    const { candidates, untested } = candidatesOf(this.#edits.edits);
    this.#input = input;
    this.#symptom = symptom;
    this.#candidates = candidates;
    this.#untested = untested;
    this.#suite = {
      ...suite,
      spec: { ...suite.spec, cases: this.cases.map(({ name }) => specs.get(name) as CaseSpec) },
    };
    this.head = { ...head, candidates: candidates.length };
    this.space = new EditSpace(candidates.length);
    this.identity = [suite.configHash, this.#edits.edits];
  }

  isGood(outcome: Outcome, index: number): boolean | null {
    return isGood(this.#symptom, outcome, this.cases[index] as WhyCase) ?? null;
  }

  candidateLabel(candidate: number): string {
    const { label, quote } = this.#candidates[candidate] as Candidate;
    return quote ? `${label}, ${quote}` : label;
  }

  armLabel(applied: AppliedEdits): string {
    const those = (state: boolean): number[] => [...applied.keys()].filter((at) => applied[at] === state);
    const [kept, undone] = [those(true), those(false)];
    if (undone.length === 0) return "as it is now";
    if (kept.length === 0) return "with every edit undone";
    const named = (some: number[]): string =>
      some.length > 2
        ? plural(some.length, "edit")
        : some.map((at) => this.#candidates[at]?.quote ?? this.#candidates[at]?.label).join(" and ");
    return undone.length < kept.length ? `undoing only ${named(undone)}` : `keeping only ${named(kept)}`;
  }

  async open(applied: AppliedEdits): Promise<Omit<Arm, "header" | "resume">> {
    const undone = new Set(this.#candidates.flatMap(({ edits }, at) => (applied[at] ? [] : edits)));
    const { undo: cases } = this.#edits;
    const others = [
      ...new Map([...cases.values()].flatMap(({ prompts }) => prompts.map((one) => [one.words, one]))).values(),
    ];
    const undo: Undo = { cases, others: others.slice(0, MAX_OTHER_PROMPTS), undone };
    const suite = { ...this.#suite, undo };
    // The host that loaded the suite, and what its import spent, go to one arm.
    Object.assign(this.#suite, { firstHost: undefined, charges: [] });
    return { suite, selection: this.#input.selection };
  }

  details(
    found: Found<AppliedEdits> | undefined,
    verdict: SearchResult["verdict"],
  ): ReturnType<SearchPlan<AppliedEdits>["details"]> {
    const { measure } = this.#symptom;
    const { scripted } = this.#suite;
    const noEdit = verdict === "always-bad" ? withoutEdits(this.replay) : undefined;
    const untested = this.#untested.map((edit) => ({
      label: editLabel(edit),
      why: edit.untested as string,
      ...textsOf(edit),
    }));
    const commit = this.#input.baseline.head.git?.commit.slice(0, 12) ?? "<ref>";
    const needsBisect = untested.length > 0 || (noEdit && noEdit.verdict !== "provider");
    const notes = [
      noEdit?.note,
      measure &&
        `An attempt counts as passed when ${measure} is nearer to its case's mean on the baseline than in the gate.`,
      ...this.#edits.unknown,
      needsBisect && `To search the commits, code included: stillpass bisect --good ${commit} --budget <usd>`,
      scripted.length > 0 &&
        `A scripted model answered for ${listSome(scripted, 3)}, so this says nothing of a real model.`,
    ];
    return {
      ...(noEdit && { verdict: noEdit.verdict, why: noEdit.verdict === "undecided" ? "untested" : undefined }),
      causes:
        found?.members.map(({ candidate, evidence }): Cause => {
          const { label, shown } = this.#candidates[candidate] as Candidate;
          const { kind, name, delegate } = shown;
          return { label, kind, name, delegate, ...textsOf(shown), ...this.#places[candidate], evidence };
        }) ?? [],
      together: found && found.culprit.kind !== "single" ? found.culprit.kind : undefined,
      untested,
      replay: this.replay,
      notes: notes.filter((note) => typeof note === "string"),
    };
  }
}

const textsOf = ({ before, after }: Edit): Pick<Cause, "before" | "after"> => ({
  before: before ?? undefined,
  after: after ?? undefined,
});
