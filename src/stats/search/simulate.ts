import { Search, type SearchProblem } from "./search.js";
import type { Probe, SearchFinding } from "./types.js";

/** Runs a search to its end, with `attempt` in place of an agent. */
export function simulateSearch<Configuration>(
  problem: SearchProblem<Configuration>,
  attempt: (probe: Probe<Configuration>) => boolean | null,
  onBatch?: (probes: Probe<Configuration>[]) => void,
): SearchFinding<Configuration> {
  const search = new Search(problem);
  for (let probes = search.next(); probes.length > 0; probes = search.next()) {
    onBatch?.(probes);
    search.record(probes.map(attempt));
  }
  return search.finding();
}
