/** A double click sends a form twice. The second gets the answer to the first, and does nothing itself. */
import type { MiddlewareHandler } from "hono";
import { hashOf } from "../../base/hash.js";
import type { Env } from "./guard.js";

/** The first may be answered before the second click. */
const DOUBLE_CLICK_MS = 2000;

/** For one viewer's forms. */
export function answerRepeatedForms(): MiddlewareHandler<Env> {
  const underWay = new Map<string, Promise<Response>>();
  let last: { key: string; at: number; answer: Response } | undefined;
  return async (c, next) => {
    if (c.req.method !== "POST") return next();
    const key = hashOf([c.req.path, [...c.get("form")].sort()]);
    const known = underWay.get(key) ?? (last?.key === key && Date.now() - last.at < DOUBLE_CLICK_MS && last.answer);
    if (known) return (await known).clone();
    const answering = next().then(() => c.res.clone());
    underWay.set(key, answering);
    const answer = await answering.finally(() => underWay.delete(key));
    // A form that was refused may be sent again at once.
    last = answer.status < 400 ? { key, at: Date.now(), answer } : undefined;
  };
}
