/** What a run has so far. Attempts stay in the journal; memory holds only what rules and the summary need. */

import { parseJsonOrThrow } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import type { Charge } from "../gateway/index.js";
import { tallyOf } from "../stats/cases.js";
import { reliability } from "../stats/reliability.js";
import type { Outcome } from "../stats/types.js";
import type { CaseSpec } from "../suite/manifest.js";
import { gapIn } from "../trace/gaps.js";
import type { InjectedFault } from "../trace/types.js";
import type { Attempt, Reuse, Summary } from "./format.js";
import type { Journal } from "./journal.js";
import { type ByteRange, RangeReader } from "./json-ranges.js";
import { summariseMarks } from "./marked-cases.js";
import { maskedJson } from "./masking.js";
import { measuresOf, summariseMeasures } from "./measures.js";
import { RequestStore } from "./requests.js";

export interface JournaledOutcome extends Outcome {
  range: ByteRange;
  /** The attempt met an injected fault. */
  disturbed?: true;
  reuse?: Reuse;
}

export function outcomeOf({ repeat, status, followUp, usd, seconds, checks }: Attempt): Outcome {
  if (status === "error") return { repeat, status: "unscored", followUp: followUp === true, usd, seconds };
  return { repeat, status, followUp: followUp === true, usd, seconds, ...measuresOf(checks) };
}

export class Results {
  readonly cases: readonly CaseSpec[];
  /** By case. */
  readonly attempts: JournaledOutcome[][];
  readonly models = new Set<string>();
  readonly counts = { passed: 0, failed: 0, unscored: 0 };
  readonly injected: Record<InjectedFault, number> = { "rate-limited": 0, timeout: 0, "truncated-response": 0 };
  /** How often each tool answered from a stub. */
  readonly stubbed = new Map<string, number>();
  readonly requests: RequestStore;
  /** Failed attempts that met no check. */
  crashed = 0;
  knownUsd = 0;
  charges = 0;
  #unknownCharges = 0;
  reused: { calls: number; usd: number; oldest: number } | undefined;
  #followUps = 0;
  readonly #sums = { modelCalls: 0, toolCalls: 0, judgeCalls: 0, skippedChecks: 0, unobserved: 0, partial: 0 };
  readonly #journal: Journal;
  readonly #masker: Masker;

  constructor(cases: readonly CaseSpec[], journal: Journal, masker: Masker) {
    this.cases = cases;
    this.attempts = cases.map(() => []);
    this.#journal = journal;
    this.#masker = masker;
    this.requests = new RequestStore(masker, (id, part) => journal.addRequestPart(id, part));
  }

  /** `null` when no call was seen, or the cost of one is unknown. Reused calls cost nothing. */
  get spentUsd(): number | null {
    return (this.charges > 0 || this.reused?.calls) && this.#unknownCharges === 0 ? this.knownUsd : null;
  }

  /** Takes up the journal's scored attempts of cases that are as they were. All else runs again. */
  async resume(keep: (attempt: Attempt) => boolean): Promise<void> {
    const indexByName = new Map(this.cases.map(({ name }, index) => [name, index]));
    await this.#journal.resume({
      onCharge: (charge) => this.#count(charge),
      onRequestParts: (parts) => Object.assign(this.requests.parts, parts),
      onAttempt: ({ name, inputHash, gradingHash }, attempt, range) => {
        const index = indexByName.get(name) ?? -1;
        const unchanged = this.cases[index]?.inputHash === inputHash && this.cases[index]?.gradingHash === gradingHash;
        if (unchanged && attempt.status !== "error" && keep(attempt) && !this.has(index, attempt.repeat))
          this.#keep(index, attempt, range);
      },
    });
  }

  charge(charge: Charge): void {
    this.#journal.addCharge(charge);
    this.#count(charge);
  }

  add(index: number, attempt: Attempt): void {
    this.#keep(
      index,
      attempt,
      this.#journal.addAttempt(this.cases[index] as CaseSpec, maskedJson(attempt, this.#masker)),
    );
  }

  /** Reads whole attempts back from the journal, as they were stored. */
  *read(outcomes: readonly JournaledOutcome[]): Iterable<[JournaledOutcome, Attempt]> {
    this.#journal.flush();
    const reader = new RangeReader(this.#journal.path);
    try {
      for (const outcome of outcomes.toSorted((a, b) => a.range[0] - b.range[0]))
        yield [outcome, parseJsonOrThrow(reader.read(outcome.range).toString())];
    } finally {
      reader.close();
    }
  }

  /** The most attempts that a case has had, follow-ups aside. */
  get maxRepeats(): number {
    return this.attempts.reduce((most, ofCase) => Math.max(most, ofCase.filter(({ followUp }) => !followUp).length), 1);
  }

  /** For the user's words that a rule puts in the head. */
  mask(text: string): string {
    return this.#masker.text(text);
  }

  has(index: number, repeat: number): boolean {
    return this.attempts[index]?.some((kept) => kept.repeat === repeat) ?? false;
  }

  /** `k` is the most attempts for which pass@k and pass^k are given. */
  summary(k: number): Summary {
    const { passed, failed, unscored } = this.counts;
    const rates = reliability(
      this.attempts.map((attempts) => tallyOf(attempts)),
      k,
    );
    const reused = this.reused;
    const spend = { spentUsd: this.spentUsd, knownUsd: this.knownUsd };
    return {
      cases: this.cases.length,
      attempts: passed + failed + unscored,
      passed,
      unscored,
      ...rates,
      ...spend,
      ...this.#sums,
      crashed: this.crashed || undefined,
      reused: reused && {
        ...reused,
        oldest: reused.calls > 0 ? new Date(reused.oldest * 1000).toISOString() : undefined,
      },
      ...summariseMeasures(this.cases, this.attempts, this.#masker.text),
      ...summariseMarks(this.cases, this.attempts),
      followUps: this.#followUps || undefined,
    };
  }

  #count({ usd }: Charge): void {
    this.charges++;
    if (usd === null) this.#unknownCharges++;
    this.knownUsd += usd ?? 0;
  }

  #keep(index: number, attempt: Attempt, range: ByteRange): void {
    // Spelled out: an object that starts with a spread gets a hidden class of its own, which costs more than it does.
    const { repeat, status, followUp, usd, seconds, scores, metrics } = outcomeOf(attempt);
    const kept: JournaledOutcome = { repeat, status, followUp, usd, seconds, range };
    if (followUp) this.#followUps++;
    if (scores) kept.scores = scores;
    if (metrics) kept.metrics = metrics;
    if (attempt.reuse) {
      kept.reuse = attempt.reuse;
      this.reused ??= { calls: 0, usd: 0, oldest: Infinity };
      this.reused.oldest = Math.min(this.reused.oldest, attempt.reuse.oldest ?? Infinity);
      // A replay gets replies that its attempt has already counted.
      for (const sum of attempt.reuse.replay ? [] : (["calls", "usd"] as const)) this.reused[sum] += attempt.reuse[sum];
    }
    if (status === "failed" && attempt.checks.length === 0) this.crashed++;
    if (attempt.trace === null) this.#sums.unobserved++;
    if (gapIn(attempt.trace, "tool-calls")) this.#sums.partial++;
    if (gapIn(attempt.trace, "model-calls")) this.#unknownCharges++;
    for (const check of attempt.checks) {
      if (check.status === "skipped") this.#sums.skippedChecks++;
      else if (check.judge && !check.kept) this.#sums.judgeCalls++;
    }
    for (const step of attempt.trace?.steps ?? []) {
      if ("stubbed" in step && step.stubbed) this.stubbed.set(step.name, (this.stubbed.get(step.name) ?? 0) + 1);
      if (step.kind === "tool") this.#sums.toolCalls++;
      if (step.kind !== "model") continue;
      this.#sums.modelCalls++;
      if (step.injected) {
        this.injected[step.injected]++;
        kept.disturbed = true;
      }
      if (step.error === undefined && step.provider !== "reported") this.models.add(step.model);
    }
    this.attempts[index]?.push(kept);
    this.counts[kept.status]++;
  }
}
