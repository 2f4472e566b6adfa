import type { Step, Trace } from "../../src/trace/types.js";

function label(step: Step) {
  if (step.kind === "model") return step.error ? "model!" : "model";
  if (step.kind === "request") return step.name;
  const notes = [step.kind === "tool" ? (step.delegation ?? step.skill) : step.kind, step.status];
  return [step.name, ...notes.filter((note) => note && note !== "succeeded")].join(":");
}

/** A trace on one line, such as `model ask:agent(model refund model) model`. A call that failed is `model!`. */
export function outline(trace: Trace | null, parent: string | null = null): string {
  return (trace?.steps ?? [])
    .filter((step) => step.parent === parent)
    .map((step) => label(step) + outline(trace, step.id).replace(/.+/, "($&)"))
    .join(" ");
}

export const stepsOf = <Kind extends Step["kind"]>({ trace }: { trace: Trace | null }, kind: Kind) =>
  trace.steps.filter((step): step is Step & { kind: Kind } => step.kind === kind);
