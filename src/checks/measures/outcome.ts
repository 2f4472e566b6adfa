import type { CheckOutcome } from "../../suite/types.js";
import { CheckUndecided } from "../undecided.js";

/** Two thirds must reach a mark that is written as 0.67, as on a judge's scale. */
const ROUNDING = 0.005;

export function scored(score: number, reason: string, passAt: number | undefined): CheckOutcome {
  return { score, reason, ...(passAt !== undefined && { passed: score >= passAt - ROUNDING }) };
}

/** An unknown score is left out of the mean. It can meet no pass mark, and so leaves such a check undecided. */
export function unknownScore(reason: string, passAt: number | undefined): CheckOutcome {
  if (passAt !== undefined) throw new CheckUndecided(reason);
  return { score: null, reason };
}
