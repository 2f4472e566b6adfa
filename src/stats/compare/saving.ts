import type { GuardrailMeasure } from "../gate/guardrails.js";
import { studentCritical } from "../math/distributions.js";
import { mean } from "../reliability.js";
import type { Interval } from "../types.js";
import { type ArmOutcome, type ByArm, byArm } from "./types.js";

/** The mean of an attempt on each arm. `share` is what the variant saves: 0.25 is a quarter less, -1 twice as much. */
export interface Saving extends ByArm<number> {
  share: Interval;
}

/**
 * Over the scored pairs, each case weighing the same. The interval is the delta method's for the
 * logarithm of a ratio of paired means (Cochran 1977, chapter 6). `null` when a figure is unknown, the base's is zero,
 * or fewer than two cases were scored.
 */
export function savingOf(
  cases: readonly ByArm<ArmOutcome>[][],
  measure: GuardrailMeasure,
  tail: number,
): Saving | null {
  if (cases.some((pairs) => pairs.some(({ base, variant }) => base[measure] === null || variant[measure] === null)))
    return null;
  const rows = cases
    .filter((pairs) => pairs.length > 0)
    .map((pairs) => byArm((arm) => mean(pairs.map((pair) => pair[arm][measure] as number)) as number));
  const { base, variant } = byArm((arm) => mean(rows.map((row) => row[arm])) as number);
  if (rows.length < 2 || base === 0) return null;
  const influences = rows.map((row) => (variant === 0 ? 0 : row.variant / variant - row.base / base));
  const variance = (mean(influences.map((influence) => influence ** 2)) as number) / (rows.length - 1);
  const spread = Math.exp(Math.min(20, studentCritical(tail, rows.length - 1) * Math.sqrt(variance)));
  const ratio = variant / base;
  return { base, variant, share: { estimate: 1 - ratio, low: 1 - ratio * spread, high: 1 - ratio / spread } };
}
