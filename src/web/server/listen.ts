/** Puts an app on a port. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { usageError } from "../../base/errors.js";
import { messageOf } from "../../base/text.js";
import type { Env } from "./guard.js";

export const OWN_ADDRESS = "127.0.0.1";
export const USUAL_PORT = 4380;
/** For requests under way when the server is told to stop. */
const DRAIN_MS = 5000;

export interface Listening {
  origin: string;
  close(): Promise<void>;
}

export const newConsoleToken = (): string => randomBytes(16).toString("hex");

export async function listen(app: Hono<Env>, host: string, port: number): Promise<Listening> {
  const server = createServer(getRequestListener(app.fetch));
  await once(server.listen(port, host), "listening").catch((thrown: unknown) => {
    const hint = "Choose another with --port, or a free one with --port 0.";
    throw usageError("ui.port-unavailable", `The port cannot be used: ${messageOf(thrown)}.`, { hint });
  });
  let requests = 0;
  let onIdle = (): void => {};
  server.on("request", (_request, response) => {
    requests++;
    response.on("close", () => --requests === 0 && onIdle());
  });
  return {
    origin: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      // A browser keeps connections open that never carry a request.
      onIdle = () => server.closeAllConnections();
      setTimeout(onIdle, requests > 0 ? DRAIN_MS : 0).unref();
      await closed;
    },
  };
}
