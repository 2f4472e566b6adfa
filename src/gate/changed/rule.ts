/**
 * The rule of `--changed`. The sequential rule runs on the touched attempts alone, against those same attempts of the
 * baseline. Untouched attempts are tested apart, since only code can change their outcome. bench/reuse measures any change.
 */
import { isCounted } from "../../stats/cases.js";
import { BEST_FIRST, decide, nextAttempts } from "../../stats/gate/decide.js";
import { attemptsForThreshold } from "../../stats/gate/threshold.js";
import type { Tally } from "../../stats/reliability.js";
import type { AttemptRequest, CaseDecision, GateDecision, GateSettings, PairedCase } from "../../stats/types.js";
import { replaysOf } from "./replays.js";
import { type ChangedCase, isTouched, type SortedCase, sortAttempts, touchedPart, untouchedPart } from "./sorting.js";
import { wholeSuite } from "./whole-suite.js";

/** Of the allowance for false alarms. Untouched attempts use theirs only where tools or checks are flaky. */
const SHARES = { touched: 0.85, untouched: 0.15 };
const WORST_FIRST: CaseDecision["status"][] = ["regressed", "suspect", "unscored", "improved", "flaky", "unchanged"];

export interface ChangedRequest extends AttemptRequest {
  /** The `repeat` of the baseline's attempt. Missing for an attempt that runs afresh. */
  follows?: number;
  /** It ends where it would go live. */
  probe?: boolean;
  /** Its number among the case's touched attempts. */
  round?: number;
  /** It runs an untouched attempt again. */
  replay?: true;
}

export interface Part {
  /** The indexes of its cases. */
  indexes: number[];
  cases: PairedCase[];
  settings: GateSettings;
}

function partsOf(
  cases: readonly ChangedCase[],
  sorted: SortedCase[],
  settings: GateSettings,
): Record<keyof typeof SHARES, Part> {
  const part = (has: (one: ChangedCase, own: SortedCase) => boolean, view: typeof touchedPart, share: number): Part => {
    const indexes = [...cases.keys()].filter((index) => has(cases[index] as ChangedCase, sorted[index] as SortedCase));
    return {
      indexes,
      cases: indexes.map((index) => view(cases[index] as ChangedCase, sorted[index] as SortedCase)),
      settings: { ...settings, share: settings.share * share, fewestCases: 1 },
    };
  };
  const untouched = part((_, own) => own.untouched.length > 0, untouchedPart, SHARES.untouched);
  return { touched: part(isTouched, touchedPart, untouched.cases.length > 0 ? SHARES.touched : 1), untouched };
}

/** The attempts to run side by side before asking again. None means that it is time to decide. */
export function nextChanged(cases: readonly ChangedCase[], settings: GateSettings): ChangedRequest[] {
  const sorted = cases.map(sortAttempts);
  // A case's first touched attempt goes on live, as its first round. The others only have to be found.
  const looks = sorted.flatMap(({ unsorted, touched }, index) =>
    unsorted
      ? { case: index, repeat: unsorted.repeat, followUp: false, follows: unsorted.repeat, probe: touched.length > 0 }
      : [],
  );
  if (looks.length > 0) return looks;

  const lastRepeats = cases.map(({ before, attempts }) =>
    Math.max(0, ...[...before, ...attempts].map(({ repeat }) => repeat)),
  );
  const numbered = (index: number): Pick<AttemptRequest, "case" | "repeat"> => {
    lastRepeats[index] = (lastRepeats[index] as number) + 1;
    return { case: index, repeat: lastRepeats[index] };
  };
  const { touched, untouched } = partsOf(cases, sorted, settings);
  const replays = replaysOf(cases, sorted, settings);
  const isFlipped = replays.some(({ status }) => status);
  if (isFlipped && decide(untouched.cases, untouched.settings).why === "pass-rate-fell") return [];
  const again = replays.flatMap(({ due }, index) =>
    Array.from({ length: due?.count ?? 0 }, () => ({
      ...numbered(index),
      followUp: true,
      follows: due?.follows,
      replay: true as const,
    })),
  );
  if (again.length > 0 || touched.cases.length === 0 || replays.some(({ status }) => status === "regressed"))
    return again;

  const nearThreshold = forThreshold(touched, untouched, sorted);
  const asked = nearThreshold.length > 0 ? nearThreshold : nextAttempts(touched.cases, touched.settings);
  return asked.map(({ case: at, repeat: round, followUp }) => {
    const index = touched.indexes[at] as number;
    const { touched: prefixes } = sorted[index] as SortedCase;
    // In turn, since going on from one prefix alone would count its luck again and again.
    const { before, fresh = true } = prefixes[(round - 1) % prefixes.length] ?? {};
    return { ...numbered(index), followUp, round, follows: fresh ? undefined : before?.repeat };
  });
}

/** Near the suite's threshold, every touched attempt goes on once, which gives the pass rate of a plain run. */
function forThreshold(touched: Part, untouched: Part, sorted: SortedCase[]): AttemptRequest[] {
  const own = new Set(touched.indexes);
  const settled = untouched.cases.filter((_, at) => !own.has(untouched.indexes[at] as number));
  return attemptsForThreshold([...touched.cases, ...settled], touched.settings).filter(
    ({ case: at, repeat }) => repeat <= (sorted[touched.indexes[at] ?? -1]?.touched.length ?? 0),
  );
}

export interface ChangedDecision extends GateDecision {
  sorted: SortedCase[];
  /** By case, with each touched attempt at the mean of the live ones. */
  tallies: Tally[];
  inCode?: true;
  /** The change in the touched attempts alone. */
  touchedChange: GateDecision["change"];
}

export function decideChanged(
  cases: readonly ChangedCase[],
  settings: GateSettings,
  cutShort: boolean,
): ChangedDecision {
  const sorted = cases.map(sortAttempts);
  const { touched, untouched } = partsOf(cases, sorted, settings);
  const replays = replaysOf(cases, sorted, settings);
  const parts = [touched, untouched].flatMap((part) =>
    part.cases.length > 0 ? { ...part, decision: decide(part.cases, part.settings) } : [],
  );
  const live = touched.cases.length > 0 ? parts[0]?.decision : undefined;

  const decided = replays.map(({ status }, index): CaseDecision[] => [
    ...(status ? [{ status }] : []),
    ...(sorted[index]?.unsorted ? [{ status: "unscored" as const }] : []),
  ]);
  for (const { indexes, decision } of parts) {
    for (const [at, one] of decision.cases.entries()) decided[indexes[at] as number]?.push(one);
  }
  const statuses = decided.map(
    (all) =>
      all.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))[0] ?? {
        status: "unscored" as const,
      },
  );

  const inCode =
    replays.some(({ status }) => status === "regressed") ||
    (parts.at(-1)?.decision.verdict === "regressed" && untouched.cases.length > 0);
  const findings: Pick<GateDecision, "verdict" | "why" | "rose">[] = parts.map(({ decision }) => decision);
  if (replays.some(({ status }) => status === "regressed")) findings.push({ verdict: "regressed", why: "case-broke" });
  if (replays.some(({ status }) => status === "unscored"))
    findings.push({ verdict: "inconclusive", why: "reliable-case-unscored" });
  const unfinished = cutShort && nextChanged(cases, settings).length > 0;
  const { verdict, why, rose } = verdictOf(findings, unfinished);

  const whole = wholeSuite(cases, sorted, parts, settings);
  const attempts = touched.cases.flatMap((one) => one.attempts);
  const unknown = unfinished ? { status: "unknown" as const } : {};
  return {
    ...whole,
    ...{ verdict, why, rose, sorted, cases: statuses },
    ...(inCode && verdict === "regressed" && { inCode: true as const }),
    touchedChange: live?.change ?? null,
    unseenDrop: whole.change && verdict === "unchanged" ? Math.max(0, -whole.change.low) : null,
    cost: { ...whole.cost, ...unknown },
    latency: { ...whole.latency, ...unknown },
    consistency: live?.consistency ?? null,
    attempts: {
      spent: attempts.length + sorted.reduce((sum, { apart }) => sum + apart.length, 0),
      followUps: attempts.filter((attempt) => attempt.status !== "unscored" && !isCounted(attempt)).length,
      fixed: cases.length * settings.repeats,
    },
  };
}

/** The worst finding. A rise in one part stands if the other shows nothing. */
function verdictOf(
  findings: Pick<GateDecision, "verdict" | "why" | "rose">[],
  unfinished: boolean,
): (typeof findings)[number] {
  const [worst = { verdict: "too-few", why: "too-few-cases" } as const] = findings.toSorted(
    (a, b) => BEST_FIRST.indexOf(b.verdict) - BEST_FIRST.indexOf(a.verdict),
  );
  if (unfinished && worst.why !== "case-broke") return { verdict: "inconclusive", why: "cut-short" };
  return (worst.verdict === "unchanged" && findings.find(({ verdict }) => verdict === "improved")) || worst;
}
