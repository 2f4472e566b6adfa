/** The files that `run`, `show` and `diff` can write. Each entry is an option of all three. */

import type { StoredRun } from "../artifact/format.js";
import type { Problem } from "../artifact/problems.js";
import type { Fault } from "../base/errors.js";

/** All that a command found. With no run, a problem says why. */
export interface ReportData {
  runs: StoredRun[];
  problems: Problem[];
  warnings: Fault[];
}

/** Gives one file for all suites, in pieces. */
export type Render = (findings: ReportData) => Iterable<string>;

export const FORMATS = {
  junit: { holds: "JUnit XML", load: async () => (await import("./junit.js")).junit },
  markdown: {
    holds: "Markdown for a job summary or a comment",
    load: async () => (await import("./markdown.js")).markdown,
  },
} satisfies Record<string, { holds: string; load(): Promise<Render> }>;
