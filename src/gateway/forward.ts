import type { IncomingHttpHeaders } from "node:http";
import { pipeline, Readable } from "node:stream";
import type { Masker } from "../base/mask.js";
import { MIN_KEY_LENGTH } from "../base/secrets.js";
import type { Variables } from "../base/variables.js";
import { PLACEHOLDER_PREFIX } from "../suite/models/providers.js";
import type { AwsSigner } from "./aws/signer.js";
import { errorResponse, type GatewayCall } from "./call.js";
import { ownKeys } from "./client-variables.js";
import { fromProvider, toProvider } from "./framing.js";
import type { GatewayResponse, HeaderMap } from "./messages.js";
import { openTransport, type Transport } from "./transport.js";

const HOP_BY_HOP = new Set([
  "host",
  "connection",
  "keep-alive",
  "transfer-encoding",
  "content-length",
  "upgrade",
  "expect",
  "te",
  "proxy-connection",
  "proxy-authorization",
]);
const PLACEHOLDERS = new RegExp(`${PLACEHOLDER_PREFIX}\\w+`, "g");

export function endToEndHeaders(headers: IncomingHttpHeaders): HeaderMap {
  const kept: HeaderMap = {};
  for (const name in headers) if (!HOP_BY_HOP.has(name) && !name.startsWith(":")) kept[name] = String(headers[name]);
  return kept;
}

/** The end of the chain: sends a call to its provider, with the real key and through the user's proxy. */
export class Forwarder {
  readonly #env: Variables;
  readonly #masker: Masker;
  readonly #transports = new Map<string, Promise<Transport>>();
  #signer: Promise<AwsSigner> | undefined;

  constructor(env: Variables, masker: Masker) {
    this.#env = env;
    this.#masker = masker;
  }

  readonly send = async (asked: GatewayCall): Promise<GatewayResponse> => {
    const call = toProvider(asked);
    const { upstream, method, body, signal } = call;
    const withKey = (text: string): string =>
      upstream.scripted
        ? text
        : text.replace(PLACEHOLDERS, (placeholder) => upstream.keys.get(placeholder) || placeholder);
    const headers = endToEndHeaders(call.headers);
    for (const name in headers) headers[name] = withKey(headers[name] as string);
    headers["accept-encoding"] = "identity";
    if (body.length > 0) headers["content-length"] = String(body.length);
    // Every key that is sent is masked from now on, also one that the agent brought itself.
    for (const key of ownKeys(call.path, headers)) if (key.length >= MIN_KEY_LENGTH) this.#masker.add(key);

    const target =
      upstream.aws && !upstream.scripted ? await this.#authorize(call, headers) : { base: upstream.base, headers };
    if ("problem" in target) return errorResponse(upstream.dialect, 401, target.problem);

    const transport = await this.#transportFor(target.base);
    const response = await transport.send({ method, path: withKey(call.path), headers: target.headers }, body, signal);
    const status = response.statusCode ?? 502;
    const answer = await decoded({ headers: endToEndHeaders(response.headers), body: response });
    return fromProvider(call, { status, ...answer });
  };

  async #authorize(call: GatewayCall, headers: HeaderMap): ReturnType<AwsSigner["authorize"]> {
    this.#signer ??= import("./aws/signer.js").then(({ AwsSigner }) => new AwsSigner(this.#env, this.#masker));
    return (await this.#signer).authorize(call, headers);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#transports.values()].map(async (opened) => (await opened).close()));
  }

  #transportFor(base: URL): Promise<Transport> {
    const transport = this.#transports.get(base.origin) ?? openTransport(base, this.#env);
    this.#transports.set(base.origin, transport);
    return transport;
  }
}

/** A body without its `content-encoding`. Some clients compress, and so do servers that were asked not to. */
export async function decoded(message: Omit<GatewayResponse, "status">): Promise<Omit<GatewayResponse, "status">> {
  const { "content-encoding": encoding = "identity", ...headers } = message.headers;
  if (encoding === "identity") return message;
  const zlib = await import("node:zlib");
  const create = { br: zlib.createBrotliDecompress, zstd: Reflect.get(zlib, "createZstdDecompress") }[encoding];
  if (encoding === "zstd" && !create)
    throw new Error("A body is compressed with zstd, which needs Node 22.15 or later");
  return { headers, body: pipeline(Readable.from(message.body), (create ?? zlib.createUnzip)(), () => {}) };
}
