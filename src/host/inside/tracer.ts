/** What `traced()` does inside a host: it reports each call, and in a replay answers from the recording. */
import { canonicalJson, type Json } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import { describeDifferences } from "../../gateway/cassette/difference.js";
import type { RecordedStep } from "../../gateway/cassette/format.js";
import type { RecordedSteps } from "../../gateway/cassette/playback.js";
import { blanker, mapStrings } from "../../gateway/cassette/volatile.js";
import type { CodeOutcome, SpanStart } from "../../trace/recorder.js";
import { TRACER, type Tracer } from "../../trace/traced.js";
import type { Link } from "./link.js";

export function installTracer(link: Link): void {
  let spans = 0;
  const tracer: Tracer = ({ name, kind, replay }, args, run) => {
    const place = link.here();
    if (place?.attempt.phase !== "agent") return run();
    const id = `${link.start.id}.${++spans}`;
    let async = false;
    const end = (outcome: CodeOutcome): void => link.report({ type: "span-end", span: id, outcome, async }, place);
    const succeed = <T>(value: T): T => {
      end({ result: value === undefined ? undefined : toJson(value) });
      return value;
    };
    const fail = (thrown: unknown): never => {
      end({ error: messageOf(thrown) });
      throw thrown;
    };
    // Frameworks pass a tool its arguments first, and then options of their own.
    const single = args.length === 1 || (kind === "tool" && typeof args[0] === "object");
    const span = { id, inside: place.span, kind, name, args: toJson(single ? args[0] : args) };
    link.report({ type: "span-start", span }, place);
    try {
      const { recorded } = place.attempt.order;
      const step = recorded && replay ? takeRecorded(recorded, span, link) : undefined;
      if (typeof step === "string") {
        link.report({ type: "replay-miss", miss: step }, place);
        throw new Error(`Stillpass: cassette miss: ${step}`);
      }
      const result = step?.outcome
        ? (replayed(step.outcome, step.async) as ReturnType<typeof run>)
        : link.context.run({ attempt: place.attempt, span: id }, run);
      async = result instanceof Promise;
      return result instanceof Promise ? (result.then(succeed, fail) as typeof result) : succeed(result);
    } catch (thrown) {
      return fail(thrown);
    }
  };
  Object.assign(globalThis, { [TRACER]: tracer });
}

/** Each recorded step answers once. Without one, returns how the call differs from the nearest. */
function takeRecorded(
  { steps, volatile }: RecordedSteps,
  { name, args }: SpanStart,
  link: Link,
): RecordedStep | string {
  const blank = blanker(volatile.days, volatile.ignore);
  const comparable = (value: Json): Json => mapStrings(link.masker.value(value), blank);
  const sent = comparable(args);
  const index = steps.findIndex(
    (step) => step.name === name && canonicalJson(comparable(step.args)) === canonicalJson(sent),
  );
  const [step] = index < 0 ? [] : steps.splice(index, 1);
  if (step) return step;
  const nearest = steps.find((other) => other.name === name);
  if (!nearest) return `the recording has no further call of the traced step "${name}".`;
  return `the traced step "${name}" got other arguments.\n${describeDifferences(comparable(nearest.args), sent).join("\n")}`;
}

function replayed(outcome: CodeOutcome, async: boolean | undefined): unknown {
  if (!("error" in outcome)) return async ? Promise.resolve(outcome.result) : outcome.result;
  if (async) return Promise.reject(new Error(outcome.error));
  throw new Error(outcome.error);
}

/** Recording must never break the code that it records. */
export function toJson(value: unknown): Json {
  try {
    return JSON.parse(JSON.stringify(value, (_key, item) => plain(item)) ?? "null");
  } catch (thrown) {
    return `[not JSON: ${messageOf(thrown).split("\n")[0]}]`;
  }
}

function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}
