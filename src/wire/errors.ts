/** The one classification of providers' errors. */
import { isObject, type JsonObject, parseJson } from "../base/json.js";
import { clip } from "../base/text.js";
import { amount, defined, type Field, jsonText, list, nonEmpty, object, objects, string } from "./fields.js";
import type { ProviderError } from "./types.js";
import { limitResetMs, type ResponseHeaders, statedWaitMs } from "./waits.js";

const MESSAGE_LIMIT = 2000;
const QUOTA_CODE =
  /servicequotaexceeded|insufficient_quota|billing_|exceeded_current_quota|spend_limit_reached|budget_exceeded|blocked_api_access|openrouter_(?:key_limit|\w+_budget)/;
/** Narrow, since the refusal of a request may quote its messages. */
const QUOTA_MESSAGE =
  /^too many tokens per day|credit balance is too low|reached your specified .{0,20}usage limits|(?:used all available|run out of|have any) credits|credits are depleted|monthly spending (?:limit|cap)|^(?:key|budget) limit exceeded|^budget has been exceeded|crossed budget|^insufficient (?:balance|credits)/i;
const AUTH =
  /unrecognizedclient|invalidsignature|expiredtoken|security token included|api_key_invalid|(?:incorrect|invalid) api key|api key (?:not valid|expired)|organization_on_hold|location is not supported/i;
/** What a 403 says when it is about the key, the account or the caller's network. */
const NO_ACCESS =
  /api.?key|access token|credential|unregistered callers|country|region|suspended|deactivated|organization|has not been used in project|network|public access is disabled/i;
const GUARDRAIL =
  /guardrail|\bflagged\b|moderation|content.?filter|prompt.?injection|safety|polic(?:y|ies)|usage guidelines|\b(?:dlp|pii)\b|sensitive (?:data|information)|content rule/i;
/** Access policies of AWS and Google Cloud, which refuse every request alike. */
const ACCESS_POLICY = /is not authorized to perform|iam_permission_denied|org(?:anization)?.policy constraint/i;
const UNKNOWN_MODEL_CODE =
  /model_(?:not_found|decommissioned|not_available|access_denied|permission_blocked)|invalid_model\b|deploymentnotfound|unknown_model/;
const UNKNOWN_MODEL_MESSAGE =
  /with on-demand throughput isn.t supported|have access to the model with|^model access is denied|is not a valid model ID|invalid model name passed|^model not (?:exist|found)|provided model identifier is invalid|^no endpoints found for|does not have access to model|no healthy deployments for this model/i;
/** What a 404 names when the model exists, and something else that the request refers to does not. */
const PART_OF_REQUEST =
  /previous.?response|(?<![\w/-])(?:response|reply|item|file|conversation|container|vector store|cachedContent|thread|message|prompt|skill|image|tool)(?![\w/-])|that support/i;
/** Finish reasons of OpenRouter and DeepSeek. */
export const GAVE_UP = /^(error|insufficient_system_resource)$/;
export const GAVE_UP_ERROR: ProviderError = {
  kind: "outage",
  message: "The provider gave up on the reply and named no cause.",
};

/** The status that an error stands for when it arrives inside a 200 and has only a name. */
const IMPLIED_STATUS: [RegExp, number][] = [
  [/throttling|rate_limit|too_many_requests|resource_exhausted/, 429],
  [/unrecognizedclient|authentication|invalid_api_key|unauthenticated|permission/, 401],
  [/validationexception|invalid|not_found|too_large|context_length|policy|content_filter|image|mismatch/, 400],
];

interface Signs {
  status: number | undefined;
  /** The error's code, type and reasons, in lower case. */
  codes: string;
  message: string;
  details: JsonObject[];
  asksToWait: boolean;
}

function kindOf({ status, codes, message, details, asksToWait }: Signs): ProviderError["kind"] {
  const words = `${codes} ${message}`;
  // OpenRouter answers 402 while the calls in flight hold the account's credit.
  if (codes.includes("in_flight_budget") || (asksToWait && (status === 402 || status === 403))) return "rate-limit";
  if (status === 402 || QUOTA_CODE.test(codes) || QUOTA_MESSAGE.test(message)) return "quota";
  if (UNKNOWN_MODEL_CODE.test(codes) || UNKNOWN_MODEL_MESSAGE.test(message)) return "not-found";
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
  if (codes.includes("modelerrorexception") || code === 408 || code === 409 || code >= 498) return "outage";
  if (code === 401 || code === 407 || AUTH.test(words)) return "auth";
  if (code === 403) {
    if (ACCESS_POLICY.test(words)) return "auth";
    if (GUARDRAIL.test(words)) return "request";
    // A 403 that names no cause may be a firewall's, so the agent is not blamed and the run is not stopped for it.
    return NO_ACCESS.test(words) ? "auth" : "outage";
  }
  // Groq answers 413 when a minute's tokens are used up.
  if (asksToWait && codes.includes("rate_limit")) return "rate-limit";
  const isUnserved = (code === 404 || code === 405 || code === 410) && !PART_OF_REQUEST.test(message);
  return isUnserved ? "not-found" : "request";
}

function readError(field: Field, httpStatus?: number, headers: ResponseHeaders = {}): ProviderError {
  const error = object(field);
  const details = objects(error.details);
  const message = clip(
    nonEmpty(error.message ?? error.Message) ?? nonEmpty(error.detail) ?? jsonText(field),
    MESSAGE_LIMIT,
  );
  const reasons = details.map(({ reason, error_code }) => reason ?? error_code);
  const { error_type, limit_source } = object(error.metadata);
  const codes = [error.code, error.type, error.__type, error.status, error_type, limit_source, ...reasons]
    .map(string)
    .join(" ");
  const stated = [error.status_code, error.code].map((code) => amount(code) ?? Number(string(code)));
  const status = httpStatus ?? stated.find((code) => code >= 400 && code < 600);
  const waitMs = statedWaitMs(headers, error, message);
  const kind = kindOf({ status, codes: codes.toLowerCase(), message, details, asksToWait: waitMs !== undefined });
  const retryAfterMs = waitMs ?? (kind === "rate-limit" ? limitResetMs(headers, error) : undefined);
  return defined({ kind, message, status, retryAfterMs });
}

/** The error inside a successful response's body or event, if it holds one. */
export function errorIn(data: JsonObject): ProviderError | undefined {
  const error = data.error || object(data.response).error || objects(data.choices)[0]?.error;
  if (error && (!isObject(error) || Object.values(error).some(Boolean))) return readError(error);
  if (data.type === "error" || data.object === "error" || data.__type) return readError(data);
  const failed = (data.status ?? object(data.response).status) === "failed";
  if (failed || GAVE_UP.test(string(objects(data.choices)[0]?.finish_reason))) return GAVE_UP_ERROR;
  return undefined;
}

/** A line that says what a body holds: a page's title, or else its first words. */
export function errorExcerpt(body: string): string {
  const start = body.slice(0, 20_000);
  const text = /<title[^<>]*>([^<]+)/i.exec(start)?.[1] ?? start.replace(/<[^<>]*>/g, " ");
  return clip(text.replace(/\s+/g, " ").trim(), 200);
}

export function httpError(status: number, body: string, headers?: ResponseHeaders): ProviderError {
  // Gemini wraps the error of a streamed call in an array.
  const [json] = list(parseJson(body));
  return readError(isObject(json) ? json.error || json : errorExcerpt(body) || `HTTP ${status}`, status, headers);
}
