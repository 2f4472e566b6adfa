import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { type ResponseSink, readBody } from "./call.js";
import { endToEndHeaders } from "./forward.js";

/** A call as a client made it. Its `url` is at a host's endpoint, or at a provider's own address. */
export interface ClientRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: Buffer;
}

export type EndpointHandler = (request: ClientRequest, sink: ResponseSink, control: AbortController) => void;

/** Above the largest request that any provider takes. */
const MAX_REQUEST_BYTES = 512 * 2 ** 20;

/** The gateway's listener on loopback. Each host has an endpoint of its own: a secret first path segment. */
export class GatewayServer {
  readonly #server: Server;
  readonly #endpoints = new Map<string, EndpointHandler>();
  #origin = "";

  private constructor() {
    // A client that reuses a connection just as it is closed sees a failure, so idle ones stay open.
    this.#server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
      this.#accept(request, response).catch(() => response.destroy());
    });
  }

  static async listen(): Promise<GatewayServer> {
    const gateway = new GatewayServer();
    await once(gateway.#server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
    gateway.#origin = `http://127.0.0.1:${(gateway.#server.address() as AddressInfo).port}`;
    return gateway;
  }

  openEndpoint(keeper: EndpointHandler): { url: string; close(): void } {
    const secret = randomBytes(16).toString("hex");
    this.#endpoints.set(secret, keeper);
    return { url: `${this.#origin}/${secret}`, close: () => this.#endpoints.delete(secret) };
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #accept(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = "", method = "GET", headers } = request;
    const keeper = this.#endpoints.get(url.slice(1, 33));
    if (!keeper)
      return refuse(response, 404, "Unknown address. Append paths to the base URL; do not replace its own path.");
    if (headers.upgrade === "websocket")
      return refuse(response, 501, "WebSockets cannot be observed. Use HTTP, or gateway: false.");
    if (Number(headers["content-length"]) > MAX_REQUEST_BYTES)
      return refuse(response, 413, "The request is over 512 MiB.");

    const control = new AbortController();
    response.on("close", () => response.writableFinished || control.abort());
    const body = await readBody(request);
    // What the host wrote to its channel before this call, such as the start of a new attempt, is read first.
    await setImmediate();
    const sink: ResponseSink = {
      head: (status, sent) => response.writeHead(status, sent).flushHeaders(),
      data: (piece) => (response.write(piece) ? undefined : once(response, "drain", { signal: control.signal })),
      end: () => response.end(),
      break: () => response.socket?.destroySoon(),
    };
    keeper({ url: this.#origin + url, method, headers: endToEndHeaders(headers), body }, sink, control);
  }
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false", connection: "close" });
  response.end(JSON.stringify({ error: { message: `Stillpass: ${message}` } }));
}
