/** Who may ask, and how. Nothing is read or written for a request that fails here. */
import { hash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";

export type Env = { Bindings: HttpBindings; Variables: { form: URLSearchParams } };

const MAX_FORM_SIZE = 64 * 1024;

/** For every page: its headers, where the request comes from, its method and its form. */
export function guardPage(
  audience: "person" | "team",
  policy: string,
  takesForm: (path: string) => boolean,
): MiddlewareHandler<Env> {
  const admit: MiddlewareHandler<Env> = async (c, next) => {
    c.header("Content-Security-Policy", `${policy}; frame-ancestors 'none'`);
    // One person's addresses hold the token. A team's forms need their origin, which `no-referrer` makes "null".
    c.header("Referrer-Policy", audience === "team" ? "same-origin" : "no-referrer");
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    c.header("Cross-Origin-Opener-Policy", "same-origin");
    c.header("Cross-Origin-Resource-Policy", "same-origin");
    if (!isOwnOrigin(c)) return c.text("The request comes from another site.", 403);
    const methods = takesForm(c.req.path) ? ["GET", "HEAD", "POST"] : ["GET", "HEAD"];
    if (methods.includes(c.req.method)) return next();
    return c.text("The method is not allowed.", 405, { Allow: methods.join(", ") });
  };
  const readForm: MiddlewareHandler<Env> = async (c, next) => {
    if (c.req.method === "POST") c.set("form", new URLSearchParams(await c.req.text().catch(() => "")));
    return next();
  };
  const onError = (c: Context): Response => c.text("The form is over 64 KB.", 413, { Connection: "close" });
  return every(admit, bodyLimit({ maxSize: MAX_FORM_SIZE, onError }), readForm);
}

/** For one person on this machine, whose every link and form holds the token. `askAgain` is the page for a form without it. */
export function guardToken(token: string, askAgain: (c: Context<Env>) => string): MiddlewareHandler<Env> {
  return async (c, next) => {
    if (!isLocalHost(c)) return c.text(`The console answers at ${localHosts(c).join(" and ")} only.`, 403);
    const isForm = c.req.method === "POST";
    const given = (isForm ? c.get("form").get("token") : c.req.query("token")) ?? "";
    // That page takes the whole address, as it was printed.
    if (isSameSecret(URL.parse(given)?.searchParams.get("token") ?? given, token)) return next();
    if (isForm) return c.html(askAgain(c), 403);
    return c.text("The token is missing or old. Open the address that Stillpass printed when it started.", 403);
  };
}

function isSameSecret(one: string, other: string): boolean {
  return timingSafeEqual(hash("sha256", one, "buffer"), hash("sha256", other, "buffer"));
}

/** False for a page elsewhere whose name was made to point at this machine. */
export function isLocalHost(c: Context<Env>): boolean {
  return localHosts(c).includes(c.req.header("Host")?.toLowerCase() ?? "");
}

function localHosts({ env }: Context<Env>): string[] {
  const { localAddress, localPort } = env.incoming.socket;
  const address = localAddress?.includes(":") ? `[${localAddress}]` : localAddress;
  return [address, "localhost"].map((name) => new URL(`http://${name}:${localPort}`).host);
}

/** A proxy may change the host. Browsers send `Sec-Fetch-Site` only over TLS and to their own machine. */
function isOwnOrigin({ req }: Context): boolean {
  const origin = req.header("Origin");
  if (origin === undefined || req.header("Sec-Fetch-Site") === "same-origin") return true;
  return URL.canParse(origin) && new URL(origin).host === req.header("Host")?.toLowerCase();
}
