import { projectError } from "../../base/errors.js";
import type { ResolvedPolicy } from "../../suite/options/policy.js";
import type { CodeRef, ModuleSpec } from "../../suite/references.js";
import { NO_POLICY } from "../../suite/resolve/profile.js";
import type { LivePolicy } from "../shared.js";

/** Puts each hook's function in place of the reference to it. */
export async function withHooks(
  policy: ResolvedPolicy = NO_POLICY,
  find: (ref: CodeRef | ModuleSpec) => unknown,
): Promise<LivePolicy> {
  const hooks = Object.entries(policy.hooks).map(async ([name, hook]) => {
    const run = await find(hook.run);
    if (typeof run === "function") return [name, { ...hook, run }];
    throw projectError({ code: "policy.missing-hook", message: `The hook "${name}" names no exported function.` });
  });
  return { ...policy, hooks: Object.fromEntries(await Promise.all(hooks)) };
}
