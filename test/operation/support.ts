import { request } from "node:http";
import { expect, vi } from "vitest";
import type { project } from "../support/project.js";

interface Sent {
  method?: string;
  token?: string;
  headers?: Record<string, string>;
  body?: string;
}

/** Starts `stillpass serve` on a free port. */
export async function serve(where: ReturnType<typeof project>, args: string[] = [], variables = {}) {
  const started = where.start(["serve", "--port", "0", ...args], variables);
  await vi.waitFor(() => expect(started.printed.stdout + started.printed.stderr).toContain("Ctrl+C"), 60_000);
  const { port, searchParams } = new URL(/http\S+/.exec(started.printed.stdout)[0]);
  const origin = `http://127.0.0.1:${port}`;
  // `fetch` would not send another Host.
  const send = (path: string, { body, token, method = body === undefined ? "GET" : "POST", headers }: Sent = {}) =>
    new Promise<{ status: number; headers: Record<string, unknown>; text: string }>((resolve, reject) => {
      const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
      const sent = request(origin + path, { method, headers: all, agent: false }, async (response) => {
        const text = (await response.setEncoding("utf8").toArray()).join("");
        resolve({ status: response.statusCode, headers: response.headers, text });
      });
      sent.on("error", reject).end(body);
    });
  return { ...started, origin, send, consoleToken: searchParams.get("token") };
}

export async function newToken(where: ReturnType<typeof project>, name: string, role: string): Promise<string> {
  return (await where.json(["token", "create", name, "--role", role])).result.token;
}
