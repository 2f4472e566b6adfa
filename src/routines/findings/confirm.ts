/** The findings that follow when two runs agree that something is worse. */
import { formatSeconds, listSome, plural } from "../../base/text.js";
import { dollars } from "../../report/text/figures.js";
import { meanChangeText, shiftText, tagShifts } from "../../report/text/means.js";
import { rateOf } from "../../stats/cases.js";
import type { Guardrail } from "../../stats/types.js";
import type { Db } from "../../store/schema.js";
import type { Symptom } from "../history/series.js";
import { problemKey } from "../history/suite-state.js";
import type { Assessment } from "../run/assess.js";
import { causeOf, driftSummary, hasNewModel, modelWords, passRateWords, shiftWords } from "./cause.js";
import { type Checked, type NamedPair, readDetectors } from "./detector-readings.js";
import { raiseDrift } from "./drift.js";
import type { AuditContext, DetectorReadings, FindingDraft, FindingEvidence, MeasureShift } from "./finding.js";
import { raiseFinding } from "./store.js";

const MAX_NAMED = 3;

/** @param first The id of the run that alarmed. */
export async function raiseConfirmed(
  db: Db,
  act: AuditContext,
  second: Checked,
  first: string,
  symptoms: Symptom[],
): Promise<void> {
  const { routine, run, assessment } = second;
  const { agent, suite } = run;
  const { readings, evidence, pairs } = await readDetectors(db, second, [first]);
  const cause = causeOf(readings);
  const shared = { agent, suite, routine: routine.name, owner: routine.owner, cause, readings };
  const keyOf = (symptom: Symptom): string => problemKey(assessment.baseline, symptom);
  const where = `${routine.name}/${suite}${agent === suite ? "" : ` of ${agent}`}`;
  const models = hasNewModel(readings.models) ? `; ${modelWords(readings.models)}` : "";

  const raised: FindingEvidence[] = [];
  for (const symptom of symptoms) {
    if (symptom === "consistency") continue;
    const { what, ...own } =
      symptom === "pass-rate" ? regression(assessment, pairs, readings) : guardrail(assessment, symptom);
    const summary = `${where} ${own.kind === "regression" ? "regressed" : "broke a guardrail"}, confirmed by a second run: ${what}${models}`;
    const finding = await raiseFinding(db, act, { ...shared, ...own, key: keyOf(symptom), summary, evidence });
    if (finding) raised.push({ type: "finding", id: finding.id });
  }
  await raiseDrift(db, {
    ...act,
    ...shared,
    source: "routine",
    summary: driftSummary(agent, cause, readings),
    evidence: [...evidence, ...raised],
    follows: symptoms.map(keyOf),
  });
}

type Particulars = Pick<FindingDraft, "kind" | "cases" | "facts"> & { what: string };

function regression({ report }: Assessment, pairs: NamedPair[], readings: DetectorReadings): Particulars {
  const flipped = (from: "before" | "now", to: "before" | "now"): string[] =>
    pairs.filter((pair) => rateOf(pair[from]) > 0.5 && rateOf(pair[to]) < 0.5).map(({ name }) => name);
  // Where the pass rate did not fall, the other flips are the suite's usual noise.
  const fell = report.why.startsWith("pass-rate-fell");
  const failing = fell ? [...new Set([...report.regressed, ...flipped("before", "now")])] : report.regressed;
  const measures = report.measures?.filter(({ status }) => status === "regressed") ?? [];
  const tags = report.tags?.filter(({ status }) => status === "regressed") ?? [];
  const parts = [
    measures.length > 0 &&
      listSome(measures, MAX_NAMED, (one) => `${shiftText(one)}, a change of ${meanChangeText(one.change, one.kind)}`),
    tags.length > 0 && `by tag, ${tagShifts(report, "regressed")}`,
    passRateWords(readings),
    failing.length > 0 &&
      (report.why === "must-pass-failed"
        ? `${plural(failing.length, "must-pass case")} failed`
        : `${plural(failing.length, "case")} that passed now ${failing.length === 1 ? "fails" : "fail"}`),
  ];
  const namesOf = (all: { name: string }[]): string[] => all.map(({ name }) => name);
  const facts = {
    why: report.why,
    ...(measures.length > 0 && { measures: namesOf(measures) }),
    ...(tags.length > 0 && { tags: namesOf(tags) }),
  };
  const cases = { failing, passing: flipped("now", "before") };
  return { kind: "regression", cases, facts, what: parts.filter(Boolean).join("; ") };
}

function guardrail({ report }: Assessment, measure: "cost" | "latency"): Particulars {
  const shift = report[measure] as Guardrail & MeasureShift;
  const what =
    measure === "cost"
      ? `a successful case costs ${shiftWords(shift, dollars)}`
      : `a successful case takes ${shiftWords(shift, formatSeconds)}`;
  return { kind: "guardrail", facts: { measure, before: shift.before, now: shift.now }, what };
}
