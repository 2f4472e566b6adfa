import type { JsonObject } from "../../base/json.js";
import type { Pattern } from "../references.js";

export const KEPT_LABELS = ["regression", "flaky", "not reproduced", "not run"] as const;
export type KeptLabel = (typeof KEPT_LABELS)[number];

/** Marks a case that was made from a production job. Such a case is always shadowed. */
export interface Kept {
  job: string;
  /** The jobs whose turns are its `history`. */
  earlier?: string[];
  label?: KeptLabel;
  /** The share of its reproductions that failed. */
  rate?: number;
  /** How the job ended. */
  status?: string;
  error?: string;
  /** The case is about a data subject, and so may stand only among a suite's private cases. */
  subject?: boolean;
  /** A flow's recorded steps: a cassette's path, from the suite's file. */
  steps?: string;
  /** This entry only takes the place of the suite's last case, which was removed. It does not run. */
  removed?: boolean;
}

export interface KeptSpec extends Kept {
  /** What `steps` holds. They answer `traced()` in every run. */
  recorded?: { steps: JsonObject[]; days: string[]; ignore: Pattern[] };
}
