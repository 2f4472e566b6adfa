/** What `traced()` does inside a host. */
import { copyJson } from "../../../base/json.js";
import { DEFAULT_STUB, ownStub } from "../../../gateway/shadow/access.js";
import { isCodeRef } from "../../../suite/serialize.js";
import { TRACER, type TracedStep, type Tracer } from "../../../trace/traced.js";
import { beginCall, type CallSite, tape } from "../../traced/call.js";
import { settle } from "../../traced/run-traced.js";
import { argumentsOf } from "../../traced/values.js";
import type { Link, Place } from "../connection.js";
import type { Stage } from "../prepare-suite.js";
import { answerFromStub, shadowedAttempt } from "./stubs.js";

/** `stageOf` gives nothing until the host is prepared for attempts. */
export function installTracer(link: Link, stageOf: () => Stage | undefined): void {
  function siteOf(place: Place | undefined): CallSite {
    const access = stageOf()?.suite.agent.access ?? link.start.importShadow?.access;
    const shadowed = place ? shadowedAttempt(link) : link.start.importShadow;
    return {
      when: place ? whenOf(link, place) : "import",
      shadow: shadowed && { access },
      recording: place?.attempt.order.recording,
      recorded: place?.attempt.order.recorded,
      masker: link.masker,
      inside: place?.span,
      newSpanId: () => link.newSpanId(),
      report: (sighting) => link.report(sighting, place),
    };
  }

  function stubAnswer({ name, kind }: TracedStep, args: unknown[], { shadow }: CallSite): unknown {
    const [stage, attempt] = [stageOf(), shadowedAttempt(link)];
    if (stage && attempt) return answerFromStub(stage, attempt, name, argumentsOf(kind, args));
    // A stub that is a function needs an attempt.
    const stub = ownStub(shadow?.access, name);
    return stub === undefined || isCodeRef(stub) ? DEFAULT_STUB : copyJson(stub);
  }

  const tracer: Tracer = (step, args, run) => {
    const place = link.here();
    const site = siteOf(place);
    const { by, span, end } = beginCall(step, () => argumentsOf(step.kind, args), site);
    const answer = (): unknown => {
      if (by === "function") return run();
      if (by !== "stub") return tape.replayed(by);
      return step.async ? (async () => stubAnswer(step, args, site))() : stubAnswer(step, args, site);
    };
    const inSpan = place && span ? () => link.context.run({ attempt: place.attempt, span }, answer) : answer;
    return settle(inSpan, end, tape) as ReturnType<typeof run>;
  };
  const announced = new Set<string>();
  tracer.onWrap = (name) => {
    if (!announced.has(name)) link.channel.send({ type: "wrap", name });
    announced.add(name);
  };
  Object.assign(globalThis, { [TRACER]: tracer });
}

function whenOf(link: Link, { attempt, aside }: Place): CallSite["when"] {
  if (!link.running.has(attempt.order.id)) return "late";
  if (attempt.phase === "agent" && attempt.answered !== "earlier") return "turn";
  if (!link.context.getStore()) return "unknown";
  return aside ? "aside" : "late";
}
