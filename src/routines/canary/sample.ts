/** A model's answers to a canary's prompts, of which only hashes are kept. */

import { forEachConcurrently } from "../../base/concurrency.js";
import { hashOf } from "../../base/hash.js";
import type { Marks } from "../../stats/drift/model-drift.js";

/** Throws a `StillpassError` when there is no answer. `model` is the name that the provider reported. */
export type Ask = (prompt: string, temperature: number | undefined) => Promise<{ text: string; model?: string }>;

export interface CanarySample {
  /** By prompt. */
  answers: Marks[][];
  reported: string[];
}

export const AT_ONCE = 4;
/** Sampled answers are seldom equal, but often begin alike. */
const BEGINNINGS = [3, 8, 24, 64, Number.MAX_SAFE_INTEGER];

export function emptySample(prompts: readonly string[]): CanarySample {
  return { answers: prompts.map(() => []), reported: [] };
}

/** Asks until the sample holds `size` answers to each prompt. A sample with gaps could be biased, so one gap ends it. */
export async function fillSample(
  { answers, reported }: CanarySample,
  size: number,
  prompts: readonly string[],
  ask: (prompt: string) => ReturnType<Ask>,
): Promise<void> {
  const rounds = Array.from({ length: size }, (_, round) => round);
  const wanted = rounds.flatMap((round) => [...prompts.keys()].filter((nth) => round >= (answers[nth] ?? []).length));
  const askOne = async (nth: number): Promise<void> => {
    const { text, model } = await ask(prompts[nth] as string);
    answers[nth]?.push(BEGINNINGS.map((length) => hashOf([length, text.slice(0, length)]).slice(0, 8)));
    if (model && !reported.includes(model)) reported.push(model);
  };
  // The first call goes alone, since a wrong key or a missing price would spoil all that went with it.
  await forEachConcurrently(wanted.slice(0, 1), 1, askOne);
  await forEachConcurrently(wanted.slice(1), AT_ONCE, askOne);
  reported.sort();
}
