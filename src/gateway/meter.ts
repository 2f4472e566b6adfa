import { stringifyJson } from "../base/json.js";
import type { ModelReply, Usage } from "../wire/types.js";
import type { Budget } from "./budget.js";
import type { Call } from "./call.js";
import type { PriceList } from "./prices.js";

export interface Charge {
  /** `null` when unknown. */
  usd: number | null;
  /** What the budget counts in place of an unknown cost, where it can be estimated. */
  estimatedUsd?: number;
}

export interface MeterListener {
  onCharge(charge: Charge): void;
  onRateLimit(retryAfterMs: number | undefined): void;
}

const BYTES_PER_TOKEN = 4;

/** The model that a call pays for. `undefined` for calls that cost nothing, such as listing files. */
export function modelAskedFor({ conversation, json, path, method }: Call): string | undefined {
  if (conversation) return conversation.request.model;
  if (method !== "POST" || /count[_-]?tokens|computeTokens|input_tokens|moderations/i.test(path)) return undefined;
  if (typeof json?.model === "string") return json.model;
  return /\/models\/([^/:]+):/.exec(path)?.[1] ?? /\/((?:audio|images)\/\w+)/.exec(path)?.[1];
}

/** Turns finished calls into spend. */
export class Meter {
  readonly prices: PriceList;
  readonly #budget: Budget;
  readonly #listener: MeterListener;

  constructor(prices: PriceList, budget: Budget, listener: MeterListener) {
    this.prices = prices;
    this.#budget = budget;
    this.#listener = listener;
  }

  /** `status` is missing when no response began. Returns the call's cost. */
  charge(call: Call, reply: ModelReply, status: number | undefined): number | null {
    const usd = this.#charge(call, reply, status);
    if (call.helper !== undefined) call.session.chargeHelper(call.helper, usd);
    return usd;
  }

  #charge(call: Call, reply: ModelReply, status: number | undefined): number | null {
    if (this.prices.free || call.free) return 0;
    const neverServed = status === undefined ? !call.signal.aborted : status >= 300;
    const refusedInStream = reply.error !== undefined && reply.error.kind !== "outage" && !reply.usage;
    if (neverServed || refusedInStream) return 0;

    const asked = modelAskedFor(call) ?? "";
    const models = reply.model ? [reply.model, asked] : [asked];
    const priced = this.prices.usd(
      call.upstream.name,
      models,
      reply.usage ?? estimateUsage(call, reply),
      reply.reportedUsd,
    );
    if (priced === null) this.#budget.noteUnpriced(asked, reply.usage?.extras);
    this.#budget.spentUsd += priced ?? 0;
    call.session.spentUsd += priced ?? 0;
    const known = reply.usage || (reply.reportedUsd !== undefined && priced === reply.reportedUsd);
    const charge = known ? { usd: priced } : { usd: null, estimatedUsd: priced ?? undefined };
    this.#listener.onCharge(charge);
    return charge.usd;
  }
}

function estimateUsage({ body }: Call, { text, reasoning = "", toolCalls }: ModelReply): Usage {
  const written = text.length + reasoning.length + stringifyJson(toolCalls).length;
  const [inputTokens, outputTokens] = [Math.ceil(body.length / BYTES_PER_TOKEN), Math.ceil(written / BYTES_PER_TOKEN)];
  return { inputTokens, outputTokens, cachedTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };
}
