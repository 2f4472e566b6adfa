/** What a run means for the findings that are open. */
import type { Db } from "../../store/schema.js";
import { SYMPTOMS, type Symptom } from "../history/series.js";
import { problemKey } from "../history/suite-state.js";
import { type Checked, readDetectors } from "./detector-readings.js";
import { endProblem } from "./drift.js";
import type { AuditContext, Finding } from "./finding.js";
import { addToFinding, listFindings } from "./store.js";

/** Ends the problems that the run rules out, and adds it to the evidence of those it shows. */
export async function reviewOpen(
  db: Db,
  act: AuditContext,
  checked: Checked,
): Promise<{ known: Set<Symptom>; ended: Symptom[] }> {
  const { run, assessment } = checked;
  const { baseline, report, symptoms, cleared } = assessment;
  const open = await listFindings(db, { state: "open", agent: run.agent });
  const about = (symptom: Symptom): Finding[] => {
    const key = problemKey(baseline, symptom);
    return open.filter((finding) => finding.key === key || finding.follows?.includes(key));
  };
  const inDoubt = new Set(
    report.cases.flatMap(({ name, status }) => (status === "suspect" || status === "unscored" ? name : [])),
  );
  const mayStillBeBroken = ({ facts, cases }: Finding): boolean =>
    facts?.why === "case-broke" && (cases?.failing ?? []).some((name) => inDoubt.has(name));

  const known = new Set(SYMPTOMS.filter((symptom) => about(symptom).length > 0));
  // A new symptom is answered by its confirmation.
  if (symptoms.every((symptom) => known.has(symptom))) await answerDetectors(db, checked, open);
  for (const finding of new Set(symptoms.flatMap(about))) {
    await addToFinding(db, act, finding, { evidence: [{ type: "run", id: run.id }] });
  }
  const ended = cleared.filter((symptom) => known.has(symptom) && !about(symptom).some(mayStillBeBroken));
  for (const symptom of ended) {
    await endProblem(db, act, problemKey(baseline, symptom), `the run ${run.id} is as good as its baseline`);
    known.delete(symptom);
  }
  return { known, ended };
}

/** A canary or the anchors say only that something changed. The first run to answer says whether quality did. */
async function answerDetectors(db: Db, checked: Checked, open: Finding[]): Promise<void> {
  const { run, routine } = checked;
  if (run.verdict === "inconclusive" || run.verdict === "too-few") return;
  for (const drift of open) {
    const { sticky, suite = run.suite } = drift;
    if (!sticky || drift.readings || suite !== run.suite || drift.openedAt > run.startedAt) continue;
    const { readings, evidence } = await readDetectors(db, checked, []);
    const summary = `${drift.summary}; ${routine.name}/${suite} then ran, and was ${run.verdict === "regressed" ? "still regressed" : run.verdict}`;
    await addToFinding(db, { at: drift.seenAt }, drift, { readings, evidence, summary });
  }
}
