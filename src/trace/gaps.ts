/** Whether a trace is whole. Whatever counts steps, or relies on a step being absent, asks here first. */
import type { Trace, TraceGap } from "./types.js";

/**
 * The gap that may hide a step of this kind, or `undefined` when the trace holds all of them.
 * A model call that was not read may have asked for tools, so every gap may hide tool calls.
 */
export function gapIn(trace: Pick<Trace, "gaps"> | null, needed: TraceGap["missing"]): TraceGap | undefined {
  return trace?.gaps?.find(({ missing }) => needed === "tool-calls" || missing === needed);
}

export function describeGap({ reason }: TraceGap): string {
  return `the trace is partial: ${reason}`;
}
