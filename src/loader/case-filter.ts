import type { RunSelection } from "../artifact/index.js";
import { some } from "../artifact/index.js";
import { usageError } from "../base/errors.js";
import type { CaseSpec } from "../suite/manifest.js";
import { closest, suggest } from "../suite/spelling.js";

type Filter = Pick<RunSelection, "cases" | "tags">;
type FilterableCase = Pick<CaseSpec, "name" | "tags">;

/** A case is chosen when it has one of the names and one of the tags. */
export function caseFilter({ cases = [], tags = [] }: Filter): (testCase: FilterableCase) => boolean {
  const patterns = cases.map(
    (name) => new RegExp(`^${name.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, ".*")}$`, "is"),
  );
  return (testCase) =>
    (cases.length === 0 || patterns.some((pattern) => pattern.test(testCase.name))) &&
    (tags.length === 0 || tags.some((tag) => testCase.tags?.includes(tag)));
}

/** A filter that chooses nothing is a mistake, and must not pass as an empty success. */
export function checkFilter(filter: Filter, all: readonly FilterableCase[]): void {
  const refuse = (what: string, hint?: string): never => {
    throw usageError("usage.no-match", `${what} matches no case.`, { hint });
  };
  for (const name of filter.cases ?? []) {
    if (all.some(caseFilter({ cases: [name] }))) continue;
    refuse(`--case "${name}"`, wayToCase(name, all));
  }
  for (const tag of filter.tags ?? []) {
    if (!all.some(caseFilter({ tags: [tag] })))
      refuse(`--tag "${tag}"`, suggest(tag, [...new Set(all.flatMap((one) => one.tags ?? []))]));
  }
  if (!all.some(caseFilter(filter))) refuse("--case together with --tag");
}

function wayToCase(name: string, all: readonly FilterableCase[]): string {
  if (all.some(caseFilter({ cases: [`*${name}*`] }))) return `For part of a name, write "*${name}*".`;
  const names = all.map((one) => one.name);
  const meant = closest(name, names.slice(0, 1000));
  return meant === undefined ? `There are ${some(names)}.` : `Did you mean "${meant}"?`;
}
