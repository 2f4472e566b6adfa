/** A server on loopback for HTTP/1.1 and, on the same port, for HTTP/2 without TLS, which AWS's client for Node speaks. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Http2Server } from "node:http2";
import type { AddressInfo, Socket } from "node:net";

export interface LoopbackServer {
  origin: string;
  /** Drops the calls in flight. */
  close(): Promise<void>;
}

/** HTTP/2's compatibility classes stand in for these two. */
type Listener = (request: IncomingMessage, response: ServerResponse) => void;

/** No method of HTTP/1.1 starts as the preface of HTTP/2 does. */
const HTTP2_START = "PRI";

export async function listenOnLoopback(listener: Listener, port = 0): Promise<LoopbackServer> {
  // A client that reuses a connection just as it is closed sees a failure, so idle ones stay open.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, listener);
  const http1 = server.listeners("connection");
  const sockets = new Set<Socket>();
  let http2: Http2Server | undefined;

  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    const hangUp = (): unknown => socket.destroy();
    socket.once("end", hangUp).once("data", (start: Buffer) => {
      socket.off("end", hangUp).pause().unshift(start);
      if (start.toString("latin1", 0, HTTP2_START.length) === HTTP2_START) {
        http2 ??= process.getBuiltinModule("node:http2").createServer(listener as () => void);
        socket.allowHalfOpen = false;
        http2.emit("connection", socket);
      } else {
        for (const accept of http1) accept.call(server, socket);
        socket.resume();
      }
    });
  });
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

/** Ends a response so that its client sees a failure. Under HTTP/2, other calls share its connection. */
export function breakOff(response: ServerResponse, how: "destroySoon" | "resetAndDestroy"): void {
  if (response.req.httpVersionMajor === 2) setImmediate(() => response.destroy(new Error("The response broke off")));
  else response.socket?.[how]();
}
