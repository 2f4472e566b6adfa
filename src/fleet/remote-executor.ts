/** One lane of a run on the fleet. Whatever is delivered twice, each of its attempts ends once. */

import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Deferred, deferred } from "../base/deferred.js";
import { parseJsonOrThrow } from "../base/json.js";
import type { Executor } from "../engine/executor.js";
import type { FleetLane } from "../engine/fleet.js";
import type { Trouble } from "../gateway/session.js";
import { Lookout } from "../host/bypass-guard.js";
import type { AttemptOrder, Execution } from "../host/protocol.js";
import { unrun } from "../host/slot.js";
import type { Offered } from "../loader/shadow.js";
import { shadowScope } from "../loader/shadow.js";
import type { Order, Report } from "./protocol.js";
import { writtenCases } from "./version.js";

const QUICK_SECONDS = 0.005;

export interface Dispatcher {
  send(order: Order): void;
  /** Stops every lane. */
  stop(trouble: Trouble): void;
}

export class RemoteLane implements Executor, Offered {
  /** What it has charged to its journal, with estimates for calls whose usage never came. */
  spentUsd = 0;
  readonly offeredTools: Set<string> = new Set();
  readonly offeredSkills: Set<string> = new Set();
  readonly #index: number;
  readonly #run: FleetLane;
  readonly #dispatcher: Dispatcher;
  readonly #caseIndex: Map<string, number>;
  readonly #open = new Map<string, { order: Order; ending: Deferred<Execution> }>();
  /** Each worker has one too, but together they would let as many unseen attempts write. */
  readonly #lookout: Lookout | undefined;
  readonly #shadowsAll: boolean;
  readonly #ended = { attempts: 0, seconds: 0 };
  #stopped: Trouble | undefined;

  constructor(index: number, run: FleetLane, dispatcher: Dispatcher) {
    const {
      suite: { spec },
      selection,
    } = run;
    this.#index = index;
    this.#run = run;
    this.#dispatcher = dispatcher;
    this.#caseIndex = new Map(writtenCases(run.suite).map(({ name }, place) => [name, place]));
    this.#lookout = selection.allowUnobserved ? undefined : new Lookout(spec, (trouble) => this.stop(trouble));
    this.#shadowsAll = shadowScope(spec, selection) === "all";
  }

  /** Its attempts take less time than the queue needs for a message. */
  get isQuick(): boolean {
    return this.spentUsd === 0 && this.#ended.seconds < QUICK_SECONDS * this.#ended.attempts;
  }

  /** After a purge. They get new ids, since a worker that has reported one would take it for done. */
  sendAgain(): void {
    for (const [id, { order, ending }] of [...this.#open]) {
      this.#open.delete(id);
      this.#dispatch({ ...order, id: `${id}r` }, ending);
    }
  }

  execute(order: AttemptOrder): Promise<Execution> {
    const isWatched = !order.stored && (this.#shadowsAll || order.case.kept);
    return isWatched && this.#lookout ? this.#lookout.watch(() => this.#send(order)) : this.#send(order);
  }

  stop(trouble: Trouble): void {
    this.#dispatcher.stop(trouble);
  }

  endAll(trouble: Trouble): void {
    this.#stopped ??= trouble;
    for (const { ending } of this.#open.values()) ending.resolve(unrun(trouble));
    this.#open.clear();
  }

  take(report: Report): void {
    const { listener, budget, workspace, suite } = this.#run;
    switch (report.type) {
      case "charge": {
        const usd = report.charge.usd ?? report.charge.estimatedUsd ?? 0;
        this.spentUsd += usd;
        budget.spentUsd += usd;
        budget.largestReservationUsd = Math.max(budget.largestReservationUsd, report.reservationUsd ?? 0);
        listener.onCharge(report.charge);
        break;
      }
      case "unpriced":
        budget.noteUnpriced(report.model, report.extras);
        break;
      case "rate-limit":
        listener.onRateLimit(report.waitMs);
        break;
      case "warning":
        listener.onWarning(report.text);
        break;
      case "print":
        workspace.print(suite.masker.text(report.text));
        break;
      case "offered":
        for (const tool of report.tools) this.offeredTools.add(tool);
        for (const skill of report.skills) this.offeredSkills.add(skill);
        break;
      case "ended":
        this.#end(report);
    }
  }

  async #send({ id, repeat, alone, variant, stored, case: { name } }: AttemptOrder): Promise<Execution> {
    if (this.#stopped) return unrun(this.#stopped);
    const order = { id, repeat, alone, variant, stored, lane: this.#index, case: this.#caseIndex.get(name) as number };
    const ending = deferred<Execution>();
    this.#dispatch(order, ending);
    return ending.promise;
  }

  #dispatch(order: Order, ending: Deferred<Execution>): void {
    this.#open.set(order.id, { order, ending });
    this.#dispatcher.send(order);
  }

  #end({ id, execution: json, cassettes = {} }: Extract<Report, { type: "ended" }>): void {
    const { ending } = this.#open.get(id) ?? {};
    if (!ending) return;
    this.#open.delete(id);
    const { derived } = this.#run;
    try {
      if (derived && "cassettes" in derived) {
        mkdirSync(derived.cassettes, { recursive: true });
        for (const [name, text] of Object.entries(cassettes))
          writeFileSync(join(derived.cassettes, basename(name)), text);
      }
      const execution: Execution = parseJsonOrThrow(json);
      const { halt, seconds } = execution;
      this.#ended.attempts++;
      this.#ended.seconds += seconds ?? 0;
      if (halt?.code === "shadow.unobserved") this.stop({ status: "error", reason: halt.message, halt });
      ending.resolve(execution);
    } catch (thrown) {
      ending.reject(thrown);
    }
  }
}
