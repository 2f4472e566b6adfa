/** In a served agent, sends to the gateway the calls that `fetch` would make to a provider's own address. */
import { parseJson } from "../../base/json.js";
import { regionOfAddress } from "../../suite/models/aws.js";
import { dialectOf, modelCallDialect } from "../../wire/index.js";

/** The gateway's endpoint for this host, and the providers' addresses. */
export interface GatewayAddresses {
  endpoint: string;
  addresses: string[];
}

type FetchInput = Parameters<typeof fetch>[0];

/** The address of a `fetch` that belongs at the gateway: one to a provider, or a model call to any server. */
export function providerAddress(addresses: string[], input: FetchInput, init?: RequestInit): string | undefined {
  const address = typeof input === "object" && "url" in input ? input.url : String(input);
  if (!/^https?:/i.test(address) || !URL.canParse(address)) return undefined;
  const url = new URL(address).href;
  if (regionOfAddress(url) || addresses.some((prefix) => url.startsWith(`${prefix}/`))) return url;
  const asksModel = dialectOf(url) && typeof init?.body === "string" && modelCallDialect(url, parseJson(init.body));
  return asksModel ? url : undefined;
}

export function rerouteFetch({ endpoint, addresses }: GatewayAddresses): void {
  const realFetch = globalThis.fetch;
  globalThis.fetch = function fetch(input: FetchInput, init?: RequestInit): Promise<Response> {
    const url = providerAddress(addresses, input, init);
    if (url === undefined || url.startsWith(endpoint)) return realFetch(input, init);
    const rerouted = `${endpoint}/${url}`;
    return realFetch(input instanceof Request ? new Request(rerouted, input) : rerouted, init);
  };
}
