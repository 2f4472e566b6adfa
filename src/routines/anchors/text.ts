import { plural } from "../../base/text.js";
import { rate } from "../../report/text/figures.js";
import { MIN_ANCHORS } from "./evaluate.js";
import type { AnchorCheck } from "./history.js";

/** The rest of a sentence that starts with the judge's name. */
export function anchorWords({ outcome, anchors, agreement, edited, why }: AnchorCheck): string {
  const some = plural(anchors, "anchor");
  if (outcome === "too-few") return `has ${some}, and needs at least ${MIN_ANCHORS}`;
  if (!agreement) return `gave too few verdicts${why ? `: ${why}` : ""}`;
  const now = `${rate(agreement.now)} of the time with its ${some}`;
  if (outcome === "reference") return `agrees ${now}; that is its reference`;
  const state = { moved: "has moved", improved: "has improved" }[outcome as string] ?? "is unchanged";
  return `${state}${edited ? " after an edit" : ""}: it agrees ${now} (was ${rate(agreement.before)})`;
}
