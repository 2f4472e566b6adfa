import { AsyncLocalStorage } from "node:async_hooks";
import { onTestFinished as onCurrentTestFinished, type TestContext, test } from "vitest";

const running = new AsyncLocalStorage<TestContext>();

/** Vitest's own goes by the test that started last, which is the wrong one among those that overlap. */
export const onTestFinished: typeof onCurrentTestFinished = (...args) =>
  (running.getStore()?.onTestFinished ?? onCurrentTestFinished)(...args);

/** A test that runs beside its overlapping neighbours. In it, use the `onTestFinished` above, and no `expect.poll`. */
export function overlapping(name: string, work: () => unknown, timeout?: number) {
  test.concurrent(name, (context) => running.run(context, work), timeout);
}
