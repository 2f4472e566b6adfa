/** From a job to a case in a suite. */
import { relative } from "node:path";
import { type Fault, usageError } from "../../base/errors.js";
import { hashOf } from "../../base/hash.js";
import type { JsonObject } from "../../base/json.js";
import { listSome } from "../../base/text.js";
import type { ExperimentContext } from "../../engine/index.js";
import { connectFleet } from "../../fleet/connect.js";
import type { RecordedStep } from "../../gateway/index.js";
import { type LoadedSuite, Workspace } from "../../loader/index.js";
import type { RunListener } from "../../run/index.js";
import type { Project } from "../../store/project.js";
import { caseAsText } from "../../suite/case-writer/add-case.js";
import type { Kept, KeptLabel } from "../../suite/options/kept.js";
import { defined } from "../../wire/index.js";
import { chooseSuite, type SuiteChoice } from "./choose-suite.js";
import { CaseDestination } from "./destination.js";
import { type DraftOptions, draftKept, type KeptDraft } from "./draft.js";
import {
  limitsOf,
  type Reproduction,
  type ReproductionAttempt,
  type ReproductionOptions,
  reproduce,
} from "./reproduce.js";
import { type SourceJob, sourceJobOf } from "./source-job.js";
import { unpreviewedIn } from "./supplied.js";

export interface KeepRequest
  extends DraftOptions,
    SuiteChoice,
    ReproductionOptions,
    Pick<RunListener, "onPrint" | "onWarning"> {
  preview?: boolean;
  /** A preview's `print`. Unless the case is still as it was there, it is only previewed again. */
  previewed?: string;
  confirmShared?: boolean;
  confirmSubject?: boolean;
  /** As in a run. A job about a data subject is reproduced on this machine, whatever it says. */
  nodes?: string;
}

export interface KeepResult extends Pick<KeptDraft, "name" | "redacted" | "seen" | "supplied" | "notes"> {
  job: string;
  /** The name that runs it. */
  suite: string;
  /** From the project's root. */
  file: string;
  private: boolean;
  case: JsonObject;
  /** The case in the language of its file. */
  text: string;
  steps?: RecordedStep[];
  /** Covers all that would be written. */
  print: string;
  /** How it is reproduced. Missing when it is not. */
  limits?: { repeats: number; budget: number };
  /** Missing in a preview. */
  outcome?: {
    label: KeptLabel;
    failed: number;
    scored: number;
    attempts: ReproductionAttempt[];
    /** From the project's root. */
    cassette: string | null;
    created: string[];
  };
}

/** A case that is known to fit its file. Nothing has run, and nothing is written. */
export interface CasePlan {
  draft: KeptDraft;
  preview: KeepResult;
  /** Reproduces the case and writes it. */
  carryOut(context: ExperimentContext, options: ReproductionOptions & SuiteChoice): Promise<KeepResult>;
}

export async function keep(project: Project, reference: string, request: KeepRequest): Promise<KeepResult> {
  const origin = await sourceJobOf(project, reference);
  const { job, isPersonal } = origin;
  limitsOf(job, request);
  if (!request.preview) checkConfirmed(origin, request);

  const workspace = await Workspace.open(request);
  try {
    const fleet = isPersonal ? undefined : await connectFleet(workspace, project.root, request);
    const suite = await chooseSuite(workspace, project, job, request);
    const { preview, carryOut } = await planCase(project, suite, origin, request);
    if (request.preview || (request.previewed ?? preview.print) !== preview.print) return preview;
    return await carryOut({ workspace, root: project.root, fleet }, request);
  } finally {
    workspace.close();
  }
}

export async function planCase(
  project: Project,
  suite: LoadedSuite,
  origin: SourceJob,
  request: KeepRequest,
): Promise<CasePlan> {
  const { job, isPersonal } = origin;
  const limits = job.flow || request.reproduce === false ? undefined : limitsOf(job, request);
  const draft = draftKept(origin, request, suite);
  let place = new CaseDestination(project, suite, draft);
  const { status, error, subject, ...ids } = draft.kept;
  let takesMustPass = true;
  const describe = (kept: Pick<Kept, "label" | "rate">): Pick<KeepResult, "case" | "text"> => {
    const testCase = {
      ...draft.fields,
      // A flaky case would fail runs by chance.
      ...(takesMustPass && kept.label !== "flaky" && { mustPass: true }),
      kept: defined({ ...ids, ...kept, status, error, subject, ...place.stepsField }) as JsonObject,
    };
    return { case: testCase, text: caseAsText(place.suiteFile, testCase) };
  };
  let holder = await place.rehearse(describe({}).case);
  if (holder === undefined) {
    takesMustPass = false;
    holder = await place.rehearse(describe({}).case);
    takesMustPass = holder === undefined;
  }
  if (!takesMustPass) {
    const message = "The suite's table has no column for `mustPass`, so this case fails no run by itself.";
    draft.notes.push({ code: "keep.no-must-pass", message, hint: "Add the column, and write true in it." });
  }
  if (holder === undefined) {
    place = place.inCompanion();
    holder = await place.rehearse(describe({}).case);
    const message = `The cases of "${suite.spec.name}" cannot be added to, so this one goes to "${place.suite}", a suite beside it.`;
    draft.notes.push({ code: "keep.cannot-add", message });
  }
  const drafted = describe({});
  const { name, redacted, seen, supplied, notes, steps } = draft;
  const file = relative(project.root, holder as string);
  const print = hashOf([file, drafted.case, steps, supplied]);
  const shown = {
    job: job.id,
    name,
    suite: place.suite,
    file,
    private: isPersonal,
    ...drafted,
    steps,
    redacted,
    seen,
    supplied,
    notes,
    print,
    limits,
  };

  const carryOut: CasePlan["carryOut"] = async (context, options) => {
    const found = limits && (await reproduce(context, suite, draft, { ...options, ...limits }));
    const { label = "not run", failed = 0, scored = 0, attempts = [] } = found ?? {};
    const final = describe({ label, ...(found && { rate: Number((failed / scored).toFixed(2)) }) });
    if (found?.missedStubs[0])
      notes.push({
        code: "keep.stub-missed",
        message: `The agent called ${listSome(found.missedStubs, 3, String)} with other arguments than in the job, so the case's stub did not answer.`,
        hint: "Take the arguments that vary out of the stub's args.",
      });
    const leftOut = found?.recording && whyLeftOut(found.recording, draft);
    if (leftOut) context.workspace.warn(leftOut);
    const written = await place.write(final.case, label, leftOut ? undefined : found?.recording);
    return { ...shown, ...final, outcome: { label, failed, scored, attempts, ...written } };
  };
  return { draft, preview: shown, carryOut };
}

function whyLeftOut(
  { trace, ...cassettes }: NonNullable<Reproduction["recording"]>,
  draft: KeptDraft,
): Fault | undefined {
  const code = "keep.cassette-left-out";
  if (draft.redaction.isIn(cassettes)) {
    const message = "The failing attempt's cassette holds a redacted value or a secret, so it is left out.";
    return {
      code,
      message,
      hint: "Run the case live, or record it yourself once the agent's tools no longer return that value.",
    };
  }
  // A data subject's cassette stays out of git.
  const tools = draft.kept.subject ? [] : unpreviewedIn(trace, [draft.fields, draft.supplied]);
  if (tools.length === 0) return undefined;
  const message = `The failing attempt's cassette is left out: the preview does not show what ${listSome(tools, 3, String)} returned this time.`;
  return {
    code,
    message,
    hint: "Run the case live, or record it with --record and read the cassette before you commit it.",
  };
}

export function checkConfirmed({ isPersonal }: SourceJob, { confirmShared, confirmSubject }: KeepRequest): void {
  if (isPersonal && !confirmSubject) {
    throw usageError(
      "keep.confirm-subject",
      "The job is about a data subject. Its case stays on this machine, and its input is sent to the model again.",
      { hint: "Look at it with --preview, then add --confirm-subject." },
    );
  }
  if (!isPersonal && !confirmShared) {
    throw usageError(
      "keep.confirm-shared",
      "The case becomes part of the project's source, which everyone with the repository or its package can read.",
      { hint: "Look at it with --preview, then add --confirm-shared." },
    );
  }
}
