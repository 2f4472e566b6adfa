import { bedrockModelIn, type ModelReply } from "../wire/index.js";
import type { Budget } from "./budget.js";
import type { GatewayCall } from "./call.js";
import { likelyUsage } from "./estimate.js";
import type { PriceList } from "./prices.js";

export interface Charge {
  /** `null` when unknown. */
  usd: number | null;
  /** What the budget counts in place of an unknown cost. */
  estimatedUsd?: number;
}

export interface MeterListener {
  onCharge(charge: Charge): void;
  onRateLimit(retryAfterMs: number | undefined): void;
}

/** What the budget counts at least for an image, a video or speech with no price and no token counts. */
const ASSUMED_MEDIA_USD = 0.25;

/** The model that a call pays for. `undefined` for calls that cost nothing, such as listing files. */
export function modelAskedFor({ conversation, json, path, method, headers }: GatewayCall): string | undefined {
  if (conversation) return conversation.request.model;
  if (method !== "POST" || /count[_-]?tokens|computeTokens|input_tokens|moderations/i.test(path)) return undefined;
  if (typeof json?.model === "string") return json.model;
  return (
    headers["ai-model-id"] ??
    bedrockModelIn(path) ??
    /\/models\/([^/:]+):/.exec(path)?.[1] ??
    /\/((?:audio|images)\/\w+)/.exec(path)?.[1]
  );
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
  charge(call: GatewayCall, reply: ModelReply, status: number | undefined): number | null {
    const { logged, session } = call;
    // A reused call counts in its attempt at the price that it had, and nothing is spent.
    const usd = logged?.reused ? logged.reused.usd : this.#charge(call, reply, status);
    if (logged) logged.ended = { reply, usd, endMs: session.elapsedMs };
    call.onCharged?.();
    if (call.helper !== undefined) session.chargeHelper(call.helper, usd);
    return usd;
  }

  /** For a call that costs nothing, such as a moderation. A later run may still need its reply. */
  chargeNothing({ logged, session }: GatewayCall, reply: ModelReply): 0 {
    if (logged) logged.ended = { reply, usd: 0, endMs: session.elapsedMs };
    return 0;
  }

  #charge(call: GatewayCall, reply: ModelReply, status: number | undefined): number | null {
    if (this.prices.free || call.free) return 0;
    const neverServed = status === undefined ? !call.signal.aborted : status >= 300;
    const refusedInStream = reply.error !== undefined && reply.error.kind !== "outage" && !reply.usage;
    if (neverServed || refusedInStream) return 0;

    const asked = modelAskedFor(call) ?? "";
    const models = reply.model ? [reply.model, asked] : [asked];
    const usage = reply.usage ?? likelyUsage(call, reply);
    // A proxy that counts no tokens does not know the cost either.
    const reportedUsd = reply.usage ? reply.reportedUsd : reply.reportedUsd || undefined;
    const priced = this.prices.usd(call.upstream.name, models, usage, reportedUsd);
    if (priced === null) this.#budget.noteUnpriced(reply.model ?? asked, usage.extras);
    const leastUsd = call.conversation || reply.usage ? 0 : ASSUMED_MEDIA_USD;
    const countedUsd = priced ?? Math.max(leastUsd, this.prices.assumedUsd(call.upstream.name, models, usage));
    this.#budget.charge(countedUsd);
    call.session.spentUsd += countedUsd;
    const known = priced !== null && (reply.usage || priced === reportedUsd);
    const charge = known ? { usd: priced } : { usd: null, estimatedUsd: countedUsd };
    this.#listener.onCharge(charge);
    return charge.usd;
  }
}
