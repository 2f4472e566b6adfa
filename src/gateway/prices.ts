import type { Price } from "../suite/types.js";
import type { Usage } from "../wire/types.js";

type Catalogue = typeof import("@pydantic/genai-prices");
type Pricer = (usage: Usage) => number | undefined;

/** Where the catalogue's name for a provider differs from ours. */
const CATALOGUE_IDS: Record<string, string> = { xai: "x-ai" };

/** Prices calls from the user's own table, or else from an offline catalogue that loads on first use. */
export class PriceList {
  /** True in a replay, where nothing costs anything. */
  readonly free: boolean;
  readonly #own: Record<string, Price>;
  readonly #pricers = new Map<string, Pricer>();
  #catalogue: Catalogue | undefined;

  constructor(own: Record<string, Price>, free = false) {
    this.free = free;
    this.#own = own;
  }

  /** Loads the catalogue while the model is thinking. However the call ends, it can be priced by then. */
  loadDuring<T>(call: Promise<T>, model: string | undefined): Promise<T> {
    if (this.free || this.#catalogue || model === undefined || Object.hasOwn(this.#own, model)) return call;
    const loading = import("@pydantic/genai-prices").then((catalogue) => {
      this.#catalogue = catalogue;
    });
    return call.finally(() => loading);
  }

  /** `models` are the reported and the requested name. `null` when the price is unknown. */
  usd(provider: string, models: string[], usage: Usage, reportedUsd?: number): number | null {
    const own = models.map((model) => (Object.hasOwn(this.#own, model) ? this.#own[model] : undefined)).find(Boolean);
    if (own) return costAt(own, usage);
    if (reportedUsd !== undefined) return reportedUsd;
    for (const model of models) {
      const usd = this.#fromCatalogue(provider, model, usage);
      if (usd !== undefined) return usd;
    }
    return null;
  }

  #fromCatalogue(provider: string, model: string, usage: Usage): number | undefined {
    if (!this.#catalogue) return undefined;
    const key = `${provider} ${model}`;
    const pricer = this.#pricers.get(key) ?? pricerOf(this.#catalogue, provider, model);
    this.#pricers.set(key, pricer);
    return usage.cachedTokens + usage.cacheWriteTokens > usage.inputTokens ? undefined : pricer(usage);
  }
}

function costAt(price: Price, { inputTokens, cachedTokens, cacheWriteTokens, outputTokens }: Usage): number {
  const input = (inputTokens - cachedTokens - cacheWriteTokens) * price.input;
  const cache =
    cachedTokens * (price.cachedInput ?? price.input) + cacheWriteTokens * (price.cacheWrite ?? price.input);
  return (input + cache + outputTokens * price.output) / 1e6;
}

/** The catalogue's own sum is slow, and needed only where a price depends on size, time or the number of requests. */
function pricerOf({ calcPrice }: Catalogue, provider: string, model: string): Pricer {
  // A proxy or a compatible server may serve any maker's model; a local one has no list price.
  const match =
    calcPrice({}, model, { providerId: CATALOGUE_IDS[provider] ?? provider }) ??
    (provider === "ollama" ? null : calcPrice({}, model));
  if (!match) return () => undefined;
  const flat =
    match.total_price === 0 &&
    !Array.isArray(match.model.prices) &&
    Object.values(match.model_price).every((rate) => typeof rate === "number");
  if (flat) {
    const {
      input_mtok = 0,
      output_mtok = 0,
      cache_read_mtok,
      cache_write_mtok,
    } = match.model_price as Record<string, number | undefined>;
    return (usage) =>
      costAt(
        { input: input_mtok, output: output_mtok, cachedInput: cache_read_mtok, cacheWrite: cache_write_mtok },
        usage,
      );
  }
  const options = { provider: { ...match.provider, models: [match.model] } };
  return ({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens }) => {
    const tokens = {
      input_tokens: inputTokens,
      cache_read_tokens: cachedTokens,
      cache_write_tokens: cacheWriteTokens,
      output_tokens: outputTokens,
    };
    return calcPrice(tokens, model, options)?.total_price;
  };
}
