import { reachesMark } from "../../suite/criteria.js";
import type { CheckOutcome } from "../../suite/types.js";
import { CheckUndecided } from "../undecided.js";

export function scored(score: number, reason: string, passAt: number | undefined, reaches = reachesMark): CheckOutcome {
  return { score, reason, ...(passAt !== undefined && { passed: reaches(score, passAt) }) };
}

/** An unknown score is left out of the mean. It can meet no pass mark, and so leaves such a check undecided. */
export function unknownScore(reason: string, passAt: number | undefined): CheckOutcome {
  if (passAt !== undefined) throw new CheckUndecided(reason);
  return { score: null, reason };
}
