import { isObject, type JsonObject, parseJson } from "../base/json.js";
import { clip } from "../base/text.js";
import { amount, defined, type Field, jsonText, list, nonEmpty, object, objects, string } from "./fields.js";
import type { ProviderError } from "./types.js";

const MESSAGE_LIMIT = 2000;
const QUOTA_CODE = /insufficient_quota|billing_|exceeded_current_quota|spend_limit_reached/;
/** Narrow, since the refusal of a request may quote its messages. */
const QUOTA_MESSAGE =
  /credit balance is too low|reached your specified .{0,20}usage limits|(?:used all available|run out of|have any) credits|credits are depleted|monthly spending (?:limit|cap)|^key limit exceeded|^insufficient (?:balance|credits)/i;
const AUTH =
  /api_key_invalid|(?:incorrect|invalid) api key|api key (?:not valid|expired)|organization_on_hold|location is not supported/i;
/** Finish reasons of OpenRouter and DeepSeek. */
export const GAVE_UP = /^(error|insufficient_system_resource)$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The status that an error stands for when it arrives inside a 200 and has only a name. */
const IMPLIED_STATUS: [RegExp, number][] = [
  [/rate_limit|too_many_requests|resource_exhausted/, 429],
  [/authentication|invalid_api_key|unauthenticated|permission/, 401],
  [/invalid|not_found|too_large|context_length|policy|content_filter|image|mismatch/, 400],
];

function kindOf(
  status: number | undefined,
  codes: string,
  message: string,
  details: JsonObject[],
): ProviderError["kind"] {
  if (status === 402 || QUOTA_CODE.test(codes) || QUOTA_MESSAGE.test(message)) return "quota";
  const code = status ?? IMPLIED_STATUS.find(([name]) => name.test(codes))?.[1] ?? 500;
  if (code === 429) {
    // Gemini words a minute's limit and a day's alike. Only the quota's id tells them apart.
    const daily = details
      .flatMap(({ violations }) => objects(violations))
      .some((v) => /PerDay/.test(string(v.quotaId)));
    if (daily || /\blimit: 0\b/.test(message)) return "quota";
    // One request above a whole minute's allowance never gets through.
    return message.startsWith("Request too large") ? "request" : "rate-limit";
  }
  if (code === 408 || code === 409 || code >= 498) return "outage";
  // OpenRouter answers 403 to input that its moderation flags.
  if (code === 403) return /\bflagged\b/.test(message) ? "request" : "auth";
  return code === 401 || code === 407 || AUTH.test(`${codes} ${message}`) ? "auth" : "request";
}

/** Gemini's RetryInfo, or a message such as "try again in 1m2.5s". */
function waitOf(message: string, details: JsonObject[]): number | undefined {
  const duration =
    details.map(({ retryDelay }) => string(retryDelay)).find(Boolean) ??
    /(?:try again in|retry (?:in|after)) ((?:[\d.]{1,20} ?(?:ms|[hms]))+)/i.exec(message)?.[1];
  if (duration === undefined) return undefined;
  const parts = [...duration.matchAll(/([\d.]{1,20}) ?(ms|[hms])/g)];
  return amount(Math.round(parts.reduce((sum, [, size, unit = ""]) => sum + Number(size) * (UNIT_MS[unit] ?? 0), 0)));
}

function readError(field: Field, httpStatus?: number): ProviderError {
  const error = object(field);
  const details = objects(error.details);
  const message = clip(nonEmpty(error.message) ?? nonEmpty(error.detail) ?? jsonText(field), MESSAGE_LIMIT);
  const reasons = details.map(({ reason, error_code }) => reason ?? error_code);
  const codes = [error.code, error.type, error.status, ...reasons].map(string).join(" ");
  const stated = [error.status_code, error.code].map((code) => amount(code) ?? Number(string(code)));
  const status = httpStatus ?? stated.find((code) => code >= 400 && code < 600);
  const kind = kindOf(status, codes.toLowerCase(), message, details);
  return defined({ kind, message, status, retryAfterMs: waitOf(message, details) });
}

/** The error inside a successful response's body or event, if it holds one. */
export function errorIn(data: JsonObject): ProviderError | undefined {
  const error = data.error || object(data.response).error || objects(data.choices)[0]?.error;
  if (error && (!isObject(error) || Object.values(error).some(Boolean))) return readError(error);
  if (data.type === "error" || data.object === "error") return readError(data);
  const failed = (data.status ?? object(data.response).status) === "failed";
  if (failed || GAVE_UP.test(string(objects(data.choices)[0]?.finish_reason))) {
    return { kind: "outage", message: "The provider gave up on the reply and named no cause." };
  }
  return undefined;
}

/** A line that says what a body holds: a page's title, or else its first words. */
export function gist(body: string): string {
  const start = body.slice(0, 20_000);
  const text = /<title[^<>]*>([^<]+)/i.exec(start)?.[1] ?? start.replace(/<[^<>]*>/g, " ");
  return clip(text.replace(/\s+/g, " ").trim(), 200);
}

export function httpError(status: number, body: string): ProviderError {
  // Gemini wraps the error of a streamed call in an array.
  const [json] = list(parseJson(body));
  return readError(isObject(json) ? json.error || json : gist(body) || `HTTP ${status}`, status);
}
