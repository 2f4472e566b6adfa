/** From the address that an agent called to the provider that answers. */

import { bedrockAddress, regionOfAddress } from "../suite/models/aws.js";
import type { Upstream } from "../suite/models/providers.js";
import { DEFAULT_DIALECT, dialectOf } from "../wire/index.js";
import { ownKeys } from "./client-variables.js";
import { LOOPBACK } from "./transport.js";

export interface Route {
  upstream: Upstream;
  /** The path and query at the upstream's origin. */
  path: string;
}

const withoutSlash = (url: URL | string): string => {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
};

/** The addresses under which a hard-coded client may call a provider. */
export function addressesOf({ base, home, aws }: Upstream): string[] {
  return [aws?.isShared ? [] : base, home ?? []].flat().map(withoutSlash);
}

/** Clients disagree on whether a base URL holds the API's version. Both work. */
export function routeTo(upstream: Upstream, asked: string): Route {
  const { base, apiPath } = upstream;
  let path = asked.replace(/(\/v1(?:beta)?)\1(?=\/)/, "$1");
  if (apiPath && base.pathname === "/" && !/^\/(v\d|openai\/|upload\/|api\/|\?|$)/.test(path)) path = apiPath + path;
  if (base.search) path += path.includes("?") ? `&${base.search.slice(1)}` : base.search;
  return { upstream, path };
}

/** For a call that the `fetch` shim caught on its way to a provider's own address. */
export function routeByAddress(upstreams: readonly Upstream[], url: string, headers: Record<string, string>): Route {
  const sent = Object.values(headers).join(" ");
  const family = dialectOf(url)?.split("-")[0] ?? "";
  // A base URL variable may name another vendor, which must not get a key that the agent meant for this address.
  const bringsKey = ownKeys(url, headers).length > 0;
  const mayTake = ({ base, aws }: Upstream): boolean =>
    !bringsKey || aws?.isRegional || url.startsWith(`${base.origin}/`) || LOOPBACK.test(base.hostname);
  const [best] = upstreams
    .filter(mayTake)
    .flatMap((upstream) => addressesOf(upstream).map((address) => ({ upstream, address })))
    .filter(({ address }) => url.startsWith(`${address}/`))
    .map(({ upstream, address }) => {
      // Several providers may share one server.
      const holdsKey = [...upstream.keys.keys()].some((placeholder) => sent.includes(placeholder));
      const rank = (holdsKey ? 2 : 0) + (upstream.dialect.startsWith(family) ? 1 : 0);
      return { upstream, address, rank };
    })
    .sort((a, b) => b.rank - a.rank || b.address.length - a.address.length);
  // Bedrock has every region's address, unless the config lists a provider of its own there.
  const region = regionOfAddress(url);
  const bedrock = region === undefined ? undefined : upstreams.filter(mayTake).find(({ name }) => name === "bedrock");
  if (region && bedrock?.aws && (!best || best.upstream === bedrock)) {
    const path = bedrock.base.pathname.replace(/\/$/, "") + url.slice(bedrockAddress(region).length);
    return routeTo({ ...bedrock, aws: { ...bedrock.aws, region } }, path);
  }
  if (best)
    return routeTo(best.upstream, best.upstream.base.pathname.replace(/\/$/, "") + url.slice(best.address.length));

  // A server that speaks a known dialect is observed too. It is given none of the keys.
  const { host, origin, pathname, search } = new URL(url);
  const upstream: Upstream = {
    name: host,
    dialect: dialectOf(pathname) ?? DEFAULT_DIALECT,
    base: new URL(origin),
    keys: new Map(),
    keyEnvs: [],
    baseUrlEnvs: [],
    hiddenEnvs: [],
    redirected: false,
    scripted: false,
  };
  return { upstream, path: pathname + search };
}
