const BRAND = Symbol.for("stillpass.undecided");

/** Thrown by a check that cannot decide, through no fault of the agent. It gives an `error`, not a failure. */
export class CheckUndecided extends Error {
  override readonly name = "Undecided";
  readonly [BRAND] = true;

  /** Also true for an error from another copy of this library. */
  static is(value: unknown): value is CheckUndecided {
    return value instanceof Error && BRAND in value;
  }
}
