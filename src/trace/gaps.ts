/** Whether a trace is whole. Whatever counts steps, or relies on a step being absent, asks here first. */
import type { Trace, TraceGap } from "./types.js";

/**
 * The gap that may hide a step of this kind, or `undefined` when the trace holds all of them.
 * A model call that was not read may have asked for tools, so every gap may hide tool calls.
 */
export function gapIn(trace: Pick<Trace, "gaps"> | null, needed: TraceGap["missing"]): TraceGap | undefined {
  return trace?.gaps?.find(({ missing }) => needed === "tool-calls" || missing === needed);
}

/** The trace as far as it concerns these tools: a gap that can hide only other tools is none. */
export function concerning(trace: Trace, tools: string[]): Trace {
  const names = tools.map((name) => name.toLowerCase());
  const gaps = trace.gaps?.filter((gap) => gap.tools?.some((tool) => names.includes(tool.toLowerCase())) ?? true);
  return { steps: trace.steps, gaps };
}

export function describeGap({ reason }: TraceGap): string {
  return `the trace is partial: ${reason}`;
}
