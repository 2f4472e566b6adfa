/** This host's connection to the runner, and the attempts that it is running. */
import { AsyncLocalStorage } from "node:async_hooks";
import { Masker } from "../../base/mask.js";
import type { Channel } from "../channel.js";
import type { FromHost, HostEvent, HostStart, ToHost } from "../protocol.js";
import type { AttemptContext } from "./attempt/context.js";

export interface AsyncScope {
  attempt: AttemptContext;
  /** The `traced()` call that the code is in. */
  span?: string;
  /** The code was started by setup, a check or teardown, not by the agent. */
  isHarness?: true;
}

export class RunnerConnection {
  readonly start: HostStart;
  readonly channel: Channel<FromHost, ToHost>;
  readonly running = new Map<string, AttemptContext>();
  readonly context = new AsyncLocalStorage<AsyncScope>();
  shared = false;
  masker = new Masker();
  #spans = 0;

  constructor(start: HostStart, channel: Channel<FromHost, ToHost>) {
    this.start = start;
    this.channel = channel;
  }

  /** The attempt that has the host to itself. */
  get current(): AttemptContext | undefined {
    return this.shared ? undefined : this.running.values().next().value;
  }

  /** Whose code is running. That may be an attempt which has ended. Code that an import started works for the current one. */
  here(): AsyncScope | undefined {
    const attempt = this.current;
    return this.context.getStore() ?? (attempt && { attempt });
  }

  newSpanId(): string {
    return `${this.start.id}.${++this.#spans}`;
  }

  /** Tells the runner of something for the trace. */
  report(hostEvent: HostEvent, place = this.here()): void {
    if (place) place.attempt.observed = true;
    // An agent that was given up on may run on. Its calls name no running attempt, and so are refused.
    const abandoned = ["call", "late-step"].includes(hostEvent.type) && place?.attempt.tainted && !place.isHarness;
    this.channel.send(Object.assign(hostEvent, { attempt: abandoned ? "" : place?.attempt.order.id }));
  }
}
