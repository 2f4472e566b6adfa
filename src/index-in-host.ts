/** What `import "stillpass"` gives in a host. An eval records no jobs, so `record()` does nothing and loads nothing. */
import type { record as recordInProduction } from "./jobs/record/record.js";

export * from "./library.js";

export const record: typeof recordInProduction = Object.assign(<Run>(_agent: string, run: Run): Run => run, {
  about(): void {},
  async flush(): Promise<void> {},
});
