/** Tells from the wire alone which tool call a new conversation runs inside. */

import type { Json } from "../base/json.js";
import type { Message } from "../wire/index.js";
import type { DelegationScope, Exchange } from "./conversation.js";
import { delegatesInBackground } from "./frameworks.js";

/** Shorter arguments, such as an id or "yes", turn up in unrelated prompts too. */
const CONVINCING_QUOTE = 12;
const HANDOFF = /^transfer_?(back_?)?to_?/i;

export function scopeOfNewConversation(messages: Message[], earlier: readonly Exchange[]): DelegationScope | undefined {
  const waiting = earlier.flatMap((exchange) =>
    [...exchange.unanswered].filter(({ status }) => status === "requested").map((call) => ({ call, exchange })),
  );
  const launched = earlier.flatMap((exchange) =>
    exchange.calls.filter(({ name }) => delegatesInBackground(name)).map((call) => ({ call, exchange })),
  );
  if (waiting.length + launched.length === 0) return undefined;

  const prompt = messages.map(({ role, text }) => (role === "system" ? "" : text)).join("\n");
  const taken = new Set(earlier.map(({ scope, step }) => (step.error === undefined ? scope?.step : undefined)));
  const [best] = [...launched, ...waiting]
    .map((entry) => ({ ...entry, quoted: quotedLength(entry.call.args, prompt) }))
    .reverse()
    .sort((a, b) => b.quoted - a.quoted || Number(taken.has(a.call)) - Number(taken.has(b.call)));
  if (best && best.quoted > 0) {
    return { step: best.call, kind: "agent", guessedFrom: best.quoted < CONVINCING_QUOTE ? best.exchange : undefined };
  }
  const latest = waiting.at(-1);
  if (!latest) return undefined;
  const siblings = waiting.filter(({ exchange }) => exchange === latest.exchange);
  // Among parallel calls the wire cannot say which one, so the steps nest under the reply that asked for them.
  if (siblings.length > 1) return { step: latest.exchange.step, kind: undefined, guessedFrom: latest.exchange };
  return { step: latest.call, kind: "agent", guessedFrom: latest.exchange };
}

/** A name alone proves nothing (`transfer_to_account` moves money): the instructions must change too. */
export function scopeOfContinuation(previous: Exchange, instructions: string): DelegationScope | undefined {
  const changed = instructions !== "" && instructions !== previous.instructions;
  const handoff = changed ? previous.calls.find(({ name }) => HANDOFF.test(name)) : undefined;
  return handoff ? { step: handoff, kind: "handoff" } : previous.scope;
}

export function confirmed(scope: DelegationScope | undefined): DelegationScope | undefined {
  if (!scope?.guessedFrom) return scope;
  const returned = scope.guessedFrom.calls.some(({ status }) => status !== "requested");
  return returned ? scope : confirmed(scope.guessedFrom.scope);
}

/** How much of the arguments' text the prompt repeats. */
function quotedLength(args: Json, prompt: string): number {
  if (typeof args === "string") return args.trim() !== "" && prompt.includes(args.trim()) ? args.length : 0;
  if (typeof args !== "object" || args === null) return 0;
  return Object.values(args).reduce<number>((sum, item) => sum + quotedLength(item, prompt), 0);
}
