/** The means of a comparison's scores and metrics, over the pairs of attempts in which both arms know them. */
import { limitOf, MEASURE_KINDS, meanChange, meanInterval, named } from "../means.js";
import { type Interval, MIN_CASES } from "../types.js";
import { tailAt, verdictOf } from "./intervals.js";
import type { PairedAttempts } from "./pairing.js";
import { type ArmMeasure, type ArmOutcome, type ArmVerdict, byArm, type ComparisonDesign } from "./types.js";

/** Of each kind. A check may name its metrics after its data. */
const MAX_MEASURES = 100;

/** A score's change, turned round where lower is better. */
export function asGain(change: Interval, name: string, { metrics }: Pick<ComparisonDesign, "metrics">): Interval {
  const { estimate, low, high } = change;
  return limitOf(metrics, name)?.better === "lower" ? { estimate: -estimate, low: -high, high: -low } : change;
}

/** The share of values that the variant `lost` may be its worst, as where it crashes in place of a poor answer. */
function scoreVerdict(gain: Interval, lost: number, design: ComparisonDesign): ArmVerdict {
  const verdict = verdictOf(gain, design);
  return verdict === "better" && gain.low <= lost ? "same" : verdict;
}

export function armMeasures(
  { scored, wholeRounds }: PairedAttempts<ArmOutcome>,
  design: ComparisonDesign,
): ArmMeasure[] {
  return MEASURE_KINDS.flatMap((kind) => {
    const casesByName = new Map<string, Set<number>>();
    for (const [index, pairs] of scored.entries()) {
      for (const [name, value] of pairs.flatMap(({ base }) => Object.entries(base[kind] ?? {})))
        if (value !== null) casesByName.set(name, (casesByName.get(name) ?? new Set<number>()).add(index));
    }
    const measures = [...casesByName].sort(([, a], [, b]) => b.size - a.size).slice(0, MAX_MEASURES);
    const decides = (cases: Set<number>): boolean => kind === "scores" && cases.size >= MIN_CASES;
    const deciding = measures.filter(([, cases]) => decides(cases)).length;
    // All scores together may err half as often as the pass rate.
    const tail = tailAt(wholeRounds, design) / Math.max(1, 2 * deciding);
    return measures.map(([name, cases]): ArmMeasure => {
      const all = [...cases].map((index) =>
        (scored[index] ?? []).map((pair) => byArm((arm) => named(pair[arm][kind], name))),
      );
      const known = all
        .map((pairs) => pairs.filter(({ base, variant }) => typeof base === "number" && typeof variant === "number"))
        .filter((pairs) => pairs.length > 0)
        .map((pairs) => byArm((arm) => pairs.map((pair) => pair[arm] as number)));
      const change = meanChange(
        known.map(({ base, variant }) => ({ before: base, now: variant })),
        kind,
        tail,
      );
      const counts = byArm((arm) => all.flat().filter((pair) => typeof pair[arm] === "number").length);
      // What the variant mostly leaves unknown cannot be called the same.
      const isSeen = change !== null && counts.variant >= counts.base / 2;
      const lost = 1 - counts.variant / counts.base;
      return {
        name,
        kind,
        ...byArm((arm) =>
          meanInterval(
            known.map((values) => values[arm]),
            kind,
            tailAt(wholeRounds, design),
          ),
        ),
        change,
        unknown: all.flat().length - known.flatMap(({ base }) => base).length,
        verdict: decides(cases)
          ? isSeen
            ? scoreVerdict(asGain(change, name, design), lost, design)
            : "undecided"
          : null,
      };
    });
  });
}
