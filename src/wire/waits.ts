/** Where providers say how long a client should wait. */
import type { JsonObject } from "../base/json.js";
import { amount, jsonText, object, objects, string } from "./fields.js";

/** By lower-case name. */
export type ResponseHeaders = Record<string, string | undefined>;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const NUMBER = /^\d+(\.\d+)?$/;
const DURATION = /^([\d.]{1,20} ?(ms|[hms]))+$/;
const WAIT_IN_TEXT =
  /(?:(?:try again|retry) (?:in|after)|please wait) ((?:[\d.]{1,20} ?(?:milliseconds?|ms|(?:hour|minute|second)s?|[hms]) ?){1,4})|resets at:? (\d{4}-\d\d-\d\d[ T][\d:.]+(?: UTC|Z))/i;
/** As OpenAI, Azure, Groq, Anthropic, OpenRouter and LiteLLM's proxy spell it. */
const RESET_HEADER = /rate-?limit.*reset|^reset_at$/;

/** A number of seconds, a duration such as `1m2.5s`, a Unix time in seconds or milliseconds, or a date. */
function readWait(text = ""): number | undefined {
  const until = (time: number): number | undefined => amount(Math.max(0, time - Date.now()));
  if (NUMBER.test(text)) {
    const number = Number(text);
    return number < 1e9 ? Math.round(number * 1000) : until(number < 1e12 ? number * 1000 : number);
  }
  if (!DURATION.test(text)) return /\d:\d\d/.test(text) ? until(Date.parse(text)) : undefined;
  const parts = [...text.matchAll(/([\d.]{1,20}) ?(ms|[hms])/g)];
  return amount(Math.round(parts.reduce((sum, [, size, unit = ""]) => sum + Number(size) * (UNIT_MS[unit] ?? 0), 0)));
}

export function retryAfterMs(headers: ResponseHeaders): number | undefined {
  const ms = headers["retry-after-ms"] ?? headers["x-ms-retry-after-ms"] ?? "";
  return NUMBER.test(ms) ? Number(ms) : readWait(headers["retry-after"] ?? headers["llm_provider-retry-after"]);
}

/** The wait that an error asks for, in a header or in its body. */
export function statedWaitMs(headers: ResponseHeaders, error: JsonObject, message: string): number | undefined {
  const retryInfo = objects(error.details).find(({ retryDelay }) => retryDelay);
  const seconds = amount(error.retry_after ?? object(error.metadata).retry_after_seconds);
  const [, duration, time] = WAIT_IN_TEXT.exec(message) ?? [];
  const compact = duration?.toLowerCase().replace(/milliseconds?|([hms])(?:our|inute|econd)s?| /g, shortUnit);
  return (
    retryAfterMs(withRelayed(headers, error)) ??
    readWait(string(retryInfo?.retryDelay)) ??
    (seconds === undefined ? readWait(compact ?? time) : seconds * 1000)
  );
}

function shortUnit(word: string, initial: string | undefined): string {
  return word === " " ? "" : (initial ?? "ms");
}

/** When the last of the used-up rate limits resets. Providers also report limits that have room left, such as a day's. */
export function limitResetMs(own: ResponseHeaders, error: JsonObject): number | undefined {
  const headers = withRelayed(own, error);
  const resets = Object.keys(headers)
    .filter((name) => RESET_HEADER.test(name))
    .map((name) => ({
      waitMs: readWait(headers[name]) ?? 0,
      remaining: name === "reset_at" ? undefined : headers[name.replace("reset", "remaining")],
    }))
    .filter(({ waitMs }) => waitMs > 0);
  const usedUp = resets.filter(({ remaining }) => remaining === "0").map(({ waitMs }) => waitMs);
  if (usedUp.length > 0) return Math.max(...usedUp);
  // A minute's tokens may be too few for this request without being zero.
  const possible = resets.filter(({ remaining, waitMs }) => remaining === undefined || waitMs <= 60_000);
  return possible.length > 0 ? Math.min(...possible.map(({ waitMs }) => waitMs)) : undefined;
}

/** OpenRouter puts rate-limit headers in the error's body. */
function withRelayed(headers: ResponseHeaders, error: JsonObject): ResponseHeaders {
  const relayed = Object.entries(object(object(error.metadata).headers));
  return { ...Object.fromEntries(relayed.map(([name, value]) => [name.toLowerCase(), jsonText(value)])), ...headers };
}
