/** Sends an agent's call to another provider, where that has an endpoint in the same dialect. Nothing is translated. */
import { apiRoot, type Upstream } from "../suite/models/providers.js";
import { DIALECTS, type DialectName } from "../wire/index.js";
import type { GatewayCall } from "./call.js";
import { routeTo } from "./routing.js";

/** By provider, the dialects that it serves besides its own, each with what its paths have after the API's root. */
const ALSO_SERVED: Record<string, Partial<Record<DialectName, string>>> = {
  openai: { "openai-responses": "" },
  azure: { "openai-responses": "" },
  anthropic: { "openai-chat": "" },
  google: { "openai-chat": "/openai" },
  deepseek: { anthropic: "/anthropic/v1" },
};
/** The end of a model call's path, which is the same at every provider of its dialect. */
const ENDPOINT = /\/(chat\/completions|responses|messages|models\/[^/:]+:\w+)(?=\?|$)/;
/** All others may hold the first provider's key or account. */
const KEPT_HEADERS = /^(content-type|accept|user-agent|anthropic-version|anthropic-beta)$/;

/** `undefined` when the provider has no endpoint in the call's dialect. */
export function sentTo(target: Upstream, call: GatewayCall, dialect: DialectName): GatewayCall | undefined {
  const isOwn = target.dialect === dialect;
  const prefix = isOwn ? "" : ALSO_SERVED[target.name]?.[dialect];
  const [endpoint] = ENDPOINT.exec(call.path) ?? [];
  if (prefix === undefined || endpoint === undefined || target.aws) return undefined;
  const root = prefix.endsWith("/v1") ? apiRoot(target).replace(/\/v1$/, "") : apiRoot(target);
  const query = /[?&]alt=sse\b/.test(call.path) ? "?alt=sse" : "";
  const [key] = [...target.keys].find(([, value]) => value !== "") ?? [];
  const keyHeader = key?.endsWith("_AUTH_TOKEN") ? undefined : DIALECTS[dialect].keyHeader;
  const headers = {
    ...Object.fromEntries(Object.entries(call.headers).filter(([name]) => KEPT_HEADERS.test(name))),
    ...(key && (keyHeader ? { [keyHeader]: key } : { authorization: `Bearer ${key}` })),
    ...target.headers,
  };
  return { ...call, ...routeTo(target, root + prefix + endpoint + query), headers };
}
