import { availableParallelism } from "node:os";
import type { Masker } from "../base/mask.js";
import { messageOf, plural } from "../base/text.js";
import type { Gateway } from "../gateway/gateway.js";
import type { Trouble } from "../gateway/session.js";
import type { Callable, SuiteSpec } from "../suite/manifest.js";
import { Pace } from "./batching.js";
import { Lookout } from "./bypass-guard.js";
import { MISPLACED } from "./call-router.js";
import type { Host } from "./host.js";
import type { Launcher } from "./launcher.js";
import type { AttemptOrder, Execution } from "./protocol.js";
import { Seat, type SeatListener, type Ticket, unrun } from "./slot.js";

export interface PoolOptions {
  suite: SuiteSpec;
  launcher: Launcher;
  bundle: string | undefined;
  /** The host that loaded the suite, already prepared. */
  firstHost: Host | undefined;
  gateway: Gateway;
  masker: Masker;
  /** Shadows every case, and not only those kept from production. */
  shadowAll: boolean;
  allowUnobserved: boolean;
  onRateLimit(retryAfterMs: number | undefined): void;
  onWarning(message: string): void;
}

const TICK_MS = 20;
/** A start-up that takes longer is waiting on something other than the processor, so it holds back no other. */
const BUSY_START_MS = 1500;
const TEARDOWN_WAIT_MS = 5000;

export function prepare(host: Host, { cases, ...suite }: SuiteSpec, masker: Masker): Promise<unknown> {
  const runs = cases.flatMap(({ checks = [] }) => checks.map(({ run }) => run));
  const named = runs.filter((run): run is Callable => "module" in run || "pythonFunction" in run);
  const caseChecks = [...new Map(named.map((run) => [JSON.stringify(run), run])).values()];
  return host.ask({ type: "prepare", suite, caseChecks, masks: masker.rules });
}

/** Runs attempts on this machine. It starts another host only when attempts wait for one. */
export class HostPool implements SeatListener {
  readonly gateway: Gateway;
  readonly masker: Masker;
  readonly shadowAll: boolean;
  keepsHistory = false;
  readonly #options: PoolOptions;
  readonly #waiting: Ticket[] = [];
  readonly #waitingAlone: Ticket[] = [];
  readonly #seats = new Set<Seat>();
  readonly #reserved = new Set<Seat>();
  readonly #starting = new Map<Seat, number>();
  readonly #ticker = setInterval(() => setImmediate(() => this.#tick()), TICK_MS);
  readonly pace = new Pace();
  readonly #lookout: Lookout | undefined;
  #mostHosts = Infinity;
  #stopped: Trouble | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.gateway = options.gateway;
    this.masker = options.masker;
    this.shadowAll = options.shadowAll;
    const { firstHost, suite } = options;
    this.#lookout = options.allowUnobserved ? undefined : new Lookout(suite, (trouble) => this.stop(trouble));
    if (firstHost?.alive) this.#seats.add(new Seat(() => firstHost, suite, this));
  }

  execute(order: AttemptOrder): Promise<Execution> {
    if (order.stored || !(this.#options.shadowAll || order.case.kept)) return this.#enqueue(order);
    const shadowed = (): Promise<Execution> => this.#enqueue({ ...order, shadow: true });
    return this.#lookout ? this.#lookout.watch(shadowed) : shadowed();
  }

  #enqueue(order: AttemptOrder): Promise<Execution> {
    return new Promise((finish) => {
      (order.alone ? this.#waitingAlone : this.#waiting).push({ order, finish });
      this.#dispatch();
      if (this.#seats.size === 0) this.#grow();
    });
  }

  /** Ends every attempt with this trouble. Those that are running get a moment for their teardown. */
  stop(trouble: Trouble): void {
    this.#stopped ??= trouble;
    this.#dispatch();
    for (const seat of [...this.#seats, ...this.#reserved]) seat.stopAll(trouble);
    const giveUp = (): void => {
      for (const { sittings } of [...this.#seats, ...this.#reserved]) {
        for (const { ticket, session } of sittings.values()) {
          session.close();
          ticket.finish(unrun(trouble));
        }
      }
    };
    setTimeout(giveUp, this.#options.suite.teardown ? TEARDOWN_WAIT_MS : 200).unref();
  }

  close(): void {
    clearInterval(this.#ticker);
    this.#stopped ??= { status: "error", reason: "the run has ended" };
    this.#options.launcher.close();
  }

  requeue(tickets: Ticket[]): void {
    this.#waiting.push(...tickets);
    this.#dispatch();
  }

  onVacancy(seat: Seat, spoilt: boolean): void {
    if (spoilt || this.#reserved.has(seat)) {
      this.#retire(seat);
      this.#waiting.push(...[...seat.sittings.values()].map(({ ticket }) => ticket));
    }
    this.#dispatch();
  }

  onRateLimit(retryAfterMs: number | undefined): void {
    this.#options.onRateLimit(retryAfterMs);
  }

  onWarning(message: string): void {
    this.#options.onWarning(message);
  }

  onMisplaced(): void {
    this.stop(MISPLACED);
  }

  #retire(seat: Seat): void {
    this.#seats.delete(seat);
    this.#reserved.delete(seat);
    this.#options.launcher.stop(seat.host);
  }

  #dispatch(): void {
    if (this.#stopped) this.#waiting.push(...this.#waitingAlone.splice(0));
    for (let ticket = this.#waiting[0]; ticket; ticket = this.#waiting[0]) {
      const seat = this.#freeSeat(ticket);
      if (this.#stopped) ticket.finish(unrun(this.#stopped));
      else if (seat) seat.take(ticket);
      else return;
      this.#waiting.shift();
    }
  }

  #freeSeat(ticket: Ticket): Seat | undefined {
    const shared = this.#options.suite.settings.isolation === "shared";
    const linesUp = this.pace.quick && !ticket.cleanUp;
    for (const seat of this.#seats) {
      const idle = seat.sittings.size === 0;
      const unfit = !seat.fits(ticket);
      if (unfit && idle) this.#retire(seat);
      else if (!unfit && (shared || idle || (linesUp && !seat.held))) return seat;
    }
    return undefined;
  }

  #tick(): void {
    const now = performance.now();
    for (const seat of [...this.#seats, ...this.#reserved]) seat.checkDeadlines(now);
    this.pace.noteTime(now);
    this.#grow();
  }

  #grow(): void {
    const mostHosts = this.#options.suite.settings.isolation === "shared" || this.pace.quick ? 1 : this.#mostHosts;
    const busy = [...this.#starting.values()].filter((since) => performance.now() - since < BUSY_START_MS).length;
    let room = this.#stopped ? 0 : availableParallelism() + 1 - busy;
    for (; room > 0 && this.#waitingAlone.length > 0; room--) this.#startSeat(this.#waitingAlone.shift());
    const wanted = Math.min(this.#waiting.length, mostHosts - this.#seats.size) - this.#starting.size;
    for (let started = 0; started < Math.min(wanted, room); started++) this.#startSeat();
  }

  /** With a ticket, the host is a process for that attempt alone. */
  async #startSeat(reservedFor?: Ticket): Promise<void> {
    const { launcher, bundle, suite, masker } = this.#options;
    const ownProcess = reservedFor !== undefined || suite.settings.isolation === "process";
    const seat = new Seat((occupancy) => launcher.start(bundle, occupancy, ownProcess), suite, this);
    this.#starting.set(seat, performance.now());
    try {
      await prepare(seat.host, suite, masker);
      (reservedFor ? this.#reserved : this.#seats).add(seat);
      if (reservedFor && this.#stopped) this.#waiting.push(reservedFor);
      else if (reservedFor) seat.take(reservedFor);
    } catch (thrown) {
      launcher.stop(seat.host);
      if (reservedFor)
        reservedFor.finish(unrun({ status: "error", reason: `no host could be started: ${messageOf(thrown)}` }));
      else this.#failedToStart(messageOf(thrown));
    }
    this.#starting.delete(seat);
    this.#dispatch();
    this.#grow();
  }

  /** An agent that takes a port or a lock when it is imported can run in one host only. */
  #failedToStart(cause: string): void {
    if (this.#stopped) return;
    const message = `A further host could not import the suite: ${cause}`;
    if (this.#seats.size === 0 && this.#starting.size === 1 && this.#mostHosts === 1) {
      this.stop({ status: "error", reason: message, halt: { code: "suite.load-failed", message } });
      return;
    }
    if (this.#mostHosts === Infinity) {
      const hosts = plural(Math.max(1, this.#seats.size), "host");
      this.#options.onWarning(
        `${message}. The run goes on with ${hosts}; isolation: "shared" runs many attempts in one.`,
      );
    }
    this.#mostHosts = Math.max(1, this.#seats.size);
  }
}
