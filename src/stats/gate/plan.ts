import { rateOf } from "../cases.js";
import { posteriorOf } from "../math/posterior.js";
import { seeded } from "../math/random.js";
import { named } from "../means.js";
import { mean } from "../reliability.js";
import type { AttemptRequest, BaselineCase, GateSettings } from "../types.js";
import { testsOf } from "./allowance.js";
import { findingOf } from "./decide.js";
import { CLEAR_PASSES } from "./marked.js";
import type { Measure } from "./measures.js";
import { dropped, mostReliable, type SimulatedCase, simulateGate } from "./simulate.js";
import { MeasureSampler } from "./simulate-measures.js";

export interface PlannedSpend {
  attempts: number;
  /** Null when some case's cost is unknown. */
  usd: number | null;
  /** The agent's time on the clock, with attempts side by side. */
  seconds: number;
}

/** What one gate is expected to spend in a situation, and how often it says `regressed`. */
export interface Forecast extends PlannedSpend {
  /** From 0 to 1. */
  alarms: number;
  simulations: number;
}

export interface PowerPlan {
  /** The forecast for an unchanged agent, whose alarms are false alarms. */
  unchanged: Forecast;
  /** Only the drops that the baseline's pass rate leaves room for. */
  drops: (Forecast & { points: number })[];
  /** The most reliable case never passes again. */
  oneBroken: Forecast;
  /** A gated score or metric worsens `by` twice its limit. Only the first few, and none without repeats to show its noise. */
  measures: (Forecast & Pick<Measure, "name" | "kind"> & { by: number })[];
  /** The pass rate of the smallest gated tag halves, and that of the largest. */
  tags: (Forecast & { name: string; cases: number })[];
  /** `repeats` attempts for every case. */
  fixed: PlannedSpend;
  /** Fewer than the baseline's when a large suite was sampled. It then detects more, and spends less, than forecast. */
  simulatedCases: number;
}

const DROP_POINTS = [5, 10, 20, 30];
const MAX_MEASURES = 3;
const MAX_CASES = 2000;
/** Simulations of a change times cases, at three repeats. False alarms are rarer, and get five times as many. */
const WORK = 80_000;

type PlannedCase = SimulatedCase & { mustPass?: boolean };

/** Simulates gates against this very baseline, drawing each case's pass probability from its posterior. */
export function plan(baseline: readonly PlannedCase[], settings: GateSettings, concurrency = 1): PowerPlan | null {
  const scored = baseline.filter((one) => one.scored > 0);
  if (scored.length === 0) return null;
  const sample = evenSample(scored);
  const scale = scored.length / sample.length;
  const priced = scored.every((one) => one.usd !== null);
  const priceScale = priced ? totalUsd(scored) / (totalUsd(sample) || 1) : 0;
  const drawChances = posteriorOf(sample);
  const random = seeded(settings.seed);
  const { measures, tags } = testsOf(
    sample.map((one) => ({ baseline: one, tags: one.tags, attempts: [] })),
    settings,
  );
  const sampler = new MeasureSampler(sample, measures);
  const perCase =
    1 + (2 * measures.reduce((sum, { cases }) => sum + cases.length, 0)) / sample.length + Number(tags.length > 0);
  const weight = perCase * (settings.rule === "sequential" ? 1 : Math.max(3, settings.repeats / 2));
  const fewSimulations = Math.ceil(Math.min(800, WORK / sample.length) / weight);
  /** A rule looks again only when a whole batch has ended. */
  const secondsOf = (requests: Pick<AttemptRequest, "case">[]): number => {
    let [total, longest] = [0, 0];
    for (const request of requests) {
      const seconds = sample[request.case]?.seconds ?? 0;
      total += seconds;
      longest = Math.max(longest, seconds);
    }
    return Math.max(longest, (total * scale) / concurrency);
  };

  const mustPass = settings.rule === "strict" ? [] : [...sample.keys()].filter((index) => sample[index]?.mustPass);
  const forecast = (
    change: (chances: number[]) => number[],
    simulations = fewSimulations,
    worse?: [Measure, number],
  ): Forecast => {
    const totals = { alarms: 0, attempts: 0, usd: 0, seconds: 0 };
    for (let done = 0; done < simulations; done++) {
      const chances = change(drawChances(random));
      const spend = (batch: Pick<AttemptRequest, "case">[]): void => {
        totals.attempts += batch.length;
        for (const request of batch) totals.usd += sample[request.case]?.usd ?? 0;
        totals.seconds += secondsOf(batch);
      };
      const cases = simulateGate(
        sample.map((one, index) =>
          one.scores || one.metrics
            ? { ...one, scores: undefined, metrics: undefined, ...sampler.baseline(index, random) }
            : one,
        ),
        settings,
        (request) => ({
          status: random() < (chances[request.case] as number) ? "passed" : "failed",
          usd: null,
          seconds: null,
          ...sampler.attempt(request.case, random, worse),
        }),
        spend,
      );
      // A must-pass case is forecast to pass, which takes it a few attempts.
      const lacking = (index: number): number => Math.max(0, CLEAR_PASSES - (cases[index]?.attempts.length ?? 0));
      spend(mustPass.flatMap((index) => Array(lacking(index)).fill({ case: index })));
      if (findingOf(cases, settings).verdict === "regressed") totals.alarms++;
    }
    return {
      alarms: totals.alarms / simulations,
      attempts: (totals.attempts * scale) / simulations,
      usd: priced ? (totals.usd * priceScale) / simulations : null,
      seconds: totals.seconds / simulations,
      simulations,
    };
  };
  const passPoints = 100 * (mean(scored.map(rateOf)) ?? 0);
  const isRepeated = ({ cases, kind, name }: Measure): boolean =>
    cases.some((index) => (named(sample[index]?.[kind], name)?.length ?? 0) > 1);
  const bySize = tags
    .filter(({ cases }) => cases.some((index) => sample[index]?.passed))
    .sort((a, b) => a.cases.length - b.cases.length);
  return {
    unchanged: forecast((chances) => chances, 5 * fewSimulations),
    drops: DROP_POINTS.filter((points) => points <= passPoints).map((points) => ({
      points,
      ...forecast((chances) => dropped(chances, points)),
    })),
    oneBroken: forecast((chances) => chances.with(mostReliable(chances), 0)),
    measures: measures
      .filter((measure) => isRepeated(measure) && measure.gate?.limit)
      .slice(0, MAX_MEASURES)
      .map((measure) => {
        const by = 2 * (measure.gate?.limit ?? 0);
        return {
          name: measure.name,
          kind: measure.kind,
          by,
          ...forecast((chances) => chances, fewSimulations, [measure, by]),
        };
      }),
    tags: [...new Set([...bySize.slice(0, 1), ...bySize.slice(-1)])].map(({ name, cases }) => {
      const own = new Set(cases);
      return {
        name,
        cases: own.size,
        ...forecast((chances) => chances.map((chance, index) => (own.has(index) ? chance / 2 : chance))),
      };
    }),
    fixed: {
      attempts: scored.length * settings.repeats,
      usd: priced ? totalUsd(scored) * settings.repeats : null,
      seconds: secondsOf(sample.flatMap((_, index) => Array(settings.repeats).fill({ case: index }))),
    },
    simulatedCases: sample.length,
  };
}

const totalUsd = (cases: readonly BaselineCase[]): number => cases.reduce((sum, { usd }) => sum + (usd ?? 0), 0);

/** Evenly spaced by pass rate, so that the sample has the suite's mix of cases. */
function evenSample(cases: readonly PlannedCase[]): readonly PlannedCase[] {
  if (cases.length <= MAX_CASES) return cases;
  const sorted = cases.toSorted((a, b) => rateOf(b) - rateOf(a));
  return Array.from(
    { length: MAX_CASES },
    (_, at) => sorted[Math.floor((at * cases.length) / MAX_CASES)] as PlannedCase,
  );
}
