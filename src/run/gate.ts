/** Pairs a run's cases with its baseline's, and puts a regression rule to them. */
import { decide, nextAttempts } from "../stats/gate.js";
import type { GateSettings, Outcome, PairedCase } from "../stats/types.js";
import type { RunHead, StoredRun } from "./artifact.js";
import type { Baseline, CaseIdentity } from "./baseline.js";
import type { BaselineReport, CaseComparison } from "./baseline-report.js";
import { caseFilter } from "./filter.js";
import { outcomeOf, tallyOf } from "./results.js";
import { fixedRepeats, type Rule } from "./rule.js";

/** Outcomes by case. */
type Attempts = readonly (readonly Outcome[])[];

/** With more of the baseline removed or changed, what is left says too little about the suite. */
const MOST_LOST = 1 / 3;

export class Gate {
  readonly #baseline: Baseline;
  readonly #settings: GateSettings & { seed: string };
  readonly #cases: readonly CaseIdentity[];
  /** By case: the baseline's case of that name. */
  readonly #namesakes: (Baseline["cases"][number] | undefined)[];
  /** The indexes of the cases that can be compared. */
  readonly #paired: number[];
  readonly #removed: Baseline["cases"];

  constructor(
    baseline: Baseline,
    cases: readonly CaseIdentity[],
    filter: RunHead["filter"],
    settings: GateSettings & { seed: string },
  ) {
    const byName = new Map(baseline.cases.map((one) => [one.name, one]));
    const names = new Set(cases.map(({ name }) => name));
    const chosen = caseFilter(filter ?? {});
    this.#baseline = baseline;
    this.#settings = settings;
    this.#cases = cases;
    this.#namesakes = cases.map(({ name }) => byName.get(name));
    this.#paired = [...cases.keys()].filter((index) => this.#isPaired(index));
    this.#removed = baseline.cases.filter((one) => !names.has(one.name) && chosen(one));
  }

  readonly rule: Rule = (results) => {
    const { rule, repeats } = this.#settings;
    const asked = nextAttempts(this.#pairs(results.attempts), this.#settings);
    // New and changed cases decide nothing, so the thrifty rule only shows how they fare.
    const others = fixedRepeats(rule === "sequential" ? 1 : repeats, (index) => !this.#isPaired(index));
    return [
      ...asked.map((request) => ({ ...request, case: this.#paired[request.case] as number })),
      ...others(results),
    ];
  };

  /** The most attempts that a case has had, follow-ups aside. */
  repeatsOf(attempts: Attempts): number {
    return attempts.reduce((most, outcomes) => Math.max(most, outcomes.filter(({ followUp }) => !followUp).length), 1);
  }

  decide(attempts: Attempts, cutShort: boolean): BaselineReport {
    const { cases: decided, ...decision } = decide(this.#pairs(attempts), this.#settings, cutShort);
    const byIndex = new Map(this.#paired.map((index, at) => [index, decided[at]]));
    const tally = (one?: Baseline["cases"][number]): CaseComparison["before"] =>
      one && { passed: one.passed, scored: one.scored };
    const cases: CaseComparison[] = [
      ...this.#cases.map(({ name }, index) => ({
        name,
        ...(byIndex.get(index) ?? { status: this.#namesakes[index] ? ("changed" as const) : ("new" as const) }),
        before: tally(this.#namesakes[index]),
        now: tallyOf(attempts[index] ?? [], true),
      })),
      ...this.#removed.map((one) => ({ name: one.name, status: "removed" as const, before: tally(one) })),
    ];
    const lost = cases.filter(({ status }) => status === "removed" || status === "changed").length;
    const tooFew = lost > MOST_LOST * (lost + this.#paired.length) && decision.verdict !== "regressed";
    const { id, startedAt, configHash, git, models } = this.#baseline.head;
    return {
      ...decision,
      ...(tooFew && { verdict: "too-few", why: "cases-lost", unseenDrop: null }),
      run: { id, startedAt, configHash, commit: git?.commit, models },
      seed: this.#settings.seed,
      share: this.#settings.share,
      repeats: this.#settings.repeats,
      regressed: cases.filter(({ status }) => status === "regressed").map(({ name }) => name),
      cases,
    };
  }

  #isPaired(index: number): boolean {
    const [now, before] = [this.#cases[index], this.#namesakes[index]];
    return before !== undefined && before.inputHash === now?.inputHash && before.gradingHash === now.gradingHash;
  }

  #pairs(attempts: Attempts): PairedCase[] {
    return this.#paired.map((index) => ({
      baseline: this.#namesakes[index] as PairedCase["baseline"],
      attempts: attempts[index] ?? [],
    }));
  }
}

/** Compares two stored runs. A gate's own run, against its baseline, gets the verdict that it had. */
export function diffRuns(baseline: Baseline, run: StoredRun, rule?: GateSettings["rule"]): BaselineReport {
  const { head } = run;
  const cases = Array.from(run.cases(), ({ name, inputHash, gradingHash, attempts }) => ({
    name,
    inputHash,
    gradingHash,
    outcomes: attempts.map(outcomeOf),
  }));
  const gated = head.baseline;
  const gate = new Gate(baseline, cases, head.filter, {
    ...head.regression,
    rule: rule ?? gated?.rule ?? "sequential",
    repeats: gated?.repeats ?? head.repeats,
    seed: gated?.seed ?? head.id,
    share: gated?.share ?? 1,
  });
  return gate.decide(
    cases.map(({ outcomes }) => outcomes),
    head.status !== "complete",
  );
}
