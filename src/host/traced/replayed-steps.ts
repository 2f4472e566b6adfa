/** How a `traced()` call is kept for a replay, and given back in one. */
import {
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  parseJsonOrThrow,
  stringifyJson,
} from "../../base/json.js";
import type { Masker } from "../../base/mask.js";
import { messageOf } from "../../base/text.js";
import type { CassetteMiss, RecordedStep, RecordedSteps, StepEnding } from "../../gateway/index.js";
import { describeDifferences, Scrubber, volatileReplacer } from "../../gateway/index.js";
import type { SpanStart } from "../../trace/recorder.js";

/** What JSON would lose, as `{ "$Date": … }` and so on. */
const REVIVERS: Record<string, (kept: never) => unknown> = {
  $Date: (time: string) => new Date(time),
  $Map: (entries: [unknown, unknown][]) => new Map(entries),
  $Set: (items: unknown[]) => new Set(items),
  $BigInt: (digits: string) => (/^-?\d+$/.test(digits) ? BigInt(digits) : digits),
};

function tagged(this: Record<string, unknown>, key: string, json: unknown): unknown {
  const value = this[key];
  if (value instanceof Date) return { $Date: json };
  if (value instanceof Map) return { $Map: [...value] };
  if (value instanceof Set) return { $Set: [...value] };
  return typeof value === "bigint" ? { $BigInt: String(value) } : json;
}

export function revived(kept: Json | undefined): unknown {
  if (Array.isArray(kept)) return kept.map(revived);
  if (!isObject(kept)) return kept;
  const fields = mapValues(kept, revived);
  const [tag = ""] = Object.keys(fields);
  return Object.hasOwn(REVIVERS, tag) ? REVIVERS[tag]?.(fields[tag] as never) : fields;
}

export function keptResult(value: unknown): StepEnding {
  const held = Object(value);
  if (Symbol.asyncIterator in held || typeof held.next === "function" || held instanceof Response)
    return { lost: "a stream" };
  if (typeof held.then === "function") return { lost: "a lazy promise, which it must await" };
  try {
    if (typeof value === "function") return { lost: "a function" };
    return parseJsonOrThrow(stringifyJson({ result: value }, tagged));
  } catch {
    return { lost: "a value that is not JSON" };
  }
}

/** Agents tell errors apart by their name, `code` or `status`. */
export function keptError(thrown: unknown): StepEnding {
  const own = thrown instanceof Error ? [["name", thrown.name], ...Object.entries(thrown)] : [];
  const simple = own.filter(([, value]) => ["string", "number", "boolean"].includes(typeof value));
  return { error: { ...(Object.fromEntries(simple) as JsonObject), message: messageOf(thrown) } };
}

/** Each recorded step answers once. Without one, returns how the call differs from the nearest. */
export function takeRecorded(
  recorded: RecordedSteps,
  { name, args }: SpanStart,
  masker: Masker,
): RecordedStep | CassetteMiss {
  const scrubber = new Scrubber(masker, recorded.locals);
  const blank = volatileReplacer(recorded.days, recorded.ignore);
  const { stored, secrets } = scrubber.question(args);
  const sent = scrubber.comparable(stored, blank);
  const key = canonicalJson(sent);
  const named = recorded.steps.filter((step) => step.name === name);
  // A step that runs needs no answer, so its arguments may differ.
  const step =
    named.find((one) => canonicalJson(scrubber.comparable(one.args, blank)) === key) ?? named.find(({ runs }) => runs);
  if (step?.lost) {
    const way = "Wrap a function that returns data, or give it replay: false (in Python, replay=False).";
    return { miss: `the traced step "${name}" cannot be replayed, since it returned ${step.lost}. ${way}` };
  }
  if (step) {
    recorded.steps.splice(recorded.steps.indexOf(step), 1);
    const inner = (one: RecordedStep): RecordedStep => ({
      ...scrubber.restored(one, []),
      steps: one.steps?.map(inner),
    });
    return { ...scrubber.restored(step, secrets), steps: step.steps?.map(inner) };
  }
  if (!named[0]) return { miss: `the recording has no further call of the traced step "${name}".` };
  const how = describeDifferences(scrubber.comparable(named[0].args, blank), sent);
  return { miss: `the traced step "${name}" got other arguments.\n${how.join("\n")}` };
}

export function replayed({ result, error, async, pending }: StepEnding): unknown {
  if (pending) return new Promise(() => {});
  if (!error) return async ? Promise.resolve(revived(result)) : revived(result);
  const thrown = Object.assign(new Error(), error);
  if (async) return Promise.reject(thrown);
  throw thrown;
}
