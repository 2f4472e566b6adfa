/** How the agent's clients are pointed at the gateway, with placeholders for keys. */
import type { Variables } from "../base/variables.js";
import { signatureScope } from "../suite/models/aws.js";
import { AT_OPENAI_VARIABLE, isAtOpenAi, PLACEHOLDER_PREFIX, type Upstream } from "../suite/models/providers.js";

const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

export function placeholderKeys(upstreams: readonly Upstream[]): Record<string, string> {
  return Object.fromEntries(
    upstreams.flatMap(({ hiddenEnvs }) => hiddenEnvs.map((name) => [name, PLACEHOLDER_PREFIX + name])),
  );
}

/** The keys of a request that the agent did not get from us. */
export function ownKeys(path: string, headers: Variables): string[] {
  return [/[?&]key=([^&]+)/.exec(path)?.[1], ...CREDENTIAL_HEADERS.map((name) => headers[name])]
    .map((value) => value?.replace(/^Bearer\s+/i, "") ?? "")
    .filter((key) => key !== "" && !key.startsWith(PLACEHOLDER_PREFIX) && !signatureScope(key));
}

/** The base URL variables that send an agent's clients to `endpoint`, one of the gateway's secret addresses. */
export function baseUrlVariables(upstreams: readonly Upstream[], endpoint: string): Record<string, string> {
  const redirected = upstreams.filter((upstream) => upstream.redirected);
  const urls = redirected.flatMap(({ name, base, baseUrlEnvs }) =>
    baseUrlEnvs.map((variable) => [
      variable,
      `${endpoint}/${encodeURIComponent(name)}${base.pathname.replace(/\/$/, "")}`,
    ]),
  );
  const atOpenAi = redirected.filter(isAtOpenAi).map(({ name }) => name);
  return { ...Object.fromEntries(urls), [AT_OPENAI_VARIABLE]: atOpenAi.join() };
}
