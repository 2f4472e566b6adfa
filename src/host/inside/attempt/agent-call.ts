import type { JsonObject } from "../../../base/json.js";
import type { AgentCall, PastTurn } from "../../../suite/agent-call.js";
import type { AttemptContext } from "./context.js";

/** `dir` and `signal` are made on first use. Getters in an object literal would cost more than a quick attempt does. */
export class HostAgentCall implements AgentCall {
  /** Own properties, so that `{ ...call }` keeps them. */
  static readonly #onUse: PropertyDescriptorMap = {
    dir: {
      enumerable: true,
      get(this: HostAgentCall) {
        return this.#attempt.dir;
      },
    },
    signal: {
      enumerable: true,
      get(this: HostAgentCall) {
        return this.#attempt.signal;
      },
    },
  };
  readonly history: PastTurn[];
  readonly context: JsonObject;
  readonly state: unknown;
  readonly threadId: string;
  readonly caseName: string;
  readonly repeat: number;
  declare readonly dir: string;
  declare readonly signal: AbortSignal;
  readonly #attempt: AttemptContext;

  constructor(attempt: AttemptContext, history: PastTurn[], context: JsonObject) {
    this.#attempt = attempt;
    this.history = history;
    this.context = context;
    this.state = attempt.state;
    this.threadId = attempt.order.id;
    this.caseName = attempt.order.case.name;
    this.repeat = attempt.order.repeat;
    Object.defineProperties(this, HostAgentCall.#onUse);
  }
}
