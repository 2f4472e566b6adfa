import type { Random } from "../math/random.js";
import type { Tally } from "../reliability.js";

/** What was known of a case before the search: its attempts on the baseline, and in the red gate. Either may be empty. */
export interface KnownCase {
  good: Tally;
  bad: Tally;
}

/** `both`: bad only with all of the candidates. `either`: bad with any one of them. */
export interface Culprit {
  kind: "single" | "either" | "both";
  candidates: number[];
}

/** `always-bad`: bad with no candidate applied. `never-bad`: good with all of them applied. */
export type Hypothesis = Culprit | { kind: "always-bad" } | { kind: "never-bad" };

/** Two configurations that differ in outcome only if `candidate` has a part in the drop. */
export interface Contrast<Configuration> {
  candidate: number;
  good: Configuration;
  bad: Configuration;
}

/** The candidates of a search, and the configurations in which they can be run. */
export interface SearchSpace<Configuration> {
  /** With no candidate applied, and with all. */
  readonly ends: readonly [Configuration, Configuration];
  readonly culprits: readonly Culprit[];
  /** The prior probability of each culprit, given that there is one. A sum under 1 says that there may be none. */
  priors(): ArrayLike<number>;
  isBad(culprit: Culprit, configuration: Configuration): boolean;
  /** A configuration whose chance of being bad is near `target`, counting only the culprits' `chances`. */
  split(chances: Float64Array, target: number, random: Random): Configuration;
  /** One for each of the culprit's candidates. */
  contrasts(culprit: Culprit): Contrast<Configuration>[];
  key(configuration: Configuration): string;
}

/** One attempt to run. */
export interface Probe<Configuration> {
  configuration: Configuration;
  /** The index of the case. */
  case: number;
  /** From 1, for this case in this configuration. */
  repeat: number;
}

/** Fresh attempts in pairs, each pair on one case, which ran after the hypothesis was chosen. */
export interface PairedEvidence {
  good: Tally;
  bad: Tally;
  cases: { case: number; good: Tally; bad: Tally }[];
}

export interface Evidence<Configuration> extends PairedEvidence {
  contrast: Contrast<Configuration>;
  /** An e-value: were both configurations alike, it would ever reach x with a chance of at most 1/x. */
  eValue: number;
}

/**
 * `cut-short`: the search would go on. `unscored`: too many attempts ended in errors. `no-culprit`: no candidate is the
 * cause, and the baseline is too small to tell whether the cases got worse at all.
 */
export type UndecidedReason = "cut-short" | "attempt-limit" | "unscored" | "no-culprit";

export type SearchFinding<Configuration> = { attempts: number } & (
  | { verdict: "found"; culprit: Culprit; evidence: Evidence<Configuration>[] }
  /** In the evidence, `good` has no candidate applied and `bad` has all. */
  | { verdict: "always-bad" | "never-bad"; evidence: PairedEvidence }
  | {
      verdict: "undecided";
      why: UndecidedReason;
      /** The likeliest first, up to nine tenths of the posterior. */
      left: { hypothesis: Hypothesis; probability: number }[];
    }
);
