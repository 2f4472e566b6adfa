import type { KeptSpec } from "../../suite/options/kept.js";
import type { RecordedStep } from "./format.js";
import type { RecordedSteps } from "./playback.js";
import { daysAround } from "./request-key.js";

type CassetteOrder = { recording?: true; recorded?: RecordedSteps } | undefined;

/** A kept flow's steps answer `traced()` in a live run too, since running them would repeat what they did. */
export function withKeptSteps(kept: KeptSpec | undefined, order: CassetteOrder): CassetteOrder {
  if (!kept?.recorded) return order;
  const { steps, days, ignore } = kept.recorded;
  const today = daysAround(Date.now());
  return {
    ...order,
    recorded: { steps: steps as unknown as RecordedStep[], days: [...days, ...today], ignore, locals: {} },
  };
}
