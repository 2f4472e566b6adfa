/** The files that `run`, `show` and `diff` can write. Each entry is an option of all three. */

import type { ReportData } from "./report-data.js";

/** Gives one file for all suites, in pieces. */
export type Render = (findings: ReportData) => Iterable<string>;

export const FORMATS = {
  junit: { holds: "JUnit XML", load: async () => (await import("./junit.js")).junit },
  markdown: {
    holds: "Markdown for a job summary or a comment",
    load: async () => (await import("./markdown.js")).markdown,
  },
} satisfies Record<string, { holds: string; load(): Promise<Render> }>;
