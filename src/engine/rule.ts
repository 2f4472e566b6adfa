import { mustPassNow, type Results, type RunHead } from "../artifact/index.js";
import type { Fault } from "../base/errors.js";
import { requestsFor } from "../stats/cases.js";
import { mustPassRepeats } from "../stats/gate/marked.js";
import type { AttemptRequest } from "../stats/types.js";
import type { CaseSpec } from "../suite/manifest.js";
import type { Arm } from "./arm.js";

export interface ArmAttemptRequest extends AttemptRequest {
  /** The index of the arm. Default: 0. */
  arm?: number;
}

/** A running experiment, as its rule sees it. */
export interface Experiment {
  readonly arms: readonly { id: string; results: Results }[];
  /** Returns the new arm's index. */
  addArm(arm: Arm): Promise<number>;
  /** Ends an idle arm's hosts, to save memory. They start again when it has attempts. */
  releaseHosts(arm: number): void;
  /** Ends the experiment as incomplete. */
  stop(reason: Fault): void;
}

/** Decides which attempts run, and what they show. Its answers depend on the results alone, so that a run can resume. */
export interface Rule {
  /** The attempts for each case, if their number is fixed beforehand. */
  repeats?: number;
  /** Called once the journals are open, before any attempt. */
  start?(experiment: Experiment): void;
  /** Called again when the attempts that it asked for have ended, until it asks for none. */
  next(experiment: Experiment): ArmAttemptRequest[] | Promise<ArmAttemptRequest[]>;
  /** Returns the head to store for an arm, with the verdict in it. No artifact is written before all have one. */
  conclude?(head: RunHead, results: Results, arm: number): RunHead;
}

/** Runs every case of every arm equally often. */
export function fixedRepeats(repeats: number): Rule {
  return {
    repeats,
    next: ({ arms }) =>
      arms
        .flatMap(({ results }, arm) => missingAttempts(results, repeats).map((request) => ({ ...request, arm })))
        .sort((a, b) => a.repeat - b.repeat),
  };
}

/** A plain run: every case equally often, and then the must-pass cases that failed until they are decided. */
export function plainRun(repeats: number): Rule {
  const fixed = fixedRepeats(repeats);
  return {
    repeats,
    async next(experiment) {
      const missing = await fixed.next(experiment);
      if (missing.length > 0) return missing;
      const results = experiment.arms[0]?.results as Results;
      const { cases, attempts } = results;
      const repeatsOf = (index: number): number[] =>
        mustPassNow(cases[index] as CaseSpec) ? mustPassRepeats(attempts[index] ?? [], repeats) : [];
      return requestsFor([...cases.keys()], repeatsOf, () => true);
    },
  };
}

/** Lists every case once before any case twice, so that a run which stops early has covered them evenly. */
export function missingAttempts(
  results: Results,
  repeats: number,
  isWanted: (index: number) => boolean = () => true,
): AttemptRequest[] {
  const requests: AttemptRequest[] = [];
  for (let repeat = 1; repeat <= repeats; repeat++) {
    results.attempts.forEach((outcomes, index) => {
      if (outcomes.length < repeats && isWanted(index) && !results.has(index, repeat))
        requests.push({ case: index, repeat, followUp: false });
    });
  }
  return requests;
}
