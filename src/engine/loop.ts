/** The one loop: a rule asks for attempts, an executor runs them, the journal keeps them, and the rule looks again. */

import type { Attempt } from "../artifact/format.js";
import type { Results } from "../artifact/results.js";
import { type Deferred, deferred } from "../base/deferred.js";
import type { Fault } from "../base/errors.js";
import { clip } from "../base/text.js";
import type { Budget } from "../gateway/budget.js";
import { retryDelayMs } from "../gateway/retry.js";
import type { Trouble } from "../gateway/session.js";
import type { AttemptOrder, Execution } from "../host/protocol.js";
import type { AttemptRequest } from "../stats/types.js";
import type { CaseSpec } from "../suite/manifest.js";
import { Throttle } from "./throttle.js";

export interface Executed extends Execution, Pick<Attempt, "variants"> {
  /** Laid over the attempt, by an executor that works from a stored one. */
  attempt?: Partial<Attempt>;
}

export interface Executor {
  execute(order: AttemptOrder): Promise<Executed>;
  /** Ends all attempts with this trouble. */
  stop(trouble: Trouble): void;
}

/** One run's part in the loop. A comparison has a lane for each arm. */
export interface Lane {
  results: Results;
  executor: Executor;
  mask(text: string): string;
  onAttempt(execution: Execution): void;
}

export interface LaneRequest extends AttemptRequest {
  /** Default: the first. */
  lane?: number;
}

export interface LoopOptions {
  lanes: Lane[];
  budget: Budget;
  concurrency: number;
  newId(): string;
  onPlanned(attempts: number): void;
}

interface Try extends LaneRequest {
  retried?: string[];
  alone?: boolean;
}

export const INTERRUPTED: Fault = { code: "run.interrupted", message: "The run was interrupted." };

export const INTERRUPTION: Trouble = { status: "error", reason: INTERRUPTED.message, halt: INTERRUPTED };

/** After so many attempts in a row that retries could not save, the cause is not going away. */
const MOST_ERRORS_IN_A_ROW = 20;
/** Fewer will do while no model has ever answered. */
const MOST_ERRORS_WITH_NO_ANSWER = 8;
const LONGEST_REASON = 4000;

export class Loop {
  readonly throttle: Throttle;
  readonly #options: LoopOptions;
  readonly #retries: Try[] = [];
  readonly #timers = new Set<NodeJS.Timeout>();
  #requests: LaneRequest[] = [];
  #nextRequest = 0;
  #running = 0;
  #round: Deferred<void> | undefined;
  #halt: Fault | undefined;
  readonly #errorsInARow = new Map<Lane, number>();
  readonly #costs = { ended: 0, paid: 0, usd: 0 };

  constructor(options: LoopOptions) {
    this.#options = options;
    this.throttle = new Throttle(options.concurrency, () => performance.now());
    for (const { results } of options.lanes)
      for (const { usd } of results.attempts.flat()) if (usd) this.#noteCost(usd);
  }

  /** Returns why it stopped early, if it did. */
  async run(rule: () => LaneRequest[]): Promise<Fault | undefined> {
    while (!this.#halt) {
      this.#requests = rule();
      if (this.#requests.length === 0) break;
      this.#nextRequest = 0;
      this.#round = deferred();
      this.#options.onPlanned(this.#requests.length);
      this.#pump();
      await this.#round.promise;
    }
    return this.#halt;
  }

  onRateLimit(waitMs: number | undefined): void {
    this.throttle.onRateLimit(this.#running, waitMs);
  }

  interrupt(): void {
    this.#halt = INTERRUPTED;
    for (const { executor } of this.#options.lanes) executor.stop(INTERRUPTION);
    this.#pump();
  }

  /** Makes `run` throw, and spends no more. */
  fail(thrown: unknown): void {
    this.#round?.reject(thrown);
    this.interrupt();
  }

  #pump(): void {
    while (!this.#halt && this.#running < this.throttle.limit) {
      const next = this.#retries[0] ?? this.#requests[this.#nextRequest];
      if (!next || !this.#affordable()) break;
      const pauseMs = this.throttle.pausedUntil && this.throttle.pausedUntil - performance.now();
      if (pauseMs > 0) {
        this.#after(pauseMs, () => {});
        break;
      }
      if (!this.#retries.shift()) this.#nextRequest++;
      this.#start(next).catch((thrown) => this.fail(thrown));
    }
    if (this.#running > 0 || (this.#timers.size > 0 && !this.#halt)) return;
    for (const timer of this.#timers) clearTimeout(timer);
    this.#round?.resolve();
  }

  /** Until one attempt has shown what they cost, they run one at a time. */
  #affordable(): boolean {
    const { budget } = this.#options;
    if (budget.limitUsd === undefined) return true;
    this.#halt = budget.closed;
    if (this.#halt) return false;
    const { ended, paid, usd } = this.#costs;
    if (ended === 0) return this.#running === 0;
    // The gateway would hold back a further attempt's calls, while its timeout runs.
    if (budget.spentUsd + this.#running * budget.largestReservationUsd >= budget.limitUsd) return false;
    const expectedUsd = paid === 0 ? 0 : usd / paid;
    if (budget.spentUsd + (this.#running + 1) * expectedUsd <= budget.limitUsd * (1 + 1e-9)) return true;
    if (this.#running === 0) this.#halt = budget.exhausted();
    return false;
  }

  async #start(request: Try): Promise<void> {
    const lane = this.#options.lanes[request.lane ?? 0] as Lane;
    const { results, executor, mask, onAttempt } = lane;
    const id = this.#options.newId();
    this.#running++;
    const execution = await executor.execute({
      id,
      repeat: request.repeat,
      case: results.cases[request.case] as CaseSpec,
      alone: request.alone,
    });
    this.#running--;
    const { status, retry, halt } = execution;
    const reason = execution.reason && clip(mask(execution.reason), LONGEST_REASON);
    const retried = request.retried ?? [];
    this.#halt ??= halt && { ...halt, message: mask(halt.message) };

    const mayRetry = status === "error" && retry !== "never" && !this.#halt;
    const again = (alone = request.alone): unknown =>
      this.#retries.push({ ...request, alone, retried: [...retried, reason ?? ""] });
    const delayMs = mayRetry ? retryDelayMs(retried.length, retry === "patiently") : undefined;
    if (mayRetry && retry === "alone") {
      again(true);
    } else if (delayMs !== undefined) {
      this.#after(delayMs, again);
    } else if (halt?.code !== INTERRUPTED.code) {
      results.add(
        request.case,
        toAttempt(id, request, Object.assign(execution, { reason }), results.cases[request.case] as CaseSpec),
      );
      // Nor is it worth paying on when nothing at all can be scored, as with a judge that never gives a verdict.
      const inVain = execution.spentUsd > 0 && results.counts.passed + results.counts.failed === 0;
      const errorsInARow = mayRetry || inVain ? (this.#errorsInARow.get(lane) ?? 0) + 1 : 0;
      this.#errorsInARow.set(lane, errorsInARow);
      const unanswered = execution.trace !== null && results.models.size === 0 && retry !== "patiently";
      if (errorsInARow >= (unanswered ? MOST_ERRORS_WITH_NO_ANSWER : MOST_ERRORS_IN_A_ROW)) {
        this.#halt ??= {
          code: "run.too-many-errors",
          message: `${errorsInARow} attempts in a row ended in an error, the last with: ${reason}`,
        };
      }
      if (status !== "error") this.throttle.onScored();
      onAttempt(execution);
    }
    if (status !== "error" || !mayRetry) this.#noteCost(execution.spentUsd);
    this.#pump();
  }

  /** Attempts that spent nothing, such as one that threw at once, say nothing of what the others cost. */
  #noteCost(usd: number): void {
    this.#costs.ended++;
    this.#costs.usd += usd;
    if (usd > 0) this.#costs.paid++;
  }

  #after(ms: number, action: () => void): void {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      action();
      this.#pump();
    }, ms);
    this.#timers.add(timer);
  }
}

function toAttempt(id: string, request: Try, execution: Executed, testCase: CaseSpec): Attempt {
  const { status, reason, stack, turns, graded, usd, userUsd, seconds, checks, trace, variants, hadWorld } = execution;
  const several = testCase.turns.length !== 1 || testCase.user !== undefined;
  return {
    id,
    repeat: request.repeat,
    status,
    reason,
    stack,
    output: graded || turns.length >= testCase.turns.length ? turns.at(-1)?.output : undefined,
    turns: several ? turns : undefined,
    usd,
    seconds,
    userUsd,
    checks,
    trace,
    variants,
    hadWorld,
    retried: request.retried,
    followUp: request.followUp || undefined,
    ...execution.attempt,
  };
}
