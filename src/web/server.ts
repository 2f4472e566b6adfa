/** Starts the console, on loopback only. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { usageError } from "../base/errors.js";
import { messageOf } from "../base/text.js";
import { consoleApp } from "./app.js";
import { type Site, urlOf } from "./site.js";

const ADDRESS = "127.0.0.1";
const USUAL_PORT = 4380;

/** Without `port`, it takes the usual one or, if that is in use, a free one. */
export async function startConsole(parts: Omit<Site, "token">, port?: number): Promise<{ url: string; close(): void }> {
  const site = { ...parts, token: randomBytes(16).toString("hex") };
  const server = createServer(getRequestListener(consoleApp(site).fetch));
  const listen = (on: number): Promise<unknown> => once(server.listen(on, ADDRESS), "listening");
  await (port === undefined ? listen(USUAL_PORT).catch(() => listen(0)) : listen(port)).catch((thrown: unknown) => {
    const hint = "Choose another with --port, or a free one with --port 0.";
    throw usageError("ui.port-unavailable", `The port cannot be used: ${messageOf(thrown)}.`, { hint });
  });
  return {
    url: urlOf(site, `http://${ADDRESS}:${(server.address() as AddressInfo).port}/`),
    close: () => server.close().closeAllConnections(),
  };
}
