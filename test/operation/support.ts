import { expect, vi } from "vitest";
import { type Sent, send } from "../support/http.js";
import type { project } from "../support/project.js";

/** Starts `stillpass serve` on a free port. */
export async function serve(where: ReturnType<typeof project>, args: string[] = [], variables = {}) {
  const started = where.start(["serve", "--port", "0", ...args], variables);
  await vi.waitFor(() => expect(started.printed.stdout + started.printed.stderr).toContain("Ctrl+C"), 60_000);
  const { port, searchParams } = new URL(/http\S+/.exec(started.printed.stdout)[0]);
  const origin = `http://127.0.0.1:${port}`;
  const sendHere = (
    path: string,
    { body, token, method = body === undefined ? "GET" : "POST", headers }: Sent & { token?: string } = {},
  ) =>
    send(origin + path, { method, body, headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers } });
  return { ...started, origin, send: sendHere, consoleToken: searchParams.get("token") };
}

export async function newToken(where: ReturnType<typeof project>, name: string, role: string): Promise<string> {
  return (await where.json(["token", "create", name, "--role", role])).result.token;
}
