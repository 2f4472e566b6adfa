import { readFile } from "node:fs/promises";
import http, { type IncomingMessage, type RequestOptions } from "node:http";
import type { SecureContext } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { messageOf } from "../base/text.js";
import type { Variables } from "../base/variables.js";

export interface Transport {
  /** Without a `path`, to that of the base URL. */
  send(
    options: Pick<RequestOptions, "method" | "path" | "headers">,
    body: Buffer | string,
    signal: AbortSignal,
  ): Promise<IncomingMessage>;
  close(): void;
}

/** Under the five seconds after which many servers drop an idle connection. */
const IDLE_MS = 4000;
const STALE_WITHIN_MS = 1000;
export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export async function openTransport(base: URL, env: Variables): Promise<Transport> {
  const { request, Agent } = base.protocol === "https:" ? await import("node:https") : http;
  const trust = base.protocol === "https:" ? await trustFor(env) : {};
  const options = { keepAlive: true, timeout: IDLE_MS, ...trust };
  const agent = (await proxyAgent(base, env, options)) ?? new Agent(options);
  const target = { ...urlToHttpOptions(base), ...trust, agent };
  const send = (...[own, body, signal]: Parameters<Transport["send"]>): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const sentAt = performance.now();
      let answered = false;
      const outgoing = request(Object.assign({}, target, own), (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on("error", (error: NodeJS.ErrnoException) => {
        // llama.cpp closes a connection after each stream, though it says keep-alive. The agent never chose that
        // connection, so it must not see the error. A reset that comes late is the provider's own, and may be paid for.
        const closed = error.code === "ECONNRESET" || error.code === "EPIPE";
        const stale = closed && outgoing.reusedSocket && !answered && performance.now() - sentAt < STALE_WITHIN_MS;
        if (stale) resolve(send(own, body, signal));
        else reject(error);
      });
      // The `signal` option watches the whole stream, at several times the cost.
      const abort = (): unknown => outgoing.destroy(signal.reason);
      signal.addEventListener("abort", abort);
      // The hidden rounds of a shadow run all share their agent's signal.
      outgoing.once("close", () => signal.removeEventListener("abort", abort));
      outgoing.end(body);
    });
  return { send, close: () => agent.destroy() };
}

/** Python's clients trust the authorities in `SSL_CERT_FILE`, and Node does not. They are trusted beside Node's own. */
async function trustFor({ SSL_CERT_FILE }: Variables): Promise<{ secureContext?: SecureContext }> {
  if (!SSL_CERT_FILE) return {};
  const certificates = await readFile(SSL_CERT_FILE).catch((thrown) => {
    throw new Error(`SSL_CERT_FILE cannot be read: ${messageOf(thrown)}`);
  });
  // The `ca` option replaces all that Node trusts. Node has already warned if its extra file is missing.
  const extra = await readFile(process.env.NODE_EXTRA_CA_CERTS ?? "").catch(() => "");
  const { createSecureContext, rootCertificates } = await import("node:tls");
  return { secureContext: createSecureContext({ ca: [...rootCertificates, extra, certificates] }) };
}

async function proxyAgent(base: URL, env: Variables, options: http.AgentOptions): Promise<http.Agent | undefined> {
  const secure = base.protocol === "https:";
  const proxy = LOOPBACK.test(base.hostname) ? "" : await proxyFor(base, env);
  if (!proxy) return undefined;
  if (!URL.canParse(proxy)) throw new Error(`${secure ? "HTTPS" : "HTTP"}_PROXY or ALL_PROXY is not a valid URL`);
  if (secure) return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options);
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
}

async function proxyFor(base: URL, env: Variables): Promise<string> {
  const { getProxyForUrl } = await import("proxy-from-env");
  // The library reads only `process.env`, and a chosen environment may set a proxy of its own.
  const own = process.env;
  process.env = env;
  try {
    return getProxyForUrl(base.href);
  } finally {
    process.env = own;
  }
}

/** Keeps the agent's clients from sending their calls to the gateway through the proxy. */
export function gatewayOffProxy(env: Variables): Record<string, string> {
  const proxied = Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name) && env[name]);
  const exempt = env.no_proxy || env.NO_PROXY;
  if (!proxied || exempt === "*") return {};
  const list = exempt ? `${exempt},127.0.0.1` : "127.0.0.1";
  return { NO_PROXY: list, no_proxy: list };
}

/** Node reports a host with several addresses as one error without a message, which holds one for each. */
export function connectionFailure(thrown: unknown): string {
  return messageOf(thrown instanceof AggregateError ? thrown.errors[0] : thrown);
}
