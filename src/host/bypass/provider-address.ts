import { regionOfAddress } from "../../suite/models/aws.js";

export type FetchInput = Parameters<typeof fetch>[0];

/** The address of a `fetch` that belongs at the gateway: one to a provider, or a model call to any server. */
export function providerAddress(
  addresses: string[],
  isModelCall: (url: string, body: string) => boolean,
  input: FetchInput,
  init?: RequestInit,
): string | undefined {
  const address = typeof input === "object" && "url" in input ? input.url : String(input);
  if (!/^https?:/i.test(address) || !URL.canParse(address)) return undefined;
  const url = new URL(address).href;
  if (regionOfAddress(url) || addresses.some((prefix) => url.startsWith(`${prefix}/`))) return url;
  return typeof init?.body === "string" && isModelCall(url, init.body) ? url : undefined;
}
