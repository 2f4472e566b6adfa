import { type Random, shuffleFirst } from "../math/random.js";
import type { Contrast, Culprit, SearchSpace } from "./types.js";

/** For each edit, whether it is applied. One that is not is undone. */
export type AppliedEdits = readonly boolean[];

/** The pairs of more edits take too much time and memory. */
export const MAX_EDITS = 200;

const PAIRS_PRIOR = 0.1;
/** Culprits this much less likely than the likeliest do not affect a split. */
const NEGLIGIBLE = 1e-5;

/** Edits that can each be applied or undone. A culprit is one of them, or two. */
export class EditSpace implements SearchSpace<AppliedEdits> {
  readonly ends: readonly [AppliedEdits, AppliedEdits];
  readonly culprits: Culprit[];
  readonly #edits: number[];
  readonly #priors: number[];

  constructor(count: number) {
    if (count > MAX_EDITS) throw new RangeError(`A search takes at most ${MAX_EDITS} edits, and was given ${count}.`);
    this.#edits = Array.from({ length: count }, (_, edit) => edit);
    this.ends = [this.#only([]), this.#allBut([])];
    const pairs = this.#edits.flatMap((first) => this.#edits.slice(first + 1).map((second) => [first, second]));
    this.culprits = [
      ...this.#edits.map((edit): Culprit => ({ kind: "single", candidates: [edit] })),
      ...(["either", "both"] as const).flatMap((kind) => pairs.map((candidates) => ({ kind, candidates }))),
    ];
    this.#priors = this.culprits.map(({ kind }) =>
      kind === "single" ? (1 - PAIRS_PRIOR) / count : PAIRS_PRIOR / 2 / pairs.length,
    );
  }

  priors(): number[] {
    return this.#priors;
  }

  isBad({ kind, candidates }: Culprit, applied: AppliedEdits): boolean {
    const isApplied = (edit: number): boolean => applied[edit] === true;
    return kind === "both" ? candidates.every(isApplied) : candidates.some(isApplied);
  }

  /** From each end, flips the likeliest edits first, and keeps each flip that comes nearer to the target. */
  split(chances: Float64Array, target: number, random: Random): AppliedEdits {
    const least = NEGLIGIBLE * chances.reduce((most, one) => Math.max(most, one), 0);
    const byEdit = this.#edits.map((edit) => ({ edit, chance: 0, culprits: [] as [Culprit, number][] }));
    let total = 0;
    for (const [at, culprit] of this.culprits.entries()) {
      const chance = chances[at] as number;
      if (chance < least) continue;
      total += chance;
      for (const edit of culprit.candidates) {
        const entry = byEdit[edit] as (typeof byEdit)[number];
        entry.chance += chance;
        entry.culprits.push([culprit, chance]);
      }
    }
    shuffleFirst(byEdit, byEdit.length, random).sort((a, b) => b.chance - a.chance);
    const [fromNone, fromAll] = this.ends.map((end, isAll) => {
      const applied = [...end];
      let miss = (isAll ? total : 0) - target;
      for (const { edit, culprits } of byEdit) {
        const chanceOfBad = (): number =>
          culprits.reduce((sum, [culprit, chance]) => sum + (this.isBad(culprit, applied) ? chance : 0), 0);
        const before = chanceOfBad();
        applied[edit] = !applied[edit];
        const flipped = miss + chanceOfBad() - before;
        if (Math.abs(flipped) < Math.abs(miss)) miss = flipped;
        else applied[edit] = !applied[edit];
      }
      return { applied, miss: Math.abs(miss) };
    }) as [{ applied: boolean[]; miss: number }, { applied: boolean[]; miss: number }];
    return (fromNone.miss <= fromAll.miss ? fromNone : fromAll).applied;
  }

  /** Each member of a pair has its own contrast, since a culprit with an innocent edit would pass a shared one. */
  contrasts({ kind, candidates }: Culprit): Contrast<AppliedEdits>[] {
    return candidates.map((candidate) => ({
      candidate,
      good: this.#allBut(kind === "either" ? candidates : [candidate]),
      bad: this.#only(kind === "both" ? candidates : [candidate]),
    }));
  }

  key(applied: AppliedEdits): string {
    return applied.map(Number).join("");
  }

  #only(edits: readonly number[]): AppliedEdits {
    return this.#edits.map((edit) => edits.includes(edit));
  }

  #allBut(edits: readonly number[]): AppliedEdits {
    return this.#edits.map((edit) => !edits.includes(edit));
  }
}
