import { mean } from "../reliability.js";
import type { AttemptRequest, BaselineCase, GateSettings, Outcome, PairedCase } from "../types.js";
import { nextAttempts } from "./decide.js";
import { attemptsForThreshold } from "./threshold.js";

export type SimulatedCase = BaselineCase & Pick<PairedCase, "tags">;

/** Runs a gate to its end, with `attempt` in place of an agent. */
export function simulateGate(
  baseline: readonly SimulatedCase[],
  settings: GateSettings,
  attempt: (request: AttemptRequest) => Omit<Outcome, "repeat" | "followUp">,
  onBatch?: (requests: AttemptRequest[]) => void,
): PairedCase[] {
  const cases = baseline.map((one) => ({ baseline: one, tags: one.tags, attempts: [] as Outcome[] }));
  const ask = (): AttemptRequest[] => {
    const first = attemptsForThreshold(cases, settings);
    return first.length > 0 ? first : nextAttempts(cases, settings);
  };
  for (let next = ask(); next.length > 0; next = ask()) {
    onBatch?.(next);
    for (const request of next) {
      const { status, usd, seconds, scores, metrics } = attempt(request);
      cases[request.case]?.attempts.push({
        repeat: request.repeat,
        followUp: request.followUp,
        status,
        usd,
        seconds,
        scores,
        metrics,
      });
    }
  }
  return cases;
}

/** Scales every pass probability so that their mean falls by so many points, or to zero. */
export function dropped(chances: readonly number[], points: number): number[] {
  const scale = Math.max(0, 1 - points / 100 / (mean(chances) || 1));
  return chances.map((chance) => chance * scale);
}

export function mostReliable(chances: readonly number[]): number {
  return chances.indexOf(chances.reduce((best, chance) => Math.max(best, chance), 0));
}
