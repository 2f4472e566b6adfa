/** An attempt's steps as a conversation: turn by turn, with delegations nested. */
import { asText, type Json } from "../../base/json.js";
import { plural } from "../../base/text.js";
import { stepsByParent } from "../../trace/divergence.js";
import type { Step, Trace } from "../../trace/types.js";
import { type Html, Notice } from "./components.js";
import { callsIn, Said, StepLines } from "./steps.js";
import { anchorOf, type PagePosition, useView } from "./view.js";

export interface TimelineTurn {
  input?: Json;
  output?: Json;
}

/** Deeper steps are shown without further indent. */
const MAX_DEPTH = 4;

/** Of a long trace, the start and the end. */
export function shownSteps(steps: Step[], limit: number): Step[] {
  return steps.length <= limit ? steps : [...steps.slice(0, limit * 0.75), ...steps.slice(-limit * 0.25)];
}

/** With `place`, each step can be linked to. */
export function Timeline({
  turns,
  trace,
  place,
}: {
  turns: TimelineTurn[];
  trace: Trace | null;
  place?: PagePosition;
}): Html {
  const all = trace?.steps ?? [];
  const steps = shownSteps(all, useView().limits.steps);
  const children = stepsByParent({ steps });
  const positions = new Map(all.map((step, at) => [step, at]));
  const afterGap = steps.find((step, at) => step !== all[at]);
  const spanMs = all.reduce((latest, { endMs }) => Math.max(latest, endMs), 0);
  const calls = callsIn(all);

  const item = (step: Step, depth: number): Html => {
    const inside = children.get(step.id) ?? [];
    children.delete(step.id);
    const nested = inside.map((child) => item(child, depth + 1));
    return (
      <>
        {step === afterGap && <p class="divider">{plural(all.length - steps.length, "more step")} in the artifact</p>}
        <div class="step" id={place && anchorOf({ ...place, step: positions.get(step) })}>
          <StepLines step={step} spanMs={spanMs} calls={calls} />
        </div>
        {inside.length > 0 && depth < MAX_DEPTH ? (
          <details class="nested" open>
            <summary>{plural(inside.length, "step")} inside</summary>
            {nested}
          </details>
        ) : (
          nested
        )}
      </>
    );
  };

  const own = children.get(null) ?? [];
  return (
    <div class="talk">
      {trace?.gaps?.map(({ reason }) => (
        <Notice text={`This trace is partial: ${reason}`} />
      ))}
      {turns.map(({ input, output }, at) => {
        const isOfTurn = ({ turn }: Step): boolean => Math.min(turn, turns.length) === at + 1;
        const replies = steps.filter(isOfTurn).filter((step) => step.kind === "model");
        const wasSaid = replies.some(({ messages }) =>
          messages.some(({ role, text }) => role === "user" && text === input),
        );
        const wasAnswered = replies.at(-1)?.text.trim() === asText(output).trim() && asText(output).trim() !== "";
        return (
          <>
            {turns.length > 1 && <p class="divider">Turn {at + 1}</p>}
            {input !== undefined && !wasSaid && <Said who="Input" kind="user" value={input} />}
            {own.filter(isOfTurn).map((step) => item(step, 0))}
            {output !== undefined && !wasAnswered && <Said who="Answer" kind="agent" value={output} />}
          </>
        );
      })}
    </div>
  );
}
