import { reliability, type Tally } from "../reliability.js";
import { drawBeta, type Random } from "./random.js";

/** Assumed when no case has two attempts to measure it from. Public agent suites lie between 0.4 and 0.8. */
const USUAL_CORRELATION = 0.6;

/**
 * Returns a function that draws every case's pass probability from its beta posterior. The prior is fitted to the
 * whole suite by moments (Kleinman 1973): its mean is the pass rate, and its spread follows from how often two
 * attempts of one case agree.
 */
export function posteriorOf(cases: readonly Tally[]): (random: Random) => number[] {
  const { passRate, consistency } = reliability(cases, 0);
  // Half a passing and half a failing case keep a suite that always passed from looking certain.
  const rate = ((passRate ?? 0) * cases.length + 0.5) / (cases.length + 1);
  const correlation = consistency === null ? USUAL_CORRELATION : 1 - (1 - consistency) / (2 * rate * (1 - rate));
  const strength = 1 / Math.min(0.9, Math.max(0.02, correlation)) - 1;
  return (random) =>
    cases.map(({ passed, scored }) =>
      drawBeta(random, strength * rate + passed, strength * (1 - rate) + scored - passed),
    );
}
