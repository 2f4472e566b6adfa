import type { Problem, StoredRun } from "../artifact/index.js";
import type { Fault } from "../base/errors.js";
import type { SearchResult } from "../explain/search-result.js";

/** All that a command found. With no run, a problem says why. */
export interface ReportData {
  runs: StoredRun[];
  /** What `why` found for those that are red gates. */
  searches?: SearchResult[];
  problems: Problem[];
  warnings: Fault[];
}

export function searchFor(
  searches: readonly SearchResult[] | undefined,
  { head }: StoredRun,
): SearchResult | undefined {
  return searches?.find(({ gate }) => gate?.run === head.id);
}
