import type { Json } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import { formatDuration } from "../base/text.js";
import { withKeptSteps } from "../gateway/cassette/kept-steps.js";
import { EarlierTurns } from "../gateway/earlier-turns.js";
import type { Gateway } from "../gateway/gateway.js";
import { type Observation, Session, type Trouble } from "../gateway/session.js";
import type { SuiteSpec } from "../suite/manifest.js";
import type { CodeOutcome } from "../trace/recorder.js";
import type { ModelRequest } from "../wire/types.js";
import type { Pace } from "./batching.js";
import { MISPLACED, type Occupancy } from "./call-router.js";
import type { AttemptMessage, Host } from "./host.js";
import { type AttemptOrder, type AttemptReport, type Execution, type Phase, USER_HELPER } from "./protocol.js";
import type { TracedSetting } from "./traced/call.js";

/** An attempt that waits for a host, or runs on one. */
export interface Ticket {
  order: AttemptOrder;
  finish(execution: Execution): void;
  /** Only its teardown is left to run. */
  cleanUp?: { state: Json | undefined };
}

interface Sitting {
  ticket: Ticket;
  session: Session;
  traced: TracedSetting;
  /** Why its result does not count, whatever the host reports, and it runs again in a host of its own. */
  disturbed?: Trouble;
  phase: Phase;
  brisk: boolean;
  /** `Infinity` while it waits behind another. */
  startedAt: number;
  deadline: number;
  state?: Json;
  decided?: AttemptReport;
  observation?: Observation;
  /** Those who wait for a stub's answer, by the number of their question. */
  stubWaiters?: ((outcome: CodeOutcome) => void)[];
}

export interface SeatListener {
  readonly gateway: Gateway;
  readonly pace: Pace;
  readonly masker: Masker;
  readonly shadowAll: boolean;
  /** Set once the agent was seen to keep its chat history from one attempt to the next. */
  keepsHistory: boolean;
  requeue(tickets: Ticket[]): void;
  /** An attempt has left the seat. `spoilt`: the host must not be used again. */
  onVacancy(seat: Seat, spoilt: boolean): void;
  onRateLimit(retryAfterMs: number | undefined): void;
  onMisplaced(): void;
  onWarning(message: string): void;
}

/** A timer that an earlier attempt left looks just like a queue that it started, which now works for this attempt. */
const DISTURBED = {
  status: "error",
  reason: "code that an earlier attempt started made a call during this one, so it runs again in a host of its own",
} as const satisfies Trouble;

const KEPT_HISTORY: Trouble = {
  status: "error",
  reason: "the agent sent an earlier attempt's turns to its model, so this one runs again in a host of its own",
};

/** How long after a timeout a host may stay silent before it counts as blocked. */
const GRACE_MS = 1000;

/** A host at work: the attempts that it was given, and their side of the gateway. */
export class Seat implements Occupancy {
  readonly host: Host;
  readonly sittings = new Map<string, Sitting>();
  /** It has handed back its line, and is held up by a slow attempt. */
  held = false;
  /** Of the last attempt that it was given. */
  #lastSetting: TracedSetting | undefined;
  /** By attempt, for naming one that has ended. */
  readonly #caseNames = new Map<string | undefined, string>();
  readonly #earlierTurns = new EarlierTurns();
  readonly #suite: SuiteSpec;
  readonly #listener: SeatListener;

  constructor(start: (occupancy: Occupancy) => Host, suite: SuiteSpec, listener: SeatListener) {
    this.#suite = suite;
    this.#listener = listener;
    this.host = start(this);
    this.host.traffic.occupancy = this;
    this.host.onMessage = (message) => this.#receive(message);
    this.host.onEnd = (reason, others) => this.#lose(`crashed its host: ${reason}`, others);
  }

  get gateway(): Gateway {
    return this.#listener.gateway;
  }

  get #shared(): boolean {
    return this.#suite.settings.isolation === "shared";
  }

  /**
   * What a shadowed attempt left running would go on in an unshadowed one's name, and really write.
   * And a program that an unshadowed attempt started, such as a persistent agent, may still be at work for it.
   */
  fits({ order }: Ticket): boolean {
    if (this.#shared || !this.#lastSetting) return true;
    const shadowed = this.#lastSetting.shadow !== undefined;
    const mayHavePrograms = this.#suite.agent.kind === "command" || this.host.startedProcesses;
    return order.shadow ? shadowed || !mayHavePrograms : !shadowed;
  }

  take(ticket: Ticket): void {
    const { order, cleanUp } = ticket;
    const phase = cleanUp
      ? "teardown"
      : order.stored
        ? "checks"
        : this.#suite.setup || order.case.workdir
          ? "setup"
          : "agent";
    const session = this.gateway.openSession(
      { case: order.case.name, repeat: order.repeat, variant: order.variant },
      order.id,
      order.shadow && { callStub: (tool, args) => this.#callStub(sitting, tool, args) },
    );
    if (session.trouble && !cleanUp) {
      ticket.finish(unrun(session.trouble));
      return;
    }
    const brisk = this.#listener.pace.brisk && phase === "agent" && !this.#suite.teardown && !order.alone;
    const cassetteOrder = withKeptSteps(order.case.kept, session.cassetteOrder);
    const traced: TracedSetting = {
      shadow: order.shadow && { access: this.#suite.agent.access },
      recording: cassetteOrder?.recording,
      // Programs use up the steps of a list of their own.
      recorded: cassetteOrder?.recorded && { ...cassetteOrder.recorded, steps: [...cassetteOrder.recorded.steps] },
      masker: this.#listener.masker,
    };
    const sitting: Sitting = { ticket, session, traced, phase, brisk, startedAt: Infinity, deadline: Infinity };
    session.tracedTools = this.host.traffic.tracedTools;
    session.checkHistory = (request) => this.#checkHistory(sitting, request);
    this.sittings.set(order.id, sitting);
    this.#lastSetting = traced;
    this.#caseNames.set(order.id, order.case.name);
    if (this.#shared || this.sittings.size === 1) this.#enter(sitting, phase, 1, this.#suite.settings.timeoutMs);
    this.host.queue(
      cleanUp
        ? { type: "clean-up", order, state: cleanUp.state }
        : { type: "attempt", order: cassetteOrder ? { ...order, ...cassetteOrder } : order, brisk },
    );
  }

  stopAll(trouble: Trouble): void {
    for (const attempt of this.sittings.keys()) this.host.send({ type: "stop", attempt, trouble });
  }

  /** A host that lets a deadline pass in silence is in a loop that never yields. */
  checkDeadlines(now: number): void {
    if (![...this.sittings.values()].some(({ deadline }) => now > deadline + GRACE_MS)) return;
    this.#lose(`timed out after ${formatDuration(this.#suite.settings.timeoutMs)}, and blocked its thread`, 0);
  }

  sessionOf(attempt: string | undefined): Session {
    return this.sittings.get(attempt ?? "")?.session ?? Session.outside(attempt === undefined ? "aside" : "closed");
  }

  sessionAtDoor(named: string | undefined): Session {
    if (named === undefined && this.#shared && this.sittings.size > 1) {
      this.#listener.onMisplaced();
      return Session.outside("closed");
    }
    const attempt = named ?? this.sittings.keys().next().value;
    if (attempt !== undefined) this.host.send({ type: "called", attempt });
    return this.sessionOf(attempt);
  }

  tracedSetting(session?: Session): ReturnType<Occupancy["tracedSetting"]> {
    const { masker, shadowAll } = this.#listener;
    const own = [...this.sittings.values()].find((sitting) => sitting.session === session);
    const shadow = shadowAll ? { access: this.#suite.agent.access } : undefined;
    return own?.traced ?? this.#lastSetting ?? { importing: true, shadow, masker };
  }

  onLateCall(attempt: string | undefined, callee: string): void {
    const name = this.#caseNames.get(attempt);
    this.#listener.onWarning(
      `Code that ${name === undefined ? "an attempt" : `"${name}"`} started called ${callee} after its answer, so no check saw that call. Await the work before answering.`,
    );
    const [running] = this.sittings.values();
    if (this.#shared || !running || attempt === undefined || this.sittings.has(attempt)) return;
    // Its result is decided, and a teardown is left to finish.
    if (running.phase === "teardown") return;
    running.disturbed = DISTURBED;
    running.session.trouble ??= DISTURBED;
    this.host.send({ type: "stop", attempt: running.ticket.order.id, trouble: DISTURBED });
  }

  onTrouble({ trouble }: Session): void {
    if (trouble === MISPLACED) this.#listener.onMisplaced();
    for (const [attempt, { session }] of this.sittings) {
      if (trouble && session.trouble === trouble) this.host.send({ type: "stop", attempt, trouble });
    }
  }

  /** In a later turn, a repeat of a case sends the same turns as its earlier attempt did. */
  #checkHistory(sitting: Sitting, request: ModelRequest): Trouble | undefined {
    const { turn, exchanges } = sitting.session.recorder;
    if (turn > 1 || !this.#earlierTurns.areIn(request, sitting.ticket.order.case.history ?? [], exchanges))
      return undefined;
    this.#listener.keepsHistory = true;
    this.#listener.onWarning(
      "The agent sent an earlier attempt's turns to its model, as when it keeps its chat history in a module's variable. So each attempt gets a fresh host, which is slower. Build the messages from `history`, or keep them by `threadId`.",
    );
    sitting.disturbed = KEPT_HISTORY;
    return KEPT_HISTORY;
  }

  #enter(sitting: Sitting, phase: Phase, turn: number, limitMs: number | undefined, helper?: string): void {
    sitting.phase = phase;
    sitting.session.helper = helper;
    if (phase === "agent") sitting.session.beginTurn(turn);
    else sitting.session.phase = "aside";
    if (limitMs === undefined) return;
    sitting.startedAt = performance.now();
    sitting.deadline = sitting.startedAt + limitMs;
  }

  #receive(message: AttemptMessage): void {
    if (message.type === "rate-limit") {
      this.#listener.onRateLimit(message.retryAfterMs);
    } else if (message.type === "returned") {
      const tickets = message.attempts.flatMap((attempt) => this.sittings.get(attempt)?.ticket ?? []);
      for (const { order } of tickets) this.sittings.delete(order.id);
      this.held = this.sittings.size > 0;
      this.#listener.requeue(tickets);
    } else {
      const sitting = this.sittings.get(message.attempt);
      if (!sitting) return;
      if (message.type === "phase") this.#enter(sitting, message.phase, message.turn, message.limitMs, message.helper);
      else if (message.type === "ask") this.#ask(sitting, message);
      else if (message.type === "stubbed") sitting.stubWaiters?.[message.ask]?.(message.outcome);
      else if (message.type === "state") sitting.state = message.state;
      else if (message.type === "decided") sitting.decided = message.report;
      else if (message.type === "observe") this.#observe(sitting, message.agentThrew, message.agentEnded);
      else this.#report(sitting, message);
    }
  }

  async #ask(
    { session }: Sitting,
    { attempt, model, prompt }: Extract<AttemptMessage, { type: "ask" }>,
  ): Promise<void> {
    this.host.queue({ type: "said", attempt, said: await this.gateway.ask(session, model, prompt) });
  }

  #callStub(sitting: Sitting, tool: string, args: Json): Promise<CodeOutcome> {
    return new Promise((resolve) => {
      sitting.stubWaiters ??= [];
      const ask = sitting.stubWaiters.push(resolve) - 1;
      this.host.send({ type: "stub", attempt: sitting.ticket.order.id, ask, tool, args });
    });
  }

  /** The host watches its own thread, so code there that reported a step or threw has made no call. Of a process it knows nothing. */
  #unseen({ session, observation }: Sitting, { threw, status }: AttemptReport): Execution["unseen"] {
    if (!session.shadow || !session.begun || session.trouble) return undefined;
    const accountedFor = observation?.trace || (threw && status === "failed");
    return session.modelCalls > 0 || (accountedFor && !this.host.startedProcesses) ? undefined : true;
  }

  async #observe(sitting: Sitting, agentThrew: boolean, agentEnded: boolean): Promise<void> {
    sitting.deadline = Infinity;
    sitting.observation = await sitting.session.observe(agentThrew, agentEnded, this.#suite.settings.timeoutMs);
    sitting.deadline = performance.now() + this.#suite.settings.timeoutMs;
    sitting.phase = agentEnded && !agentThrew ? "checks" : sitting.phase;
    this.host.queue({ type: "observation", attempt: sitting.ticket.order.id, observation: sitting.observation });
  }

  #report(sitting: Sitting, { report, tookMs, spoilt }: Extract<AttemptMessage, { type: "report" }>): void {
    const { ticket, session, observation } = sitting;
    this.sittings.delete(ticket.order.id);
    const next = this.#shared ? undefined : this.sittings.values().next().value;
    if (next) this.#enter(next, next.phase, 1, this.#suite.settings.timeoutMs);

    finish(sitting, report, this.gateway, this.#unseen(sitting, report));
    if (session.modelCalls > 0) this.#earlierTurns.add(report.turns, session.recorder.exchanges);
    // Code that outlives its attempt would make calls in the next one's name. In a shared host it names its own.
    const unfit = !this.#shared && (spoilt || session.lingered || this.#listener.keepsHistory);
    this.held = false;
    this.#listener.pace.noteEnd(tookMs, !observation && !spoilt, performance.now());
    this.#listener.onVacancy(this, unfit);
  }

  /** The host is gone or must go. `what` says what the attempt did, if it alone can be to blame. */
  #lose(what: string, otherHosts: number): void {
    const sittings = [...this.sittings.values()];
    // Reports that were waiting for their batch are lost too, so any attempt of a brisk line may be the one.
    const unsure = sittings.some(({ brisk }) => brisk);
    const running = sittings.filter(({ startedAt }) => unsure || startedAt < Infinity);
    this.sittings.clear();
    this.#listener.pace.noteEnd(0, false, performance.now());
    this.#listener.onVacancy(this, true);
    this.#listener.requeue(sittings.filter((sitting) => !running.includes(sitting)).map(({ ticket }) => ticket));
    for (const sitting of running) this.#settleLost(sitting, what, !unsure && running.length + otherHosts === 1);
  }

  async #settleLost(sitting: Sitting, what: string, toBlame: boolean): Promise<void> {
    const { ticket, session, phase, state, decided } = sitting;
    if (decided)
      return finish(
        sitting,
        { ...decided, warning: `teardown ${toBlame ? what : "was cut off with its host"}` },
        this.gateway,
        this.#unseen(sitting, decided),
      );
    const seconds = phase === "agent" && toBlame ? Math.round(performance.now() - sitting.startedAt) / 1000 : 0;
    const { trace, usd, trouble } = sitting.observation ?? (await session.observe(true, false));
    session.close();
    const report: AttemptReport = {
      status: phase === "agent" ? "failed" : "error",
      reason: `${phase === "agent" ? "the agent" : phase} ${what}`,
      turns: [],
      checks: [],
      seconds,
      // Checks that block would do so again, each time for the whole timeout.
      retry: phase === "checks" ? "never" : undefined,
    };
    const suspect = { status: "error", reason: `it, or an attempt beside it, ${what}`, retry: "alone" } as const;
    const verdict = { ...report, ...(toBlame ? trouble : suspect) };
    const overruled = this.gateway.endCassette(session, verdict);
    const unseen = toBlame ? this.#unseen(sitting, report) : undefined;
    const conclude = (warning?: string): void =>
      ticket.finish({ ...verdict, ...overruled, warning, trace, usd, unseen, spentUsd: session.spentUsd });
    if (!this.#suite.teardown || phase === "setup" || phase === "teardown" || ticket.order.stored) return conclude();
    this.#listener.requeue([
      {
        order: { ...ticket.order, alone: false },
        cleanUp: { state },
        finish: ({ warning, reason }) => conclude(warning ?? reason),
      },
    ]);
  }
}

function finish(
  { ticket, session, observation, disturbed }: Sitting,
  report: AttemptReport,
  gateway: Gateway,
  unseen: Execution["unseen"],
): void {
  session.close();
  if (disturbed) Object.assign(report, disturbed, { retry: "alone" });
  // A check that failed because its own model call did has not judged the agent.
  const aside = report.status === "passed" ? undefined : (session.trouble ?? session.asideTrouble);
  let overruled = aside?.status === "error" && !observation?.trouble ? aside : undefined;
  if (report.status === "failed" && !session.trouble) overruled ??= session.ifFailed;
  if (!ticket.cleanUp) overruled ??= gateway.endCassette(session, report);
  for (const { name, judge, kept } of report.checks) if (judge && !kept) judge.usd = session.helperUsd(name);
  const userUsd = ticket.order.case.user && session.helperUsd(USER_HELPER);
  const { trace = null, usd = null } = observation ?? {};
  ticket.finish(Object.assign(report, overruled, { userUsd, trace, usd, unseen, spentUsd: session.spentUsd }));
}

export function unrun(trouble: Trouble): Execution {
  return { ...trouble, turns: [], checks: [], seconds: 0, trace: null, usd: null, spentUsd: 0 };
}
