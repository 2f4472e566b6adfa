import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { hashOf } from "../../base/hash.js";
import { logChoose } from "./distributions.js";

/** Uniform on [0, 1). */
export type Random = () => number;

/** The seed is hashed, because the generator starts alike from neighbouring states. */
export function seeded(seed: number | string): Random {
  const digits = hashOf([seed, 0]) + hashOf([seed, 1]);
  const state = [0, 8, 16, 24].map((at) => Number.parseInt(digits.slice(at, at + 8), 16) | 0);
  const generator = xoroshiro128plusFromState(state);
  return () => uniformFloat32(generator);
}

/** Fills the first places with a random sample of the items, in random order (Durstenfeld 1964). */
export function shuffleFirst<Item>(items: Item[], first: number, random: Random): Item[] {
  for (let at = 0; at < first; at++) {
    const other = at + Math.floor(random() * (items.length - at));
    [items[at], items[other]] = [items[other] as Item, items[at] as Item];
  }
  return items;
}

/** Box and Muller (1958). */
export function drawNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export function drawBeta(random: Random, a: number, b: number): number {
  return 1 / (1 + Math.exp(drawLogGamma(random, b) - drawLogGamma(random, a)));
}

/** Marsaglia and Tsang (2000). As a logarithm, because a draw of a small shape underflows. */
export function drawLogGamma(random: Random, shape: number): number {
  if (shape < 1) return drawLogGamma(random, shape + 1) + Math.log(1 - random()) / shape;
  const d = shape - 1 / 3;
  for (;;) {
    const x = drawNormal(random);
    const root = 1 + x / Math.sqrt(9 * d);
    const v = root * root * root;
    if (v > 0 && Math.log(random()) < (x * x) / 2 + d - d * v + d * Math.log(v)) return Math.log(d * v);
  }
}

/** Inversion that searches outwards from the mode, in about √n steps (Kemp 1986). */
export function drawBinomial(random: Random, n: number, p: number): number {
  if (p <= 0 || p >= 1) return p <= 0 ? 0 : n;
  const mode = Math.floor((n + 1) * p);
  const odds = p / (1 - p);
  let above = Math.exp(logChoose(n, mode) + mode * Math.log(p) + (n - mode) * Math.log1p(-p));
  let below = above;
  let left = random() - above;
  for (let step = 1; left > 0 && step <= n; step++) {
    above *= (odds * (n - mode - step + 1)) / (mode + step);
    left -= above;
    if (left <= 0) return mode + step;
    below *= (mode - step + 1) / (odds * (n - mode + step));
    left -= below;
    if (left <= 0) return mode - step;
  }
  return mode;
}
