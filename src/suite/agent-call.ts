import type { Json } from "../base/json.js";

export interface PastTurn<Input = Json, Output = Json> {
  input: Input;
  output: Output;
}

/** The second argument of a function agent. */
export interface AgentCall<Input = Untyped, Output = Untyped, State = Untyped> {
  /** The case's `history`, then the turns already run in this attempt. */
  history: PastTurn<Input, Output>[];
  context: Record<string, Untyped>;
  state: State;
  /** This attempt's own folder: a copy of `workdir.from`, or else empty. */
  readonly dir: string;
  /** Aborted when the attempt runs out of time. */
  readonly signal: AbortSignal;
  /** The same for every turn of one attempt, and new for every attempt. */
  threadId: string;
  caseName: string;
  /** Which attempt of the case this is, from 1. */
  repeat: number;
}

// biome-ignore lint/suspicious/noExplicitAny: a value that the user's own types do not describe stays open to their code
export type Untyped = any;
