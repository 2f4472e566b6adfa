/** The runner's side of `traced()` in a program: Python's `stillpass_tracer.py`, or Node's `program-tracer.ts`. */
import type { Json } from "../../base/json.js";
import type { Session, StepEnding } from "../../gateway/index.js";
import { DEFAULT_STUB, hasCaseStub, ownStub } from "../../gateway/index.js";
import { isCodeRef } from "../../suite/serialize.js";
import type { CodeOutcome } from "../../trace/recorder.js";
import type { TracedStep } from "../../trace/traced.js";
import { beginCall, type CallSite, loadReplayedSteps, recordedOutcome, type TracedCall } from "./call.js";
import { type CallOrigin, writeOrigin } from "./origin.js";

export type ProgramMessage =
  | { type: "wrap"; name: string }
  | { type: "begin"; step: TracedStep; args: Json }
  | { type: "end"; span: string; outcome: CodeOutcome; ending: StepEnding };

/** Without an `answer`, the function runs. With a `span`, its end is to be reported, and with `keep` also for a cassette. */
export interface BeginReply {
  answer?: StepEnding;
  span?: string;
  keep?: boolean;
  /** For the requests that the function makes. */
  origin?: string;
}

/** The traced calls of one host's programs. */
export class ProgramCalls {
  readonly #open = new Map<string, TracedCall>();
  #spans = 0;

  async begin(
    { step, args }: Extract<ProgramMessage, { type: "begin" }>,
    origin: CallOrigin,
    session: Session,
    site: Omit<CallSite, "newSpanId">,
  ): Promise<BeginReply> {
    if (site.recorded) await loadReplayedSteps();
    const call = beginCall(step, () => args, { ...site, newSpanId: () => `program.${++this.#spans}` });
    const { by, span } = call;
    if (by === "function") {
      if (!span) return {};
      this.#open.set(span, call);
      return { span, keep: site.recording === true, origin: writeOrigin({ ...origin, span }) };
    }
    if (by !== "stub") {
      if (!by.pending) call.end?.(recordedOutcome(by), () => by);
      return { answer: by };
    }
    const stub = ownStub(site.shadow?.access, step.name);
    const fixed = stub === undefined || isCodeRef(stub) ? DEFAULT_STUB : stub;
    const asksHost = isCodeRef(stub) || hasCaseStub(site.shadow?.caseStubs, step.name, args);
    const outcome = asksHost && session.shadow ? await session.shadow.callStub(step.name, args) : { result: fixed };
    call.end?.(outcome, () => ({}));
    const ending = "error" in outcome ? { error: { message: outcome.error } } : outcome;
    return { answer: { async: step.async || undefined, ...ending } };
  }

  end({ span, outcome, ending }: Extract<ProgramMessage, { type: "end" }>): void {
    this.#open.get(span)?.end?.(outcome, () => ending);
    this.#open.delete(span);
  }
}
