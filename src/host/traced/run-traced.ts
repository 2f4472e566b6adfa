import { messageOf } from "../../base/text.js";
import type { TracedCall } from "./call.js";
import { outcomeOf } from "./values.js";

type ReplayedSteps = Pick<typeof import("./replayed-steps.js"), "keptResult" | "keptError">;

/** Runs what answers a JavaScript function's call, and tells `end` how that went, at once or when its promise settles. */
export function runTraced<Result>(answer: () => Result, end: TracedCall["end"], cassette: ReplayedSteps): Result {
  if (!end) return answer();
  let async: true | undefined;
  const succeed = <T>(value: T): T => {
    end(outcomeOf(value), () => ({ async, ...cassette.keptResult(value) }));
    return value;
  };
  const fail = (thrown: unknown): never => {
    end({ error: messageOf(thrown) }, () => ({ async, ...cassette.keptError(thrown) }));
    throw thrown;
  };
  let result: Result;
  try {
    result = answer();
  } catch (thrown) {
    return fail(thrown);
  }
  if (!(result instanceof Promise)) return succeed(result);
  async = true;
  return result.then(succeed, fail) as Result;
}
