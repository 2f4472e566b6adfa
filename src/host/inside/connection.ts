/** This host's connection to the runner, and the attempts that it is running. */
import { AsyncLocalStorage } from "node:async_hooks";
import { Masker } from "../../base/mask.js";
import type { Channel } from "../channel.js";
import type { FromHost, HostStart, Sighting, ToHost } from "../protocol.js";
import type { Running } from "./attempt/context.js";

export interface Place {
  attempt: Running;
  /** The `traced()` call that the code is in. */
  span?: string;
  /** The code was started by setup, a check or teardown, not by the agent. */
  aside?: true;
}

export class Link {
  readonly start: HostStart;
  readonly channel: Channel<FromHost, ToHost>;
  readonly running = new Map<string, Running>();
  readonly context = new AsyncLocalStorage<Place>();
  shared = false;
  masker = new Masker();
  #spans = 0;

  constructor(start: HostStart, channel: Channel<FromHost, ToHost>) {
    this.start = start;
    this.channel = channel;
  }

  /** The attempt that has the host to itself. */
  get current(): Running | undefined {
    return this.shared ? undefined : this.running.values().next().value;
  }

  /** Whose code is running. That may be an attempt which has ended. Code that an import started works for the current one. */
  here(): Place | undefined {
    const attempt = this.current;
    return this.context.getStore() ?? (attempt && { attempt });
  }

  newSpanId(): string {
    return `${this.start.id}.${++this.#spans}`;
  }

  /** Tells the runner of something for the trace. */
  report(sighting: Sighting, place = this.here()): void {
    if (place) place.attempt.observed = true;
    // An agent that was given up on may run on. Its calls name no running attempt, and so are refused.
    const abandoned = ["call", "late-step"].includes(sighting.type) && place?.attempt.spoilt && !place.aside;
    this.channel.send(Object.assign(sighting, { attempt: abandoned ? "" : place?.attempt.order.id }));
  }
}
