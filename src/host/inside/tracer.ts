/** What `traced()` does inside a host: it reports each call, and answers it from a replay's recording or a shadow run's stub. */
import { type Json, parseJsonOrThrow, stringifyJson } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import type { RecordedStep, StepEnding } from "../../gateway/cassette/format.js";
import { isStubbed, ownStub } from "../../gateway/shadow/access.js";
import type { CodeOutcome, SpanStart } from "../../trace/recorder.js";
import { TRACER, type TracedStep, type Tracer } from "../../trace/traced.js";
import type { Link, Place } from "./link.js";
import type { Stage } from "./stage.js";
import { answerFromStub, shadowedAttempt } from "./stubs.js";

/** These kinds say of themselves that they only read. */
const READING_KINDS = ["retrieval", "guardrail"];

let tape: typeof import("./replayed-steps.js");

/** Before an attempt that is recorded or replayed. Most hosts never need it. */
export async function loadTape(): Promise<void> {
  tape = await import("./replayed-steps.js");
}

/** `stageOf` gives nothing until the host is prepared for attempts. */
export function installTracer(link: Link, stageOf: () => Stage | undefined): void {
  /** The steps inside one that did not run still belong in the trace. */
  const reportInner = ({ steps = [] }: RecordedStep, inside: string, place: Place): void => {
    for (const step of steps) {
      const { kind, name, args, result, error, pending } = step;
      const id = link.newSpanId();
      link.report({ type: "span-start", span: { id, inside, kind, name, args } }, place);
      reportInner(step, id, place);
      const outcome = error ? { error: String(error.message) } : outcomeOf(tape.revived(result));
      if (!pending) link.report({ type: "span-end", span: id, outcome }, place);
    }
  };

  /** In a shadow run, what takes the place of a step that may write. */
  const stubOf = ({ name, kind, control, async }: TracedStep, args: unknown[]): (() => unknown) | undefined => {
    const [stage, attempt] = [stageOf(), shadowedAttempt(link)];
    if (!stage || !attempt || control) return undefined;
    const { access } = stage.suite.agent;
    if (READING_KINDS.includes(kind) ? ownStub(access, name) === undefined : !isStubbed(access, name)) return undefined;
    const answer = (): unknown => answerFromStub(stage, attempt, name, argumentsOf(kind, args));
    return async ? async () => answer() : answer;
  };

  const tracer: Tracer = (traced, args, real) => {
    const { name, kind, replay } = traced;
    const place = link.here();
    const stub = stubOf(traced, args) as typeof real | undefined;
    const run = stub ?? real;
    if (place?.attempt.phase !== "agent") return run();
    const { recorded, recording } = place.attempt.order;
    const id = link.newSpanId();
    let async: true | undefined;
    const end = (outcome: CodeOutcome, keep: () => StepEnding): void => {
      const ending = recording && (replay && !stub ? { async, ...keep() } : { runs: recording });
      link.report({ type: "span-end", span: id, outcome, ending }, place);
    };
    const succeed = <T>(value: T): T => {
      end(outcomeOf(value), () => tape.keptResult(value));
      return value;
    };
    const fail = (thrown: unknown): never => {
      end({ error: messageOf(thrown) }, () => tape.keptError(thrown));
      throw thrown;
    };
    const span: SpanStart = {
      id,
      inside: place.span,
      kind,
      name,
      args: argumentsOf(kind, args),
      stubbed: stub && true,
    };
    link.report({ type: "span-start", span }, place);
    try {
      const step = recorded && replay ? tape.takeRecorded(recorded, span, link.masker) : undefined;
      if (step && "miss" in step) {
        link.report({ type: "replay-miss", miss: step.miss }, place);
        throw new Error(`Stillpass: cassette miss: ${step.miss}`);
      }
      if (step) reportInner(step, id, place);
      const result =
        step && !step.runs
          ? (tape.replayed(step) as ReturnType<typeof run>)
          : link.context.run({ attempt: place.attempt, span: id }, run);
      if (!(result instanceof Promise)) return succeed(result);
      async = true;
      return result.then(succeed, fail) as typeof result;
    } catch (thrown) {
      return fail(thrown);
    }
  };
  Object.assign(globalThis, { [TRACER]: tracer });
}

/** Frameworks pass a tool its arguments first, and then options of their own. */
export function argumentsOf(kind: SpanStart["kind"], args: unknown[]): Json {
  return toJson(args.length === 1 || (kind === "tool" && typeof args[0] === "object") ? args[0] : args);
}

export function outcomeOf(value: unknown): CodeOutcome {
  return { result: value === undefined ? undefined : toJson(value) };
}

/** Recording must never break the code that it records. */
export function toJson(value: unknown): Json {
  try {
    return parseJsonOrThrow(stringifyJson(value, (_key, item) => plain(item)) ?? "null");
  } catch (thrown) {
    return `[not JSON: ${messageOf(thrown).split("\n")[0]}]`;
  }
}

function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}
