// evalite runs on Vitest, and reads this too.
import { concurrency } from "./work.js";

export default {
  test: {
    pool: "threads",
    isolate: false,
    cache: false,
    maxConcurrency: concurrency,
    sequence: { concurrent: true },
    testTimeout: 300_000,
  },
};
