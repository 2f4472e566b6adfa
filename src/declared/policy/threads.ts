/** What the policy must remember from one turn of a conversation to the next. */
import type { AnyPolicy } from "./queries.js";

const MAX_THREADS = 10_000;

export interface PolicyThread {
  /** By agent, the tools that it has used. */
  used: Map<string, Set<string>>;
  /** The tools whose results have reached the agent that was called. */
  seen: Set<string>;
}

/** The least recently used first. */
const threads = new Map<string, PolicyThread>();

export function threadOf(policy: AnyPolicy, agent: string, id: string | undefined): PolicyThread {
  const key = `${agent} ${id}`;
  const thread = threads.get(key) ?? { used: new Map(), seen: new Set() };
  if (id === undefined || Object.keys({ ...policy.duties, ...policy.labels }).length === 0) return thread;
  threads.delete(key);
  threads.set(key, thread);
  if (threads.size > MAX_THREADS) threads.delete(threads.keys().next().value as string);
  return thread;
}
