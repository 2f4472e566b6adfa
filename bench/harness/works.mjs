/** `calls`: model calls a case. Works without any have an agent that echoes. `sdk`: the AI SDK makes them. */
export const WORKS = [
  { name: "one", cases: 1, calls: 0, concurrency: 8 },
  { name: "echo", cases: 10_000, calls: 0, concurrency: 8 },
  { name: "model", cases: 1000, calls: 3, concurrency: 64 },
  { name: "sdk", cases: 1000, calls: 3, concurrency: 64, sdk: true },
  { name: "sdk-8", cases: 200, calls: 3, concurrency: 8, sdk: true },
  { name: "large", cases: 100_000, calls: 0, concurrency: 8 },
];

const againstPeer = (work, figure) => (of) => of(work, "stillpass")[figure] / of(work, "vitest-evals")[figure];

/** `of(work, tool)` gives `{ seconds, mib }`, which are NaN where nothing was measured. */
export const TARGETS = [
  { name: "one: time, to vitest-evals", most: 0.5, ratio: againstPeer("one", "seconds") },
  { name: "echo: time, to vitest-evals", most: 0.5, ratio: againstPeer("echo", "seconds") },
  { name: "echo: memory, to vitest-evals", most: 0.5, ratio: againstPeer("echo", "mib") },
  {
    name: "model, shared isolation: time above the bare script, to vitest-evals",
    most: 0.5,
    ratio(of) {
      const above = (tool) => of("model", tool).seconds - of("model", "bare").seconds;
      return above("vitest-evals") > 0 ? above("stillpass-shared") / above("vitest-evals") : Number.NaN;
    },
  },
  { name: "model, default isolation: time, to vitest-evals", most: 1.15, ratio: againstPeer("model", "seconds") },
  {
    name: "large: time, to our own echo",
    most: 11,
    ratio: (of) => of("large", "stillpass").seconds / of("echo", "stillpass").seconds,
  },
];
