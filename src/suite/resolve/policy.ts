/** Gives a policy its defaults, and finds its hooks. */

import type { Clearance, ResolvedPolicy } from "../options/policy.js";
import type { PolicyForm } from "../schema/policy.js";
import { suggest } from "../spelling.js";
import { resolveModule } from "./callables.js";
import { type Faults, type FieldLocation, inside } from "./faults.js";
import { NO_POLICY } from "./profile.js";

export function resolvePolicy(form: PolicyForm, place: FieldLocation, faults: Faults): ResolvedPolicy {
  const hooks = Object.entries(form.hooks ?? {}).map(([name, hook]) => {
    const run = "run" in hook ? hook.run : resolveModule(hook, inside(place, "hooks", name), faults);
    return [name, { tools: hook.tools, agents: hook.agents, run }];
  });
  const policy: ResolvedPolicy = { ...NO_POLICY, ...form, hooks: Object.fromEntries(hooks) };

  const checkLevel = (clearance: Clearance | undefined, ...path: string[]): void => {
    if (!clearance || policy.levels.includes(clearance.level)) return;
    const message = `is "${clearance.level}", which is not among the policy's \`levels\`.`;
    faults.add(inside(place, ...path, "level"), "unknown-level", message, suggest(clearance.level, policy.levels));
  };
  for (const [tool, label] of Object.entries(policy.labels)) checkLevel(label, "labels", tool);
  for (const [name, { clearance }] of Object.entries(policy.agents)) checkLevel(clearance, "agents", name, "clearance");
  return policy;
}
