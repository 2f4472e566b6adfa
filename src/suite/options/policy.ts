/** What declared agents may do. Tools are named exactly, or with `*` for any run of characters. */

import type { Untyped } from "../agent-call.js";
import type { CodeRef, ModuleSpec, Pattern } from "../references.js";
import type { ModuleRef } from "../types.js";

type NamePatterns = string | readonly string[];

/** How sensitive some data is or, for an agent, the most that it may read. */
export interface Clearance {
  /** One of the policy's `levels`. */
  level: string;
  compartments?: readonly string[];
}

/** Said in an agent's definition or in the policy. Both hold. */
export interface Limits {
  /** `local`: its model must be one of the policy's `localProviders`, and so must those of its delegates. */
  data?: "local";
  /** Default: it may read anything. */
  clearance?: Clearance;
}

/** A tool call that has not run yet. */
export interface ProposedCall {
  agent: string;
  tool: string;
  args: Untyped;
  context: Record<string, Untyped>;
}

/** Nothing or `true` lets the call go on. Anything else, or an error, refuses it. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only watches returns nothing
type HookAnswer = void | boolean | { deny: string };
export type HookFunction = (call: ProposedCall) => HookAnswer | PromiseLike<HookAnswer>;

interface PolicyRule<List, Text> {
  tools: List;
  /** Default: every agent. */
  agents?: List;
  exceptAgents?: List;
  /** By argument: a pattern that it must hold for the rule to apply. */
  args?: Record<string, Text>;
  decision: "deny" | "ask";
}

interface HookScope<List> {
  /** Default: every tool. */
  tools?: List;
  /** Default: every agent. */
  agents?: List;
}

export interface Policy {
  /** The providers that count as local. Default: `ollama`. */
  localProviders?: NamePatterns;
  /** Lowest first. Default: `public`, `internal`, `confidential`, `secret`. */
  levels?: readonly string[];
  /** By tool: how sensitive its results are. */
  labels?: Record<string, Clearance>;
  /** By the name in an agent's definition. */
  agents?: Record<string, Limits & { hiddenSkills?: NamePatterns }>;
  /** By name: two sets of tools. An agent that has used one is refused the other. */
  duties?: Record<string, readonly [NamePatterns, NamePatterns]>;
  rules?: Record<string, PolicyRule<NamePatterns, string | RegExp>>;
  /** By name: code that is asked before each call. */
  hooks?: Record<string, HookScope<NamePatterns> & ({ run: HookFunction } | ModuleRef)>;
}

export type RuleSpec = PolicyRule<string[], Pattern>;

/** `Policy` with its defaults, and every short form spelled out. */
export interface ResolvedPolicy<Code = CodeRef | ModuleSpec> {
  localProviders: string[];
  levels: string[];
  labels: Record<string, Clearance>;
  agents: Record<string, Limits & { hiddenSkills?: string[] }>;
  duties: Record<string, [string[], string[]]>;
  rules: Record<string, RuleSpec>;
  hooks: Record<string, HookScope<string[]> & { run: Code }>;
}
