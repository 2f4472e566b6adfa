/** Scores and metrics for simulated gates. */
import type { Random } from "../math/random.js";
import { named } from "../means.js";
import { mean } from "../reliability.js";
import type { BaselineCase, Measured, MeasureKind, Samples } from "../types.js";
import type { Measure } from "./measures.js";

/**
 * Draws a case's values from its own on the baseline, spread a little to undo how closely few values fit their mean.
 * A simulation draws its baseline anew too, or the test would see the same values twice.
 */
export class MeasureSampler {
  readonly #byCase: { measure: Measure; values: number[] }[][];

  constructor(cases: readonly BaselineCase[], measures: readonly Measure[]) {
    this.#byCase = cases.map(() => []);
    for (const measure of measures) {
      for (const index of measure.cases) {
        const seen = named(cases[index]?.[measure.kind], measure.name) ?? [];
        const [centre, spread] = [mean(seen) as number, Math.sqrt(seen.length / Math.max(1, seen.length - 1))];
        this.#byCase[index]?.push({ measure, values: seen.map((value) => centre + (value - centre) * spread) });
      }
    }
  }

  baseline(index: number, random: Random): Samples {
    return this.#each(index, (values) => values.map(() => pick(values, random)));
  }

  /** @param worse A measure, and by how much it has worsened. */
  attempt(index: number, random: Random, worse?: [Measure, number]): Measured {
    return this.#each(index, (values, measure) => {
      const loss = measure === worse?.[0] ? worse[1] : 0;
      return pick(values, random) + (measure.gate?.better === "lower" ? loss : -loss);
    });
  }

  #each<Value>(
    index: number,
    of: (values: number[], measure: Measure) => Value,
  ): Partial<Record<MeasureKind, Record<string, Value>>> {
    const drawn: Partial<Record<MeasureKind, Record<string, Value>>> = {};
    for (const { measure, values } of this.#byCase[index] ?? [])
      drawn[measure.kind] = { ...drawn[measure.kind], [measure.name]: of(values, measure) };
    return drawn;
  }
}

const pick = (values: number[], random: Random): number => values[Math.floor(random() * values.length)] as number;
