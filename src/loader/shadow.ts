/** What the commands ask about a shadow run. */

import type { RunSelection } from "../artifact/index.js";
import { type Fault, usageError } from "../base/errors.js";
import type { Offered } from "../gateway/index.js";
import { accessOf, isAlwaysShadowed, ownStub } from "../gateway/index.js";
import { bypassesGateway, bypassFault } from "../host/index.js";
import type { SuiteSpec } from "../suite/manifest.js";
import { suggest } from "../suite/spelling.js";
import { isNamed } from "../trace/frameworks.js";

export interface ClassedTool {
  name: string;
  class: "read-only" | "allowed" | "control" | "stubbed" | "withheld";
  /** The tool answers from a stub of the user's. */
  ownStub?: true;
}

/** Which cases are shadowed: all, only those that are kept from production or have stubs, or none. */
export function shadowScope({ settings, cases }: SuiteSpec, { shadow }: RunSelection): "all" | "kept" | undefined {
  if (shadow || settings.shadow) return "all";
  return cases.some(isAlwaysShadowed) ? "kept" : undefined;
}

export function refuseUnobserved(spec: SuiteSpec, selection: RunSelection): void {
  const scope = shadowScope(spec, selection);
  if (!scope || selection.allowUnobserved || !bypassesGateway(spec.agent)) return;
  const { code, message, file, hint } = bypassFault(spec);
  const why = scope === "kept" ? " Its cases from production, or with stubs, are always shadowed." : "";
  throw usageError(code, message + why, { file, hint });
}

/**
 * How a shadow run treats each tool that the suite names. Any other is stubbed, unless the wire shows it to be a control tool.
 * @param alsoKnown Further tools, such as a declared agent's.
 */
export function classedTools(
  { agent: { access }, cases, alteration }: SuiteSpec,
  alsoKnown: readonly (string | { name: string; control?: boolean })[] = [],
): ClassedTool[] {
  const known = alsoKnown.map((tool) => (typeof tool === "string" ? { name: tool } : tool));
  const expected = cases.flatMap(({ expect: { tools = {} } = {} }) => [
    ...[tools.required, tools.forbidden, tools.ordered].flatMap((matches = []) => matches.map(({ name }) => name)),
    ...Object.keys(tools.invariants ?? {}),
  ]);
  const withheld = alteration?.withholdTool;
  const listed = [access?.readOnly ?? [], access?.allowWrites ?? [], Object.keys(access?.stubs ?? {}), withheld ?? []];
  return [...new Set([...listed.flat(), ...known.map(({ name }) => name), ...expected])].sort().map((name) => {
    if (withheld !== undefined && isNamed(name, withheld)) return { name, class: "withheld" };
    if (known.some((tool) => tool.name === name && tool.control)) return { name, class: "control" };
    return { name, class: accessOf(access, name), ...(ownStub(access, name) !== undefined && { ownStub: true }) };
  });
}

/** Set when no request so far offered what is withheld, so that withholding it changed nothing. */
export function neverOffered({ alteration = {}, agent }: SuiteSpec, gateway: Offered): Fault | undefined {
  const { withholdTool: tool, withholdSkill: skill } = alteration;
  const fault = (kind: string, name: string, offered: Set<string>): Fault => ({
    code: "compare.never-offered",
    message: `The agent's model was never offered the ${kind} "${name}", so both arms ran the same agent.`,
    hint: suggest(name, [...offered]),
  });
  if (tool !== undefined && ![...gateway.offeredTools].some((name) => isNamed(name, tool)))
    return fault("tool", tool, gateway.offeredTools);
  // A declared agent loses its skill before any request is made.
  if (skill === undefined || "declared" in agent || gateway.offeredSkills.has(skill)) return undefined;
  return fault("skill", skill, gateway.offeredSkills);
}
