/** What a canary decides from a model's answers. It knows no provider and no database. */
import { StillpassError } from "../../base/errors.js";
import { clip } from "../../base/text.js";
import { sameAnswers } from "../../stats/drift/model-drift.js";
import type { Random } from "../../stats/math/random.js";
import type { Canary } from "./canary.js";
import { type Ask, type CanarySample, emptySample, fillSample } from "./sample.js";

export const TEMPERATURE_REFUSED = "canary.temperature-refused";

export interface Reference extends CanarySample {
  /** Missing when the model takes none. */
  temperature?: number;
}

export interface CanaryEvaluation {
  changed: boolean;
  p: number;
  /** The beginnings of the prompts whose answers differ by themselves. */
  differing: string[];
  reported: string[];
}

/** The reference holds so many times the answers of a check, and so does a check that looks twice. */
const THOROUGH = 3;
const WORTH_A_SECOND_LOOK = 0.2;
const DIFFERS = 0.01;

export async function takeReference({ prompts, samples, temperature: wanted }: Canary, ask: Ask): Promise<Reference> {
  const at = async (temperature: number | undefined): Promise<Reference> => {
    const sample = emptySample(prompts);
    await fillSample(sample, samples * THOROUGH, prompts, (prompt) => ask(prompt, temperature));
    return { ...sample, temperature };
  };
  return at(wanted).catch((thrown) => {
    if (StillpassError.is(thrown) && thrown.code === TEMPERATURE_REFUSED) return at(undefined);
    throw thrown;
  });
}

/** Only the test of the larger sample can find a change, so looking twice adds nothing to the false-alarm rate. */
export async function evaluateCanary(
  canary: Canary,
  reference: Reference,
  ask: Ask,
  random: Random,
): Promise<CanaryEvaluation> {
  const { prompts, samples, falseAlarmRate } = canary;
  const now = emptySample(prompts);
  const look = async (size: number): Promise<CanaryEvaluation> => {
    await fillSample(now, size, prompts, (prompt) => ask(prompt, reference.temperature));
    const test = sameAnswers(reference.answers, now.answers, sparedOf(reference), random);
    const differing = test.prompts.flatMap((p, nth) => (p <= DIFFERS ? clip(prompts[nth] as string, 100) : []));
    const changed = test.p <= falseAlarmRate || isRenamed(reference.reported, now.reported);
    return { changed, p: test.p, differing, reported: now.reported };
  };
  const first = await look(samples);
  return first.changed || first.p <= WORTH_A_SECOND_LOOK ? look(samples * THOROUGH) : first;
}

/**
 * Sampling hardly feels the rounding that differs with a provider's machine, batch and cache. Without it, that rounding
 * decides each near-tie, and decides it alike all day.
 */
function sparedOf({ answers, temperature = 1 }: Reference): number {
  return Math.floor(answers.length * (temperature < 0.5 ? 1 / 2 : 1 / 16));
}

/** A router may report several names, so only wholly new ones count. */
export function isRenamed(before: readonly string[], now: readonly string[]): boolean {
  return before.length > 0 && now.length > 0 && !now.some((name) => before.includes(name));
}
