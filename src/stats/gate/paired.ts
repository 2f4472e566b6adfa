import { exceeds, isFlaky, missingRepeats, pairsOf, requestsFor, tallyOf } from "../cases.js";
import { confidentlyAbove } from "../math/bootstrap.js";
import { mean, type Tally } from "../reliability.js";
import type { CaseDecision, GateFinding, GateMethod, GateSettings, PairedCase } from "../types.js";
import { MIN_CASES } from "../types.js";
import { guardrail } from "./guardrails.js";

/** A tie counts half, or an even number of attempts would look worse than an odd one. */
const majority = ({ passed, scored }: Tally): number => (Math.sign(2 * passed - scored) + 1) / 2;

/** The first run, then the confirming one if it has begun. */
function runsOf(cases: readonly PairedCase[], { repeats }: GateSettings): [PairedCase[], PairedCase[]?] {
  const part = (confirming: boolean): PairedCase[] =>
    cases.map(({ baseline, attempts }) => ({
      baseline,
      attempts: attempts.filter(({ repeat, followUp }) => !followUp && repeat > repeats === confirming),
    }));
  const second = part(true);
  return second.some(({ attempts }) => attempts.length > 0) ? [part(false), second] : [part(false)];
}

function findInRun(run: readonly PairedCase[], settings: GateSettings): Omit<GateFinding, "cases"> {
  const drops = pairsOf(run).map(({ before, now }) => majority(before) - majority(now));
  if (drops.length < MIN_CASES) return { verdict: "too-few", why: "too-few-cases" };
  const drop = mean(drops) ?? 0;
  const limit = settings.maxDropPoints / 100;
  if (exceeds(drop, limit)) {
    return confidentlyAbove(drops, limit, settings)
      ? { verdict: "regressed", why: "pass-rate-fell" }
      : { verdict: "borderline", why: "drop-uncertain" };
  }
  const rises = drops.map((value) => -value);
  return exceeds(-drop, limit) && confidentlyAbove(rises, limit, settings)
    ? { verdict: "improved", why: "pass-rate-rose" }
    : { verdict: "unchanged", why: "no-drop-found" };
}

function findInBoth(cases: readonly PairedCase[], settings: GateSettings): Omit<GateFinding, "cases"> {
  const [first, second] = runsOf(cases, settings);
  const found = findInRun(first, settings);
  if (found.verdict !== "regressed") return found;
  if (!second) return { verdict: "regressed", why: "pass-rate-fell-unconfirmed" };
  return findInRun(second, settings).verdict === "regressed"
    ? found
    : { verdict: "borderline", why: "drop-not-confirmed" };
}

function statusOf({ baseline, attempts }: PairedCase, suiteRegressed: boolean): CaseDecision["status"] {
  const now = tallyOf(attempts);
  if (baseline.scored === 0 || now.scored === 0) return "unscored";
  const drop = majority(baseline) - majority(now);
  if (drop === 1 && suiteRegressed) return "regressed";
  if (isFlaky(baseline)) return "flaky";
  if (drop > 0) return "suspect";
  return drop === -1 ? "improved" : "unchanged";
}

/** A case passes when most of its attempts do. The pairs are resampled, and a second run must agree with an alarm. */
export const paired: GateMethod = {
  looksFactor: 2,
  fewestCases: MIN_CASES,
  next(cases, settings) {
    const upTo = (last: number) => requestsFor(cases, ({ attempts }) => missingRepeats(attempts, last));
    const missing = upTo(settings.repeats);
    if (missing.length > 0) return missing;
    const [first] = runsOf(cases, settings);
    const alarmed =
      findInRun(first, settings).verdict === "regressed" ||
      guardrail(first, "usd", settings).status === "broken" ||
      guardrail(first, "seconds", settings).status === "broken";
    return alarmed ? upTo(2 * settings.repeats) : [];
  },
  find(cases, settings) {
    const found = findInBoth(cases, settings);
    return { ...found, cases: cases.map((one) => statusOf(one, found.verdict === "regressed")) };
  },
  runs: (cases, settings) => runsOf(cases, settings).filter((run) => run !== undefined),
};
