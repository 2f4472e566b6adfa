/** A person ends a finding. */
import { EXIT, StillpassError, usageError } from "../../base/errors.js";
import { audit } from "../../store/audit.js";
import type { Project } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import type { Db } from "../../store/schema.js";
import { QUALITY_LOCK } from "../../store/store.js";
import { findRun, SYMPTOMS } from "../history/series.js";
import { problemKey, readSuiteState, saveSuiteState } from "../history/suite-state.js";
import { requestRun } from "../schedule/progress.js";
import { endProblem } from "./drift.js";
import type { AuditContext, Finding } from "./finding.js";
import { closeFinding, readFinding } from "./store.js";

const MAX_REASON_LENGTH = 2000;

export interface Resolution {
  reason: string;
  /** Accepts the agent as it is now: the finding's suites get a new baseline. */
  accept?: boolean;
  /** An unused skill stays on purpose. */
  keep?: boolean;
}

export async function resolveFinding(project: Project, id: string, resolution: Resolution): Promise<Finding> {
  const { accept, keep } = resolution;
  const reason = resolution.reason.trim();
  if (accept) demand(project, "admin", "Accepting a new baseline");
  if (reason === "" || reason.length > MAX_REASON_LENGTH || reason.includes("\0")) {
    throw usageError("usage.option-value", `The reason must be text of 1 to ${MAX_REASON_LENGTH} characters.`);
  }
  const act = { at: project.clock.now(), actor: project.actor };
  return project.exclusively(QUALITY_LOCK, async (db) => {
    const finding = await readFinding(db, id);
    checkResolvable(finding, resolution);
    const closed = await closeFinding(db, act, finding, { reason, accepted: accept, kept: keep });
    await endProblem(db, act, finding.key, reason);
    if (accept) await acceptRuns(db, act, finding, reason);
    return closed;
  });
}

/** A finding that only a canary or the anchors raised has no baseline to move. */
export function canAccept({ evidence }: Finding): boolean {
  return evidence.some(({ type }) => type === "run");
}

function checkResolvable(finding: Finding, { accept, keep }: Resolution): void {
  const { id, state, kind } = finding;
  if (state !== "open") {
    throw new StillpassError(EXIT.conflict, {
      code: "finding.not-open",
      message: `The finding ${id} is ${state} already.`,
    });
  }
  if (keep && kind !== "unused-skill") {
    const hint = "To live with a change of quality, use --accept.";
    throw usageError("finding.not-keepable", `Only an unused skill can be kept, and ${id} is a ${kind}.`, { hint });
  }
  if (accept && !canAccept(finding)) {
    const message = `No run of a routine raised the finding ${id}, so there is no baseline to move.`;
    throw usageError("finding.not-acceptable", message, { hint: "Resolve it without --accept." });
  }
}

/** The run that was picked would be a biased baseline, so the next run makes one, and is asked for at once. */
async function acceptRuns(db: Db, act: AuditContext, { evidence }: Finding, reason: string): Promise<void> {
  for (const { type, id } of evidence) {
    const run = type === "run" ? await findRun(db, id) : undefined;
    if (!run) continue;
    const { routine, suite } = run;
    const { baseline } = await readSuiteState(db, routine, suite);
    if (!baseline || baseline.id !== run.baseline) continue;
    for (const symptom of SYMPTOMS) await endProblem(db, act, problemKey(baseline, symptom), reason);
    await saveSuiteState(db, routine, suite, {});
    await requestRun(db, routine, "accept");
    await audit(db, { ...act, action: "baseline.dropped", target: baseline.id, detail: { routine, suite } });
  }
}
