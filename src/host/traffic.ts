/** Takes what a host's code does, by its channel or by its door, to the gateway and into the right attempt's trace. */
import type { Sink } from "../gateway/call.js";
import type { Gateway } from "../gateway/gateway.js";
import { type Route, routeByAddress, routeTo } from "../gateway/routing.js";
import type { ClientRequest } from "../gateway/server.js";
import { cassetteMiss, type Session, type Trouble } from "../gateway/session.js";
import type { Upstream } from "../suite/providers.js";
import { recordTranscript } from "../trace/transcript.js";
import { readRequest } from "../wire/index.js";
import type { Sighting, ToHost } from "./protocol.js";

/** Whoever gives a host its work. */
export interface Occupancy {
  readonly gateway: Gateway;
  /** For code that runs outside any attempt, such as an import, `attempt` is missing. */
  sessionOf(attempt: string | undefined): Session;
  /** A call by the door may not name its attempt. */
  sessionAtDoor(attempt: string | undefined): Session;
  /** Called when a session's `trouble` is set, which ends its attempt. */
  onTrouble(session: Session): void;
}

export const MISPLACED: Trouble = {
  status: "error",
  reason: "a model call could not be placed in its attempt",
  halt: {
    code: "run.misplaced-call",
    message:
      "A model call was made outside its attempt's async context, as happens behind a shared limiter or queue. No trace of this run can be trusted.",
    hint: 'Remove isolation: "shared" and start a new run.',
  },
};

export class Traffic {
  occupancy: Occupancy;
  door = "";
  readonly #upstreams: readonly Upstream[];
  readonly #tell: (message: ToHost) => void;
  readonly #calls = new Map<number, AbortController>();

  constructor(upstreams: readonly Upstream[], occupancy: Occupancy, tell: (message: ToHost) => void) {
    this.#upstreams = upstreams;
    this.occupancy = occupancy;
    this.#tell = tell;
  }

  readonly atDoor = (request: ClientRequest, sink: Sink, control: AbortController): void => {
    const attempt = /^\/@([^/]+)/.exec(request.url.slice(this.door.length))?.[1];
    // A Python function's client that holds a provider's address puts all of that behind the door's.
    const url = /^\/(https?:\/\/.*)/.exec(request.url.slice(this.door.length))?.[1] ?? request.url;
    this.#serve({ ...request, url }, this.occupancy.sessionAtDoor(attempt), undefined, sink, control);
  };

  cancel(call: number): void {
    this.#calls.get(call)?.abort();
  }

  sight(sighting: Sighting): void {
    const session = this.occupancy.sessionOf(sighting.attempt);
    if (sighting.type === "call") this.#relay(sighting, session);
    else if (sighting.type === "misplaced") this.#trouble(session, MISPLACED);
    else if (session.phase !== "agent") return;
    else if (sighting.type === "replay-miss") this.#trouble(session, cassetteMiss(sighting.miss));
    else if (sighting.type === "span-start") session.beginSpan(sighting.span);
    else if (sighting.type === "span-end") session.endSpan(sighting.span, sighting.outcome, sighting.ending);
    else if (sighting.type === "tool-outcome")
      session.recorder.reportToolOutcome(sighting.callId, sighting.name, sighting.outcome);
    else if (sighting.type === "bypass") this.#bypass(session, sighting.address);
    else recordTranscript(session.recorder, readRequest("openai-chat", "", { messages: sighting.messages }).messages);
  }

  #relay({ call, span, url, method, headers, base64 }: Extract<Sighting, { type: "call" }>, session: Session): void {
    const control = new AbortController();
    const finish = (type: "end" | "break"): void => {
      this.#calls.delete(call);
      this.#tell({ type, call });
    };
    const sink: Sink = {
      head: (status, sent) => this.#tell({ type: "head", call, status, headers: sent }),
      data: (piece) => void this.#tell({ type: "data", call, base64: Buffer.from(piece).toString("base64") }),
      end: () => finish("end"),
      break: () => finish("break"),
    };
    this.#calls.set(call, control);
    this.#serve({ url, method, headers, body: Buffer.from(base64, "base64") }, session, span, sink, control);
  }

  async #serve(
    request: ClientRequest,
    session: Session,
    span: string | undefined,
    sink: Sink,
    control: AbortController,
  ): Promise<void> {
    const { url, method, headers, body } = request;
    const route = url.startsWith(this.door) ? this.#routeFromDoor(url) : routeByAddress(this.#upstreams, url, headers);
    if (!route) {
      sink.head(404, {});
      return sink.end();
    }
    await this.occupancy.gateway.serve(
      { upstream: route.upstream, path: route.path, session, span, method, headers, body },
      sink,
      control,
    );
    if (session.trouble) this.occupancy.onTrouble(session);
  }

  #routeFromDoor(url: string): Route | undefined {
    const [, name, path = ""] = /^(?:\/@[^/]+)?\/([^/?]+)(.*)$/.exec(url.slice(this.door.length)) ?? [];
    const upstream = this.#upstreams.find((candidate) => encodeURIComponent(candidate.name) === name);
    return upstream && routeTo(upstream, path.startsWith("/") ? path : `/${path}`);
  }

  #bypass(session: Session, address: string): void {
    session.bypassed = true;
    this.#trouble(session, bypassed(address));
  }

  #trouble(session: Session, trouble: Trouble): void {
    session.trouble ??= trouble;
    this.occupancy.onTrouble(session);
  }
}

function bypassed(address: string): Trouble {
  const way =
    "Let the client use the global fetch or its provider's base URL variable, or set gateway: false on the agent.";
  return { status: "error", reason: `a call to ${address} bypassed the gateway. ${way}`, retry: "never" };
}
