/** A flow's trace as the steps that `traced()` answers from. */
import { groupBy } from "../../base/group-by.js";
import type { RecordedStep } from "../../gateway/index.js";
import type { CodeStep, Step, ToolStep } from "../../trace/types.js";
import type { Job } from "../job.js";
import type { StepManner } from "../record-format.js";

type Traced = (CodeStep | ToolStep) & StepManner;

const isTraced = (step: Step): step is Traced => step.kind !== "model" && step.kind !== "request";

export function flowSteps({ trace }: Job, redact: <T>(value: T) => T): RecordedStep[] {
  const steps = trace?.steps ?? [];
  const byId = new Map(steps.map((step) => [step.id, step]));
  const holderOf = ({ parent }: Step): Step | undefined => {
    const around = byId.get(parent ?? "");
    return around && !isTraced(around) ? holderOf(around) : around;
  };
  const inside = groupBy(steps.filter(isTraced), holderOf);

  const recorded = (step: Traced): RecordedStep => {
    const { kind, name, args, status, result, error, thrown } = step;
    const failure = status === "failed" ? { ...thrown, message: error ?? "" } : undefined;
    return {
      kind,
      name: redact(name),
      args: redact(args),
      async: step.async,
      pending: status === "requested" || undefined,
      result: redact(result),
      error: redact(failure),
      steps: inside.get(step)?.map(recorded),
    };
  };
  return inside.get(undefined)?.map(recorded) ?? [];
}
