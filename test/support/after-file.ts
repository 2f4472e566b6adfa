/** A setup file. Test files share a worker and its modules, so an `afterAll` in a helper would run for only the first. */
import { afterAll, vi } from "vitest";

const CLEANUPS = Symbol.for("stillpass.test-cleanups");
const shared = globalThis as { [CLEANUPS]?: (() => unknown)[] };
shared[CLEANUPS] ??= [];

/** Runs once the test file that is running has ended. */
export function afterFile(cleanup: () => unknown) {
  shared[CLEANUPS].push(cleanup);
}

afterAll(async () => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  for (const cleanup of shared[CLEANUPS].splice(0)) await cleanup();
});
