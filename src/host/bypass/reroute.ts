/** In a served agent, sends to the gateway the calls that `fetch` would make to a provider's own address. */
import { parseJson } from "../../base/json.js";
import { dialectOf, modelCallDialect } from "../../wire/index.js";
import { type FetchInput, providerAddress } from "./provider-address.js";

/** The gateway's endpoint for this host, and the providers' addresses. */
export interface GatewayAddresses {
  endpoint: string;
  addresses: string[];
}

export function isModelCall(url: string, body: string): boolean {
  return dialectOf(url) !== undefined && modelCallDialect(url, parseJson(body)) !== undefined;
}

export function rerouteFetch({ endpoint, addresses }: GatewayAddresses): void {
  const realFetch = globalThis.fetch;
  globalThis.fetch = function fetch(input: FetchInput, init?: RequestInit): Promise<Response> {
    const url = providerAddress(addresses, isModelCall, input, init);
    if (url === undefined || url.startsWith(endpoint)) return realFetch(input, init);
    const rerouted = `${endpoint}/${url}`;
    return realFetch(input instanceof Request ? new Request(rerouted, input) : rerouted, init);
  };
}
