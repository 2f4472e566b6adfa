/** Every host loads this, so the AI SDK and all else that runs an agent load on first use. */
import { projectError } from "../base/errors.js";
import { definitionFaults } from "./definition-faults.js";
import { type AgentMarker, DECLARED } from "./marker.js";
import { type GivenConfig, shared } from "./shared.js";
import type { AgentDefinition, DeclaredAgent, DeclaredCall, Parsed } from "./types.js";

const INSTALLED = /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

/** An agent with tools, skills and delegates, to be called in production and named in suites. */
export function defineAgent<Schemas = Record<never, never>, OutputSchema = undefined>(
  definition: AgentDefinition<Schemas, OutputSchema>,
): DeclaredAgent<[OutputSchema] extends [undefined] ? string : Parsed<OutputSchema>>;
export function defineAgent(definition: AgentDefinition): DeclaredAgent<unknown> {
  const faults = definitionFaults(definition);
  if (faults.length > 0) throw projectError(faults);
  const answer = async (input: unknown, call: DeclaredCall = {}): Promise<unknown> =>
    (await import("./run.js")).runAgent(agent, input, call);
  const brand: AgentMarker = {
    package: callingPackage(),
    warmUp: async () => (await import("./run.js")).warmUp(agent),
  };
  const agent: DeclaredAgent<unknown> = Object.assign(answer, { definition: { ...definition }, [DECLARED]: brand });
  return agent;
}

/**
 * Gives this process's declared agents their `policy` and `providers`: the default export of a config, or the path of
 * a YAML one. It changes nothing under `stillpass`, which reads the project's config itself.
 */
export function useConfig(config: GivenConfig): void {
  shared.config = { given: config };
}

function callingPackage(): string | undefined {
  const holder = { stack: "" };
  Error.captureStackTrace(holder, defineAgent);
  return INSTALLED.exec(String(holder.stack).split("\n")[1] ?? "")?.[1]?.replace("\\", "/");
}
