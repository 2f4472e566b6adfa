/** Errors in the shapes that providers send. */
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { httpError } from "../../src/wire/errors.js";
import { events, read, readJson } from "./support.js";

const NOW = Date.parse("2027-01-02T12:00:00Z");
const errorOf = (status: number, error: unknown, headers = {}) => httpError(status, JSON.stringify({ error }), headers);

test.each([
  ["not-found", 404, { code: "model_not_found", message: "The model `x` does not exist." }],
  ["not-found", 403, { code: "model_not_found", message: "Project `p` does not have access to model `x`" }],
  ["not-found", 404, { type: "not_found_error", message: "model: claude-x" }],
  ["not-found", 404, { status: "NOT_FOUND", message: "models/x is not found for API version v1beta" }],
  ["not-found", 404, { message: "The model gemini-image-1 is no longer available." }],
  ["not-found", 404, { code: "DeploymentNotFound", message: "No such deployment." }],
  ["not-found", 400, { message: "acme/x is not a valid model ID" }],
  ["not-found", 404, { message: "No endpoints found for acme/x." }],
  ["not-found", 400, { code: "model_decommissioned", message: "It has been decommissioned." }],
  ["not-found", 400, { message: "/chat/completions: Invalid model name passed in model=x." }],
  ["not-found", 401, { type: "key_model_access_denied", message: "key not allowed to access model" }],
  ["not-found", 404, "Cannot POST /v2/responses"],
  ["not-found", 400, { message: "The provided model identifier is invalid." }],
  ["not-found", 400, "Model not found: acme-9"],
  ["request", 404, { message: "Previous response with id 'r' not found." }],
  ["request", 404, { type: "not_found_error", message: "File not found: file_1" }],
  ["request", 404, { message: "No endpoints found that support image input" }],
  ["request", 403, { message: "Your input was flagged" }],
  ["request", 403, { message: "Request blocked by guardrail: an API key was detected" }],
  ["request", 403, { type: "permission_error", message: "Blocked by your organization's policy" }],
  ["request", 403, { code: "content_policy_violation", message: "No." }],
  ["request", 403, { message: "Blocked by DLP: the prompt holds a credential" }],
  ["request", 403, { message: "This breaks your organization's content rules" }],
  ["auth", 403, { message: "User: u is not authorized to perform: x because no identity-based policy allows it" }],
  ["outage", 403, "Forbidden"],
  ["outage", 403, { status: "PERMISSION_DENIED", message: "You may not access the File abc." }],
  ["auth", 403, { type: "permission_error", message: "Your API key may not use this resource." }],
  ["auth", 403, { code: "unsupported_country_region_territory", message: "Not supported" }],
  ["auth", 403, { message: "Access denied due to Virtual Network/Firewall rules." }],
  ["quota", 402, { message: "Insufficient credits" }],
  ["quota", 403, { message: "No.", metadata: { limit_source: "openrouter_guardrail_budget" } }],
  ["quota", 422, { type: "budget_exceeded", message: "Over" }],
  ["rate-limit", 402, { message: "Busy", metadata: { limit_source: "openrouter_in_flight_budget" } }],
  ["rate-limit", 402, { message: "Insufficient credits" }, { "retry-after": "2" }],
  ["quota", 429, { code: "insufficient_quota" }, { "retry-after": "2" }],
])("%s: %i %j", (kind, status, error, headers = {}) => {
  expect(errorOf(status, error, headers).kind).toBe(kind);
});

describe("the wait", () => {
  beforeEach(() => void vi.useFakeTimers({ now: NOW, toFake: ["Date"] }));
  afterEach(() => void vi.useRealTimers());
  const limit = (name: string, remaining: string, reset: string) => ({
    [`x-ratelimit-remaining-${name}`]: remaining,
    [`x-ratelimit-reset-${name}`]: reset,
  });

  test.each([
    [31_000, { "retry-after": "31" }],
    [1500, { "retry-after-ms": "1500", "retry-after": "2" }],
    [700, { "x-ms-retry-after-ms": "700" }],
    [20_000, { "retry-after": "Sat, 02 Jan 2027 12:00:20 GMT" }],
    [4000, { "llm_provider-retry-after": "4" }],
    [7660, { ...limit("requests", "900", "2h5m"), ...limit("tokens", "0", "7.66s") }],
    [7660, { ...limit("requests", "900", "2h5m"), ...limit("tokens", "12", "7.66s") }],
    [7_500_000, { ...limit("requests", "0", "2h5m"), ...limit("tokens", "12", "7.66s") }],
    [undefined, limit("requests", "900", "2h5m")],
    [12_000, limit("tokens", "0", "12")],
    [undefined, limit("tokens", "-1", "0")],
    [9000, { "anthropic-ratelimit-tokens-remaining": "0", "anthropic-ratelimit-tokens-reset": "2027-01-02T12:00:09Z" }],
    [30_000, { "x-ratelimit-reset": String(NOW / 1000 + 30) }],
    [45_000, {}, { metadata: { headers: { "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": `${NOW + 45_000}` } } }],
    [3000, {}, { metadata: { retry_after_seconds: 3 } }],
    [26_000, {}, { message: "Please retry after 26 seconds." }],
    [250, {}, { message: "Try again in 250 milliseconds" }],
    [90_000, {}, { message: "Try again in 1 minute 30 seconds." }],
    [58_000, {}, { message: "Remaining: 0. Limit resets at: 2027-01-02 12:00:58 UTC" }],
    [undefined, { "retry-after": "" }],
    [undefined, { "retry-after": "-1" }],
    [undefined, { "retry-after": "soon 5" }],
  ])("is %s ms in %j %j", (waitMs, headers, error = {}) => {
    expect(errorOf(429, { message: "Slow down", ...error }, headers).retryAfterMs).toBe(waitMs);
  });
});

test.each([
  ["openai-chat", { choices: [] }],
  ["openai-chat", { choices: [{ index: 0, message: null }] }],
  ["anthropic", { type: "message", content: [] }],
  ["gemini", { candidates: [], usageMetadata: { promptTokenCount: 5 } }],
] as const)("a success of %s without an answer is an outage: %j", (dialect, body) => {
  expect(readJson(dialect, body).error?.kind).toBe("outage");
});

test("so is a stream without a choice, but not a model that chose to say nothing", () => {
  expect(read("openai-chat", `${events({ choices: [] })}data: [DONE]\n\n`).error?.kind).toBe("outage");
  const silent = { choices: [{ message: { content: "" }, finish_reason: "stop" }] };
  expect(readJson("openai-chat", silent).error).toBeUndefined();
  expect(readJson("anthropic", { content: [], stop_reason: "end_turn" }).error).toBeUndefined();
});
