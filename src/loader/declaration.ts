/** Asks a host whether an agent was made with `defineAgent`, since the runner itself runs no code of the user's. */
import type { Host } from "../host/index.js";
import type { Declarations } from "../suite/declaration.js";
import type { AgentSpec, ConfigSpec, SuiteSpec } from "../suite/manifest.js";
import type { DeclarationContext } from "./declared-agent.js";
import type { Workspace } from "./workspace.js";

/** Adds what a declared agent holds to its suite. Throws all that keeps it from running, at once. */
export async function withDeclaration(
  given: SuiteSpec,
  host: Host | undefined,
  where: DeclarationContext,
): Promise<SuiteSpec> {
  const spec = withListsAsWritten(given);
  const { agent } = spec;
  const answer = agent.kind === "code" ? await host?.ask({ type: "describe", agent: agent.code }) : undefined;
  const declared = answer as Declarations | undefined;
  warnIfUnbound(agent, declared, where);
  return declared ? (await import("./declared-agent.js")).declaredSuite(spec, declared, where) : spec;
}

/** A comparison's arm comes with the working tree's lists. A tool that its definition says only reads may have written before. */
function withListsAsWritten(spec: SuiteSpec): SuiteSpec {
  const { byDefinition, readOnly, allowWrites, ...rest } = spec.agent.access ?? {};
  if (!byDefinition) return spec;
  const written = (names: string[] = []): string[] => names.filter((name) => !byDefinition.includes(name));
  const access = { ...rest, readOnly: written(readOnly), allowWrites: written(allowWrites) };
  return { ...spec, agent: { ...spec.agent, access } };
}

/** An agent of the config as a loaded suite would hold it. Its module is imported, and not called. */
export async function configAgent(workspace: Workspace, config: ConfigSpec, name: string): Promise<AgentSpec> {
  const agent = config.agents[name] as AgentSpec;
  if (agent.kind !== "code" || config.file === undefined) return agent;
  const { code } = agent;
  const sources = "module" in code ? { modules: [code.module] } : { config: config.file, modules: [] };
  const declared = (await workspace.askInOwnHost(config.file, sources, {
    type: "describe",
    agent: code,
  })) as Declarations;
  return declared ? (await import("./declared-agent.js")).declaredAgent(agent, declared, config) : agent;
}

function warnIfUnbound(
  { name }: AgentSpec,
  declared: Declarations | undefined,
  { config, workspace }: DeclarationContext,
): void {
  if (name === undefined || !Object.hasOwn(config.policy?.agents ?? {}, name)) return;
  if (declared?.some((agent) => agent.name === name)) return;
  workspace.warn({
    code: "policy.unknown-name",
    file: config.file,
    message: `The policy names the agent "${name}", but binds only what defineAgent made under that name.`,
    hint: declared && `Its definition is named "${declared[0].name}".`,
  });
}
