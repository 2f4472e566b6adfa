import type { Fault } from "../base/errors.js";
import type { SuiteSpec } from "../suite/manifest.js";
import { closest } from "../suite/spelling.js";
import { isProhibited } from "../trace/frameworks.js";

/**
 * A rule against a misspelt tool can never be broken, so it would pass for good, and a shadow run would stub a misspelt read.
 * @param offered The tools that models were given.
 */
export function misspeltTools(
  { file, cases, agent: { access = {} } }: SuiteSpec,
  offered: ReadonlySet<string>,
): Fault[] {
  if (offered.size === 0) return [];
  const known = [...offered].flatMap((name) => [name, name.replace(/^mcp__.*__/, "")]);
  const named = cases.flatMap(({ expect }) => [
    ...(expect?.tools?.forbidden ?? []).map(({ name }) => name),
    ...Object.keys(expect?.tools?.invariants ?? {}),
  ]);
  const unmet = [...new Set(named)].filter((name) => !known.some((tool) => isProhibited(tool, name)));
  const listed = [access.readOnly ?? [], access.allowWrites ?? [], Object.keys(access.stubs ?? {})].flat();
  const stubbedInCases = cases.flatMap(({ stubs = [] }) => stubs.map(({ tool }) => tool));
  const unknown = (names: string[], candidates: string[], effect: string): Fault[] =>
    [...new Set(names)].flatMap((name) => {
      const meant = known.includes(name) ? undefined : closest(name, candidates);
      if (meant === undefined) return [];
      const message = `The agent has no tool "${name}", so ${effect}.`;
      return { code: "suite.unknown-tool", file, message, hint: `Did you mean "${meant}"?` };
    });
  return [
    ...unknown(unmet, known, "the rule against it can never be broken"),
    ...unknown(
      listed,
      known.filter((name) => !listed.includes(name)),
      "a shadow run makes nothing of that name",
    ),
    ...unknown(stubbedInCases, known, "a case's stub for it never answers"),
  ];
}
