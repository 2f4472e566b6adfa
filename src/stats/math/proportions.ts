import type { Interval } from "../types.js";

/** The score interval of Wilson (1927) for a rate seen in `size` attempts. */
export function wilson(rate: number, size: number, z: number): Interval {
  const pull = (z * z) / size;
  const centre = (rate + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * rate * (1 - rate) + (pull * pull) / 4) / (1 + pull);
  return { estimate: rate, low: rate === 0 ? 0 : centre - reach, high: rate === 1 ? 1 : centre + reach };
}

/** The second rate minus the first, from their Wilson intervals: method 10 of Newcombe (1998), Stat. Med. 17, 873. */
export function newcombe(first: Interval, second: Interval): Interval {
  const estimate = second.estimate - first.estimate;
  return {
    estimate,
    low: estimate - Math.hypot(second.estimate - second.low, first.high - first.estimate),
    high: estimate + Math.hypot(second.high - second.estimate, first.estimate - first.low),
  };
}
