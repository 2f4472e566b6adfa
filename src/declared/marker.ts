/** How declared agents are known. The library is bundled in parts and may be installed twice, hence `Symbol.for`. */
import type { AgentDefinition, DeclaredAgent } from "./types.js";

export const DECLARED = Symbol.for("stillpass.declared");

export interface AgentMarker {
  /** The installed package that called `defineAgent`. */
  package: string | undefined;
  /** Loads all that its first call would. */
  warmUp(): Promise<void>;
}

export type MarkedAgent = DeclaredAgent<unknown> & { [DECLARED]: AgentMarker };

export function isDeclared(value: unknown): value is MarkedAgent {
  return typeof value === "function" && DECLARED in value;
}

/** The agent, and then every agent that it can reach, each once. */
export function treeOf(agent: DeclaredAgent<unknown>): DeclaredAgent<unknown>[] {
  const reached = new Set([agent]);
  for (const { definition } of reached) for (const delegate of definition.delegates ?? []) reached.add(delegate);
  return [...reached];
}

export function toolEntries({
  tools = {},
}: AgentDefinition): [string, NonNullable<AgentDefinition["tools"]>[string]][] {
  return Object.entries(tools);
}
