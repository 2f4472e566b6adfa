import type { CaseResult, StoredRun } from "./format.js";

/** Finds a case of a run by its name. */
export type CaseFinder = (name: string) => CaseResult | undefined;

/** `names` are those of its cases, in order, unless some have since been erased. */
export function caseFinder(run: StoredRun, names: string[] = []): CaseFinder {
  const present = names.length === run.head.summary.cases ? names : Array.from(run.cases(), ({ name }) => name);
  const indexes = new Map(present.map((name, index) => [name, index]));
  return (name) => {
    const index = indexes.get(name);
    return index === undefined ? undefined : [...run.cases([index])][0];
  };
}
