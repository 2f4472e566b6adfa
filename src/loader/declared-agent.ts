/** Completes a declared agent's spec with its skills and tools, and checks it against the policy. */
import type { Fault } from "../base/errors.js";
import { hashOf } from "../base/hash.js";
import { isLocalModel, policyConflicts, policyMisspellings } from "../declared/policy/conflicts.js";
import { isHidden, isLocal } from "../declared/policy/queries.js";
import type { Declarations } from "../suite/declaration.js";
import type { AgentSpec, ConfigSpec, SuiteSpec } from "../suite/manifest.js";
import { allJudges, modelName, splitModelName } from "../suite/models/helper-models.js";
import { providerFault, type Upstream } from "../suite/models/providers.js";
import { swapOf } from "../suite/models/swap.js";
import type { AccessSpec } from "../suite/options/access.js";
import type { ResolvedPolicy } from "../suite/options/policy.js";
import { Faults } from "../suite/resolve/faults.js";
import { NO_POLICY } from "../suite/resolve/profile.js";
import { addAccess } from "../suite/schema/access.js";
import { gatherSkills } from "../suite/skills/read.js";
import type { Workspace } from "./workspace.js";

export interface DeclarationContext {
  workspace: Workspace;
  config: ConfigSpec;
  upstreams: readonly Upstream[];
  needsKeys: boolean;
  /** Those that a profile or an arm swaps in. */
  models: Record<string, string>;
}

export async function declaredSuite(
  spec: SuiteSpec,
  declared: Declarations,
  where: DeclarationContext,
): Promise<SuiteSpec> {
  const { workspace, config, upstreams, needsKeys } = where;
  const policy = config.policy ?? NO_POLICY;
  const faults = new Faults();
  const agent = await completed(spec.agent, declared, policy, faults);
  const models = new Set(declared.flatMap(({ model, ownModel }) => (ownModel ? [] : model)));
  for (const fault of [
    ...[...models].flatMap((model) => providerFault(model, upstreams, needsKeys) ?? []),
    ...policyConflicts(policy, declared),
    ...judgeLeaks(spec, declared, policy),
    ...swapLeaks(declared, policy, where),
    ...(agent.skills === undefined ? [] : [SKILLS_TWICE]),
  ]) {
    faults.keep({ file: spec.file, ...fault });
  }
  if (faults.count > 0) throw faults.toError();
  for (const warning of faults.warnings) workspace.warn(warning);
  for (const warning of policyMisspellings(policy, declared)) workspace.warn({ file: config.file, ...warning });
  return { ...spec, agent };
}

const SKILLS_TWICE: Fault = {
  code: "suite.invalid",
  message: "`skills` is given for an agent that defineAgent made, which lists only those of its definition.",
  hint: "Name the folder there.",
};

export async function declaredAgent(agent: AgentSpec, declared: Declarations, config: ConfigSpec): Promise<AgentSpec> {
  const faults = new Faults();
  const whole = await completed(agent, declared, config.policy ?? NO_POLICY, faults);
  if (faults.count > 0) throw faults.toError();
  return whole;
}

/** Reads the skills into `declared`. */
async function completed(
  agent: AgentSpec,
  declared: Declarations,
  policy: ResolvedPolicy,
  faults: Faults,
): Promise<AgentSpec> {
  for (const one of declared) {
    const skills = await gatherSkills(one.skillFolders, faults);
    one.skills = Object.fromEntries(skills.map(({ name, hash }) => [name, hash]));
  }
  const listed = declared.flatMap(({ name, skills }) =>
    Object.entries(skills).filter(([skill]) => !isHidden(policy, name, skill)),
  );
  const access = withDeclaredAccess(agent.access, declared);
  const policyHash = hashOf({
    ...policy,
    hooks: Object.entries(policy.hooks).map(([name, hook]) => [name, { ...hook, run: null }]),
  });
  return { ...agent, declared, access, skillHashes: Object.fromEntries(listed), policyHash };
}

function withDeclaredAccess(given: AccessSpec = {}, declared: Declarations): AccessSpec {
  const tools = declared.flatMap((one) => one.tools);
  const unsafe = [...new Set(tools.flatMap(({ name, access }) => (access ? [] : name)))];
  const isSafeSomewhere = (name: string): boolean => tools.some((tool) => tool.name === name && tool.access);
  const { writing = unsafe.filter((name) => !isSafeSomewhere(name)) } = given;
  // Outside the agent's loop a tool is known by its name alone, which another agent may give to one that writes.
  const settled = [...unsafe, ...writing, ...(given.readOnly ?? []), ...(given.allowWrites ?? [])];
  const named = (wanted: string): string[] => [
    ...new Set(tools.flatMap(({ name, access }) => (access === wanted && !settled.includes(name) ? name : []))),
  ];
  const [readOnly, allowWrites] = [named("readOnly"), named("allowWrites")];
  return { ...addAccess(given, { readOnly, allowWrites }), byDefinition: [...readOnly, ...allowWrites], writing };
}

/** The gateway swaps a model after the agent has checked its own against the policy. */
function swapLeaks(declared: Declarations, policy: ResolvedPolicy, { models, upstreams }: DeclarationContext): Fault[] {
  return declared.flatMap((agent): Fault[] => {
    const swap = isLocal(policy, agent) ? swapOf(models, splitModelName(agent.model), upstreams) : undefined;
    if (!swap?.to || policy.localProviders.includes(swap.to)) return [];
    const message = `The data of "${agent.name}" must stay local, but ${swap.named} would be swapped in for its model.`;
    return [{ code: "policy.local-data", message, hint: `Name a model of ${policy.localProviders.join(" or ")}.` }];
  });
}

/** A judge that is shown the trace reads the results of every tool. */
function judgeLeaks(spec: SuiteSpec, declared: Declarations, policy: ResolvedPolicy): Fault[] {
  const local = declared.find((agent) => isLocal(policy, agent));
  const judge = local && allJudges(spec).find((one) => one.trace && !isLocalModel(policy, modelName(one)));
  if (!judge) return [];
  const message = `The data of "${local.name}" must stay local, but the judge "${judge.name}" would show its trace to ${modelName(judge)}.`;
  return [{ code: "policy.local-data", message, hint: "Give the judge a local model, or leave out its `trace`." }];
}
