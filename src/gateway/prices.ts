import type { Price } from "../suite/types.js";
import type { Usage } from "../wire/index.js";

type Catalogue = typeof import("@pydantic/genai-prices");

/** A model's entry in the catalogue. */
interface CataloguePrice {
  id: string;
  tokensUsd(usage: Usage): number | undefined;
  /** USD a use. */
  fees: Record<string, number | undefined>;
}

/** What a budget counts for a model with no known price, in USD per million tokens: more than nearly any model costs. */
export const ASSUMED_PRICE = { input: 15, output: 75 };
/** The same for one use of a hosted tool. */
const ASSUMED_FEE_USD = 0.25;

/** Where the catalogue's name for a provider differs from ours. */
const CATALOGUE_IDS: Record<string, string> = { xai: "x-ai" };
const NOTHING_CACHED = { cache_audio_read_tokens: 0, cache_image_read_tokens: 0, cache_video_read_tokens: 0 };

/** Prices calls from the user's own table, or else from an offline catalogue that loads on first use. */
export class PriceList {
  /** True in a replay, where nothing costs anything. */
  readonly free: boolean;
  readonly #own: Map<string, Price>;
  readonly #listings = new Map<string, CataloguePrice | undefined>();
  #catalogue: Catalogue | undefined;

  constructor(own: Record<string, Price>, free = false) {
    this.free = free;
    this.#own = new Map(Object.entries(own));
  }

  async load(): Promise<void> {
    this.#catalogue ??= await import("@pydantic/genai-prices");
  }

  /** Loads the catalogue while the model is thinking. However the call ends, it can be priced by then. */
  loadDuring<T>(call: Promise<T>): Promise<T> {
    if (this.free || this.#catalogue) return call;
    const loading = this.load();
    return call.finally(() => loading);
  }

  /** `models` are the answering and the requested name. `null` when any part of the price is unknown. */
  usd(provider: string, models: string[], usage: Usage, reportedUsd?: number): number | null {
    const own = this.#ownPrice(provider, models);
    // Some proxies state 0 for every call, so that holds only for a model with no other price.
    if (!own && reportedUsd) return reportedUsd;
    const { fees = {}, others = [], tier } = usage.extras ?? {};
    const listed = (at?: string): CataloguePrice | undefined =>
      namesOfAnswerer(models)
        .map((model) => this.#listing(provider, model, at))
        .find(Boolean);
    const parts = [
      own ? costAt(own, usage) : listed(tier)?.tokensUsd(usage),
      ...Object.entries(fees).map(([tool, uses]) => uses * (own?.fees?.[tool] ?? listed()?.fees[tool] ?? Number.NaN)),
      ...others.map((other) => this.usd(provider, [other.model], other.usage)),
    ];
    const total = parts.reduce<number>((sum, part) => sum + (part ?? Number.NaN), 0);
    return Number.isFinite(total) ? total : (reportedUsd ?? null);
  }

  /** What a budget counts where `usd` is `null`: the assumed price, or the standard rates where those are higher. */
  assumedUsd(provider: string, models: string[], { extras = {}, ...counts }: Usage): number {
    const { fees = {}, others = [] } = extras;
    const parts = [
      Math.max(costAt(ASSUMED_PRICE, counts), this.usd(provider, models, counts) ?? 0),
      ...Object.values(fees).map((uses) => uses * ASSUMED_FEE_USD),
      ...others.map(({ model, usage }) => this.assumedUsd(provider, [model], usage)),
    ];
    return parts.reduce((sum, part) => sum + part, 0);
  }

  /** The requested name may be an alias, such as a deployment's. Its price is not that of a fallback model. */
  #ownPrice(provider: string, models: string[]): Price | undefined {
    const own = namesOfAnswerer(models)
      .map((model) => this.#own.get(model))
      .find(Boolean);
    const requested = this.#own.get(models.at(-1) ?? "");
    if (own || !requested || requested.input + requested.output === 0) return own;
    const [answering, asked] = models.map((model) => this.#listing(provider, model, undefined)?.id);
    return answering && asked && answering !== asked ? undefined : requested;
  }

  #listing(provider: string, model: string, tier: string | undefined): CataloguePrice | undefined {
    if (!this.#catalogue) return undefined;
    const key = `${provider} ${model} ${tier}`;
    if (!this.#listings.has(key)) this.#listings.set(key, listingOf(this.#catalogue, provider, model, tier));
    return this.#listings.get(key);
  }
}

/** Without its vendor's prefix, and its date or version. */
const bareName = (model: string): string =>
  model.toLowerCase().replace(/^.*\/|[-@:](\d{4}-\d\d-\d\d|\d{3,8}|latest)$/g, "");

/** The requested name stands for the answering model only if it is another spelling of it. */
function namesOfAnswerer(models: string[]): string[] {
  const names = models.filter(Boolean);
  return names.filter((name) => bareName(name) === bareName(names[0] ?? ""));
}

function costAt(price: Price, { inputTokens, cachedTokens, cacheWriteTokens, outputTokens }: Usage): number {
  const input = (inputTokens - cachedTokens - cacheWriteTokens) * price.input;
  const cache =
    cachedTokens * (price.cachedInput ?? price.input) + cacheWriteTokens * (price.cacheWrite ?? price.input);
  return (input + cache + outputTokens * price.output) / 1e6;
}

/** The catalogue takes the standard rate, or none, for whatever it has no price for. Here that is unknown. */
function listingOf(
  { calcPrice }: Catalogue,
  provider: string,
  model: string,
  tier?: string,
): CataloguePrice | undefined {
  const priceContext = tier === undefined ? undefined : { service_tier: tier };
  // A proxy or a compatible server may serve any maker's model; a local one has no list price.
  const match =
    calcPrice({}, model, { providerId: CATALOGUE_IDS[provider] ?? provider, priceContext }) ??
    (provider === "ollama" ? null : calcPrice({}, model, { priceContext })) ??
    // Vercel's gateway charges the maker's own price.
    (provider === "vercel" ? calcPrice({}, model.replace(/^.*\//, ""), { priceContext }) : null);
  if (!match || (tier && !match.model.price_variants?.some(({ when }) => when.service_tier === tier))) return undefined;
  const rates = match.model_price as Record<string, number | undefined>;
  const units = Object.keys(rates);
  // Some models are billed by the hour, the page or the character, and some entries have no rates.
  if (!units.some((unit) => unit.endsWith("_mtok")) && !model.endsWith(":free")) return undefined;

  // The catalogue's own sum is slow, and needed only where a price depends on more than the four counts.
  const flat =
    match.total_price === 0 &&
    !Array.isArray(match.model.prices) &&
    Object.values(rates).every((rate) => typeof rate === "number");
  const { input_mtok: input = 0, output_mtok: output = 0, cache_read_mtok, cache_write_mtok } = rates;
  const flatPrice = { input, output, cachedInput: cache_read_mtok, cacheWrite: cache_write_mtok };
  const options = { provider: { ...match.provider, models: [match.model] }, priceContext };
  const each = (perThousand: number | undefined): number | undefined => perThousand && perThousand / 1000;
  return {
    id: match.model.id,
    fees: { web_search: each(rates.web_searches_kcount), file_search: each(rates.storage_searches_kcount) },
    tokensUsd(usage) {
      const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, extras: { tokens } = {} } = usage;
      if (cachedTokens + cacheWriteTokens > inputTokens) return undefined;
      if (tokens?.cache_write_1h_tokens && !rates.cache_write_1h_mtok) return undefined;
      if (flat && !tokens) return costAt(flatPrice, usage);
      const counts = {
        input_tokens: inputTokens,
        cache_read_tokens: cachedTokens,
        cache_write_tokens: cacheWriteTokens,
        output_tokens: outputTokens,
      };
      try {
        return calcPrice(
          { ...NOTHING_CACHED, ...tokens, ...counts },
          provider === "vercel" ? match.model.id : model,
          options,
        )?.total_price;
      } catch {
        // The counts contradict each other.
        return undefined;
      }
    },
  };
}
