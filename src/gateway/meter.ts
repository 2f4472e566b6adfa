import type { Fault } from "../base/errors.js";
import { stringifyJson } from "../base/json.js";
import { PLACEHOLDER_PREFIX } from "../suite/providers.js";
import type { Step } from "../trace/types.js";
import type { ModelReply, ProviderError, Usage } from "../wire/types.js";
import type { Budget } from "./budget.js";
import type { Answer, Call } from "./call.js";
import type { PriceList } from "./prices.js";
import { LONGEST_WAIT_MS, retryAfterMs } from "./retry-after.js";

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

/** Turns finished calls into spend, and providers' errors into what the run should do about them. */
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

  /** An injected fault is no outage: what the agent does not absorb is its own failure. */
  noteOutcome(call: Call, step: Step | undefined, error: ProviderError | undefined, answer: Answer | undefined): void {
    if (!error && !step) call.session.asideTrouble = undefined;
    if (!error || call.signal.aborted || answer?.injected || answer?.refused) return;
    const headers = answer?.headers ?? {};
    const waitMs = retryAfterMs(headers) ?? error.retryAfterMs;
    const halt = headers.location ? redirected(call, headers.location) : haltFor(call, error, waitMs ?? 0);
    if (error.kind === "request" && !halt) return;
    if (error.kind === "rate-limit" && !halt) this.#listener.onRateLimit(waitMs);
    call.session.noteProviderError(step, call.upstream.name, error, halt);
  }
}

function estimateUsage({ body }: Call, { text, reasoning = "", toolCalls }: ModelReply): Usage {
  const written = text.length + reasoning.length + stringifyJson(toolCalls).length;
  const [inputTokens, outputTokens] = [Math.ceil(body.length / BYTES_PER_TOKEN), Math.ceil(written / BYTES_PER_TOKEN)];
  return { inputTokens, outputTokens, cachedTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };
}

/** A client that followed it would leave the gateway. */
function redirected({ upstream: { name } }: Call, location: string): Fault {
  const message = `${name} redirects its calls to ${location.split("?")[0]}.`;
  return { code: "provider.redirect", message, hint: "Set its base URL to the new address." };
}

function haltFor({ upstream, headers }: Call, { kind, message }: ProviderError, waitMs: number): Fault | undefined {
  const { name, keyEnvs, keys } = upstream;
  if (kind === "quota") return { code: "provider.quota", message: `The quota at ${name} is spent: ${message}` };
  if (kind === "rate-limit" && waitMs > LONGEST_WAIT_MS) {
    return {
      code: "provider.quota",
      message: `${name} asks to wait ${Math.ceil(waitMs / 60_000)} minutes: ${message}`,
    };
  }
  if (kind !== "auth") return undefined;
  const placeholder = new RegExp(`${PLACEHOLDER_PREFIX}(\\w+)`).exec(Object.values(headers).join(" "));
  const hint =
    placeholder && !keys.has(placeholder[0])
      ? `The agent sent ${placeholder[1]}, which goes only to its own provider. To allow it, give this one keyEnv: "${placeholder[1]}" under the config's providers.`
      : `Check ${keyEnvs[0] ?? "the agent's key"}.`;
  return { code: "provider.auth", message: `${name} refused the key: ${message}`, hint };
}
