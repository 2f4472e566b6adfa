import type { ContentfulStatusCode } from "hono/utils/http-status";
import { StillpassError } from "../../base/errors.js";

/** A request that is not served, and why. */
export class HttpError extends Error {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string) {
    super(message);
    this.status = status;
  }
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new HttpError(404, `There is no such ${what}.`);
  return value;
}

/** The work's result, or the error that is the user's to fix. */
export async function orFault<Result>(work: () => Result | Promise<Result>): Promise<Result | StillpassError> {
  try {
    return await work();
  } catch (thrown) {
    if (StillpassError.is(thrown)) return thrown;
    throw thrown;
  }
}
