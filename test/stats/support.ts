import { decide } from "../../src/stats/gate/decide.js";
import { simulateGate } from "../../src/stats/gate/simulate.js";
import type { GateSettings, Outcome, PairedCase } from "../../src/stats/types.js";

export const settingsOf = (overrides: Partial<GateSettings> = {}): GateSettings => ({
  rule: "sequential",
  maxDropPoints: 5,
  confidence: 0.95,
  maxCostRise: 0.25,
  maxLatencyRise: 0.5,
  maxConsistencyDrop: 0.1,
  repeats: 3,
  seed: 1,
  share: 1,
  ...overrides,
});

const STATUS = { P: "passed", F: "failed", U: "unscored" } as const;

/** A case as its outcomes on the baseline and now, such as "PPP>PFU". */
export type Script = string;

export const times = (count: number, script: Script): Script[] => new Array(count).fill(script);

export function storedCase(script: Script, before: number | null = null, now = before): PairedCase {
  const [baseline, attempts] = script.split(">").map((outcomes) => [...outcomes]);
  return {
    baseline: {
      passed: baseline.filter((c) => c === "P").length,
      scored: baseline.length,
      usd: before,
      seconds: before,
    },
    attempts: attempts.map(
      (c, at): Outcome => ({ repeat: at + 1, status: STATUS[c], followUp: false, usd: now, seconds: now }),
    ),
  };
}

/** The outcome of a repeat. The script's last one goes on for ever. */
export const scripted = (script: Script, repeat: number) =>
  STATUS[script.split(">")[1][repeat - 1] ?? script.at(-1)] as Outcome["status"];

export function runGate(scripts: Script[], overrides: Partial<GateSettings> = {}) {
  const settings = settingsOf(overrides);
  const cases = simulateGate(
    scripts.map((script) => storedCase(script).baseline),
    settings,
    (request) => ({ status: scripted(scripts[request.case], request.repeat), usd: null, seconds: null }),
  );
  return { ...decide(cases, settings), paired: cases };
}

export const diff = (scripts: Script[], overrides: Partial<GateSettings> = {}) =>
  decide(
    scripts.map((script) => storedCase(script)),
    settingsOf(overrides),
  );

export const statuses = ({ cases }: { cases: { status: string }[] }) => cases.map(({ status }) => status);
