import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";

export interface Sent {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

/** `fetch` would not send another Host. */
export function send(address: string, { body, ...options }: Sent = {}) {
  return new Promise<{ status: number; headers: Record<string, unknown>; text: string }>((resolve, reject) => {
    const sent = request(address, { ...options, agent: false }, async (response) => {
      const text = (await response.setEncoding("utf8").toArray()).join("");
      resolve({ status: response.statusCode, headers: response.headers, text });
    });
    sent.on("error", reject).end(body);
  });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
