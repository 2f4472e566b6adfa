import type { SpanStart } from "./recorder.js";

/** A host puts its tracer here, where any copy of this library finds it. */
export const TRACER = Symbol.for("stillpass.tracer");
export type Tracer = <Result>(
  step: Required<TracedOptions> & { name: string },
  args: unknown[],
  run: () => Result,
) => Result;

export interface TracedOptions {
  /** Default: `tool`. */
  kind?: SpanStart["kind"];
  /** `false` runs it in a replay too, as a tool must that writes to the attempt's own `state`. Default: `true`. */
  replay?: boolean;
}

/** Wraps a function so that an attempt's trace holds its arguments and its exact result. Elsewhere it only calls it. */
export function traced<Args extends unknown[], Result>(
  name: string,
  fn: (...args: Args) => Result,
  { kind = "tool", replay = true }: TracedOptions = {},
): (...args: Args) => Result {
  return function (this: unknown, ...args: Args): Result {
    const tracer = (globalThis as { [TRACER]?: Tracer })[TRACER];
    return tracer ? tracer({ name, kind, replay }, args, () => fn.apply(this, args)) : fn.apply(this, args);
  };
}
