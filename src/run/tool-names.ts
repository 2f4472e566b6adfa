import type { Fault } from "../base/errors.js";
import type { SuiteSpec } from "../suite/manifest.js";
import { closest } from "../suite/spelling.js";

/** A rule against a misspelt tool can never be broken, so it would pass for good. `offered` are the tools that models were given. */
export function misspeltTools({ file, cases }: SuiteSpec, offered: ReadonlySet<string>): Fault[] {
  if (offered.size === 0) return [];
  const known = [...offered].flatMap((name) => [name, name.replace(/^mcp__.*__/, "")]);
  const named = cases.flatMap(({ expect }) => [
    ...(expect?.tools?.forbidden ?? []).map(({ name }) => name),
    ...Object.keys(expect?.tools?.invariants ?? {}),
  ]);
  return [...new Set(named)].flatMap((name) => {
    const meant = known.includes(name) ? undefined : closest(name, known);
    if (meant === undefined) return [];
    const message = `The agent has no tool "${name}", so the rule against it can never be broken.`;
    return { code: "suite.unknown-tool", file, message, hint: `Did you mean "${meant}"?` };
  });
}
