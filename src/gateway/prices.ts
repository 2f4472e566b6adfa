import type { Price } from "../suite/types.js";
import type { Usage } from "../wire/types.js";

type Catalogue = typeof import("@pydantic/genai-prices");

/** Where the catalogue's name for a provider differs from ours. */
const CATALOGUE_IDS: Record<string, string> = { xai: "x-ai" };

/** Prices calls from the user's own table, or else from an offline catalogue that loads on first use. */
export class PriceList {
  /** True in a replay, where nothing costs anything. */
  readonly free: boolean;
  readonly #own: Record<string, Price>;
  readonly #found = new Map<string, ReturnType<Catalogue["findProvider"]>>();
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
    if (own) {
      const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens } = usage;
      const input = (inputTokens - cachedTokens - cacheWriteTokens) * own.input;
      const cache = cachedTokens * (own.cachedInput ?? own.input) + cacheWriteTokens * (own.cacheWrite ?? own.input);
      return (input + cache + outputTokens * own.output) / 1e6;
    }
    if (reportedUsd !== undefined) return reportedUsd;
    for (const model of models) {
      const usd = this.#fromCatalogue(provider, model, usage);
      if (usd !== undefined) return usd;
    }
    return null;
  }

  #fromCatalogue(provider: string, model: string, usage: Usage): number | undefined {
    if (!this.#catalogue) return undefined;
    const { calcPrice } = this.#catalogue;
    const key = `${provider} ${model}`;
    if (!this.#found.has(key)) {
      // A proxy or a compatible server may serve any maker's model; a local one has no list price.
      const byMaker = provider === "ollama" ? null : calcPrice({}, model);
      const match = calcPrice({}, model, { providerId: CATALOGUE_IDS[provider] ?? provider }) ?? byMaker;
      this.#found.set(key, match ? { ...match.provider, models: [match.model] } : undefined);
    }
    const found = this.#found.get(key);
    const tokens = {
      input_tokens: usage.inputTokens,
      cache_read_tokens: usage.cachedTokens,
      cache_write_tokens: usage.cacheWriteTokens,
      output_tokens: usage.outputTokens,
    };
    try {
      return found && calcPrice(tokens, model, { provider: found })?.total_price;
    } catch {
      // The catalogue refuses counts that contradict each other, such as more cached than input tokens.
      return undefined;
    }
  }
}
