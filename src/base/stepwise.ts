/** Work that yields after each case, so that a server can answer others meanwhile. */
export type Stepwise<Result> = Generator<void, Result>;

export function atOnce<Result>(work: Stepwise<Result>): Result {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}
