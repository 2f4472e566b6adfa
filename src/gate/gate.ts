/** Pairs a run's cases with its baseline's, and puts a regression rule to them. */

import type { RunHead, StoredRun } from "../artifact/index.js";
import {
  type BaselineReport,
  type CaseComparison,
  isLost,
  kindOf,
  outcomeOf,
  type Results,
  type RunSelection,
} from "../artifact/index.js";
import { type Fault, usageError } from "../base/errors.js";
import { type Experiment, missingAttempts, type Rule } from "../engine/index.js";
import { caseFilter } from "../loader/index.js";
import { exceeds, isScored, rateOf, requestsFor, tallyOf } from "../stats/cases.js";
import { decide, nextAttempts } from "../stats/gate/decide.js";
import { attemptsForThreshold } from "../stats/gate/threshold.js";
import type { AttemptRequest, CaseDecision, GateDecision, GateSettings, Outcome, PairedCase } from "../stats/types.js";
import { RULE_VERSION } from "../stats/types.js";
import type { SuiteSpec } from "../suite/manifest.js";
import { type Baseline, type CaseIdentity, checkCovers, comparableWith, isSameCase, isShadowed } from "./baseline.js";
import { hasOwnVerdict, ownRepeats, ownVerdict } from "./own-verdicts.js";

export type GatedRun = StoredRun & { head: { baseline: BaselineReport } };

/** Outcomes by case. */
type OutcomesByCase = readonly (readonly Outcome[])[];

/** A stored run, or what a routine has pooled of several. */
export interface GateBaseline extends Pick<Baseline, "cases"> {
  head: Pick<
    RunHead,
    | "id"
    | "scoredFrom"
    | "startedAt"
    | "configHash"
    | "git"
    | "models"
    | "environment"
    | "profile"
    | "gradingVersion"
    | "checkCodeHash"
  >;
}

/** With more of the baseline removed or changed, what is left says too little about the suite. */
const MAX_LOST = { cases: 1 / 3, passes: 1 / 2 };

export class Gate implements Rule {
  readonly #baseline: GateBaseline;
  readonly #settings: GateSettings & { seed: string };
  readonly #cases: readonly CaseIdentity[];
  /** By case: the baseline's case of that name. */
  readonly #counterparts: (Baseline["cases"][number] | undefined)[];
  /** The indexes of the cases that can be compared. */
  readonly #paired: number[];
  readonly #removed: Baseline["cases"];

  constructor(
    baseline: GateBaseline,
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
    this.#counterparts = cases.map(({ name }) => byName.get(name));
    this.#paired = [...cases.keys()].filter((index) => this.#isPaired(index));
    this.#removed = baseline.cases.filter((one) => !names.has(one.name) && chosen(one));
  }

  next({ arms }: Experiment): AttemptRequest[] {
    const results = arms[0]?.results as Results;
    const { rule, repeats } = this.#settings;
    const first = attemptsForThreshold(
      results.attempts.map((attempts) => ({ attempts })),
      this.#settings,
    );
    if (first.length > 0) return first;
    const asked = this.requestsFor(this.#pairs(results.attempts));
    // New and changed cases decide nothing, so `sequential` gives each one attempt.
    const others = missingAttempts(results, rule === "sequential" ? 1 : repeats, (index) => !this.#isPaired(index));
    const requests = [
      ...asked.map((request) => ({ ...request, case: this.#paired[request.case] as number })),
      ...others,
    ];
    return requests.length > 0 ? requests : this.#ownFollowUps(results.attempts);
  }

  conclude(head: RunHead, results: Results): RunHead {
    const { attempts } = results;
    const chaos = head.chaos && { ...head.chaos, failOnlyUnderChaos: this.#failOnlyUnderChaos(attempts) };
    const report = this.decide(attempts, head.stoppedBy !== undefined);
    const tags = report.tags?.map((tag) => ({ ...tag, name: results.mask(tag.name) }));
    return { ...head, chaos, baseline: { ...report, ...(tags && { tags }) } };
  }

  decide(attempts: OutcomesByCase, cutShort: boolean): BaselineReport {
    const { cases: decided, ...decision } = this.decisionOn(this.#pairs(attempts), cutShort);
    const byIndex = new Map(this.#paired.map((index, at) => [index, asCompared(decided[at] as CaseDecision)]));
    const isOpen = cutShort && this.#ownFollowUps(attempts).length > 0;
    const tally = (one?: Baseline["cases"][number]): CaseComparison["before"] =>
      one && { passed: one.passed, scored: one.scored };
    const cases: CaseComparison[] = [
      ...this.#cases.map((identity, index) => ({
        name: identity.name,
        ...(byIndex.get(index) ?? { status: this.#counterparts[index] ? ("changed" as const) : ("new" as const) }),
        before: tally(this.#counterparts[index]),
        now: tallyOf(attempts[index] ?? [], isScored),
        followUps: followUpsOf(attempts[index] ?? []),
        ...ownVerdict(
          identity,
          this.#counterparts[index],
          attempts[index] ?? [],
          cutShort ? Number.POSITIVE_INFINITY : this.#settings.repeats,
        ),
      })),
      ...this.#removed.map((one) => ({ name: one.name, status: "removed" as const, before: tally(one) })),
    ];
    const { id, scoredFrom, startedAt, configHash, git, models, environment, profile, gradingVersion, checkCodeHash } =
      this.#baseline.head;
    const compared = {
      ...decision,
      ...allowingForLost(decision, cases, this.#settings),
      ...withoutAnyPass(decision, cases),
    };
    return {
      ...compared,
      ...withOwnVerdicts(compared, cases, isOpen),
      run: {
        id,
        scoredFrom,
        startedAt,
        configHash,
        gradingVersion,
        checkCodeHash,
        commit: git?.commit,
        models,
        environment,
        profile,
      },
      seed: this.#settings.seed,
      share: this.#settings.share,
      repeats: this.#settings.repeats,
      regressed: cases.filter(({ status }) => status === "regressed").map(({ name }) => name),
      cases,
    };
  }

  /** The rule itself is these two. */
  protected requestsFor(pairs: readonly PairedCase[]): AttemptRequest[] {
    return nextAttempts(pairs, this.#settings);
  }

  protected decisionOn(pairs: readonly PairedCase[], cutShort: boolean): GateDecision {
    return decide(pairs, this.#settings, cutShort);
  }

  /** They come after the rule's attempts, and may use those. `strict` takes no follow-ups, since a replay has none. */
  #ownFollowUps(attempts: OutcomesByCase): AttemptRequest[] {
    if (this.#settings.rule === "strict") return [];
    const repeatsOf = (index: number): number[] =>
      ownRepeats(this.#cases[index] as CaseIdentity, this.#counterparts[index], attempts[index] ?? []);
    return requestsFor([...this.#cases.keys()], repeatsOf, () => true);
  }

  #failOnlyUnderChaos(attempts: Results["attempts"]): string[] {
    return this.#cases.flatMap(({ name, inputHash }, index) => {
      const before = this.#counterparts[index];
      const wasReliable = before?.inputHash === inputHash && before.scored > 0 && before.passed === before.scored;
      const failures = attempts[index]?.filter(({ status }) => status === "failed") ?? [];
      return wasReliable && failures.length > 0 && failures.every(({ disturbed }) => disturbed) ? name : [];
    });
  }

  #isPaired(index: number): boolean {
    const [now, before] = [this.#cases[index] as CaseIdentity, this.#counterparts[index]];
    return before !== undefined && isSameCase(before, now) && !now.knownFailing;
  }

  #pairs(attempts: OutcomesByCase): PairedCase[] {
    return this.#paired.map((index) => ({
      baseline: this.#counterparts[index] as PairedCase["baseline"],
      attempts: attempts[index] ?? [],
      tags: this.#cases[index]?.tags,
      neverRests: hasOwnVerdict(this.#cases[index] as CaseIdentity, this.#counterparts[index]),
    }));
  }
}

function asCompared(decision: CaseDecision): Pick<CaseComparison, keyof CaseDecision> {
  const isQuiet = decision.status === "unchanged" || decision.status === "flaky";
  return decision.fell && isQuiet ? { ...decision, status: "worse" } : decision;
}

/** @param isOpen The run stopped before such a case was decided. */
function withOwnVerdicts(
  { verdict, why }: Pick<BaselineReport, "verdict" | "why">,
  cases: CaseComparison[],
  isOpen: boolean,
): Partial<BaselineReport> {
  if (verdict === "regressed") return {};
  const failed = (as: CaseComparison["failedAs"]): boolean => cases.some(({ failedAs }) => failedAs === as);
  const regressed = {
    verdict: "regressed",
    unseenDrop: null,
    ...(why === "pass-rate-rose" && { rose: true as const }),
  } as const;
  if (failed("must-pass")) return { ...regressed, why: "must-pass-failed" };
  // Of very many edited cases, a flaky one may fail a few times running.
  if (failed("edited") && why !== "cases-lost") return { ...regressed, why: "edited-case-fails" };
  return isOpen && verdict !== "too-few" ? { verdict: "inconclusive", why: "cut-short", unseenDrop: null } : {};
}

function followUpsOf(outcomes: readonly Outcome[]): CaseComparison["followUps"] {
  const followUps = outcomes.filter(({ followUp }) => followUp);
  return followUps.length > 0 ? tallyOf(followUps, isScored) : undefined;
}

/** An agent that cannot even start fails alike on both sides, and must not keep a gate green. */
function withoutAnyPass({ verdict }: Pick<GateDecision, "verdict">, cases: CaseComparison[]): Partial<BaselineReport> {
  if (verdict !== "unchanged" || cases.some(({ before, now }) => before?.passed || now?.passed)) return {};
  return { verdict: "too-few", why: "nothing-passes", unseenDrop: null };
}

/** Nothing is known of a case that was removed or changed, so good news must hold even if it now fails. */
function allowingForLost(
  { verdict, change, unseenDrop }: Omit<GateDecision, "cases">,
  cases: CaseComparison[],
  { rule, maxDropPoints }: GateSettings,
): Partial<BaselineReport> {
  const lost = cases.filter(isLost);
  if (lost.length === 0 || verdict === "regressed" || verdict === "inconclusive") return {};
  const old = cases.filter(({ before }) => before);
  const passesOf = (some: CaseComparison[]): number =>
    some.reduce((sum, { before }) => sum + (before?.scored ? rateOf(before) : 0), 0);
  if (lost.length > MAX_LOST.cases * old.length || passesOf(lost) > MAX_LOST.passes * passesOf(old)) {
    return { verdict: "too-few", why: "cases-lost", unseenDrop: null };
  }

  if (!change) return {};
  const atWorst = (ofTheRest: number): number => (ofTheRest * (old.length - lost.length) - passesOf(lost)) / old.length;
  const unseen = { unseenDrop: Math.max(0, -atWorst(change.low)) };
  if (verdict === "improved" && !exceeds(atWorst(change.estimate), rule === "strict" ? 0 : maxDropPoints / 100)) {
    return { verdict: "unchanged", why: "rise-without-lost-cases", ...unseen };
  }
  return unseenDrop === null ? {} : unseen;
}

/** The gate for a run that is about to begin. `share` is its part of the allowance for false alarms. */
export function gateFor<Kind extends Gate>(
  baseline: Baseline,
  spec: SuiteSpec,
  selection: RunSelection,
  seed: string,
  share: number,
  Rule: new (
    baseline: Baseline,
    cases: CaseIdentity[],
    filter: RunHead["filter"],
    settings: GateSettings & { seed: string },
  ) => Kind,
): Kind {
  const { regression, repeats, threshold } = spec.settings;
  const rule = selection.rule ?? (selection.replay ? "strict" : "sequential");
  const settings = { ...regression, rule, repeats, threshold, seed, share };
  return new Rule(comparableWith(baseline, kindOf(selection)), spec.cases, selection, settings);
}

/**
 * Compares two stored runs, and returns the second with the verdict in its head. A gate's own run, against its baseline,
 * gets the verdict that it had.
 * @param share This suite's part of the allowance for false alarms.
 */
export function diffRuns(baseline: Baseline, run: StoredRun, share: number, rule?: GateSettings["rule"]): GatedRun {
  const { head } = run;
  const gated = head.baseline;
  // Only the stored verdict has the scores of a baseline that the gate scored again and is not at hand, and only it
  // follows an earlier version of the rule, or knows which attempts were touched.
  const isStored =
    gated?.run.scoredFrom === baseline.head.id ||
    (gated?.run.id === baseline.head.id && (gated.ruleVersion !== RULE_VERSION || gated.touched));
  if (isStored && (rule ?? gated?.rule) === gated?.rule) return run as GatedRun;
  if (gated?.touched || (head.gatedBy && head.summary.reused)) {
    const message = gated
      ? `The run ${head.id} was made with --changed, so its attempts compare only with ${gated.run.id}, by the sequential rule.`
      : `The run ${head.id} scored a run that was made with --changed, so its attempts compare with no other.`;
    throw usageError("diff.changed-run", message, { hint: "Compare a run that has no --baseline." });
  }
  const cases = Array.from(run.cases(), ({ name, inputHash, gradingHash, tags, mustPass, knownFailing, attempts }) => ({
    ...{ name, inputHash, gradingHash, tags, mustPass, knownFailing },
    outcomes: attempts.map(outcomeOf),
  }));
  checkCovers(baseline, cases);
  const gate = new Gate(
    comparableWith(baseline, {
      replayed: head.replayed === true,
      chaos: head.chaos !== undefined,
      shadowed: isShadowed(head),
      importedFrom: head.importedFrom,
    }),
    cases,
    head.filter,
    {
      ...head.regression,
      rule: rule ?? gated?.rule ?? "sequential",
      repeats: gated?.repeats ?? head.repeats,
      threshold: head.threshold,
      seed: gated?.seed ?? head.id,
      share: gated?.run.id === baseline.head.id ? gated.share : share,
    },
  );
  const attempts = cases.map(({ outcomes }) => outcomes);
  return { ...run, head: { ...head, baseline: gate.decide(attempts, head.status !== "complete") } };
}

/** Why a comparison of stored runs may mislead. */
export function diffWarnings(head: RunHead, report: BaselineReport): Fault[] {
  return [...gradingDoubts(head, report.run), ...samplingDoubts(head, report)];
}

function gradingDoubts(now: RunHead, before: BaselineReport["run"]): Fault[] {
  const [was, is] = [before.gradingVersion ?? 1, now.gradingVersion ?? 1];
  const hasOtherCode = before.checkCodeHash && now.checkCodeHash && before.checkCodeHash !== now.checkCodeHash;
  if (was === is && !hasOtherCode) return [];
  const cause = was === is ? "different code in their checks" : "versions of Stillpass whose checks decide differently";
  const message = `${now.suite}: the two runs were graded by ${cause}, so a change may not be the agent's.`;
  const hint = `Score the older one again, and compare with that: stillpass score ${was > is ? now.id : before.id}`;
  return [{ code: "diff.other-grading", message, hint }];
}

function samplingDoubts({ id, suite, baseline: own }: RunHead, { run, rule }: BaselineReport): Fault[] {
  if (run.id === id) {
    const hint = "As a baseline, last is the newest whole run that no gate made.";
    return [{ code: "diff.same-run", message: `${suite}: the run ${id} is compared with itself.`, hint }];
  }
  if (!own || own.rule === "strict" || (own.rule === rule && own.run.id === run.id)) return [];
  const message = `${suite}: the ${own.rule} rule chose this run's attempts against ${own.run.id}, so the error rate of this verdict is unknown.`;
  return [{ code: "diff.other-gate", message, hint: "Compare a run that has no --baseline." }];
}
