import { describe, expect, test } from "vitest";
import { replyReader } from "../../src/wire/dialects.js";
import { readOtherReply } from "../../src/wire/usage.js";
import { DIALECTS, events, everyByte, read, readJson } from "./support.js";

const delta = (fields: object) => ({ choices: [{ index: 0, delta: fields }] });
const stop = { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] };
const call = (index?: number, id?: string, name?: string, args?: string) =>
  delta({ content: "", tool_calls: [{ index, id, function: { name, arguments: args } }] });

describe("streamed Chat tool calls", () => {
  test.each([
    [
      "interleaved, beside empty text",
      [
        call(0, "a", "f", ""),
        call(1, "b", "g", '{"y"'),
        call(0, "", "", '{"x":'),
        call(1, "", "", ":2}"),
        call(0, "", "", "1}"),
      ],
    ],
    ["all at index 0", [call(0, "a", "f", '{"x":1}'), call(0, "b", "g", '{"y":2}')]],
    [
      "without an index",
      [call(undefined, "a", "f", '{"x"'), call(undefined, "", "", ":1}"), call(undefined, "b", "g", '{"y":2}')],
    ],
    [
      "with the id and name repeated",
      [call(0, "a", "f", '{"x"'), call(0, "a", "f", ":1}"), call(1, "b", "g", '{"y":2}')],
    ],
  ])("%s read as the unstreamed reply does", (_, deltas) => {
    const tool_calls = [
      { id: "a", function: { name: "f", arguments: '{"x":1}' } },
      { id: "b", function: { name: "g", arguments: '{"y":2}' } },
    ];
    const whole = readJson("openai-chat", { choices: [{ message: { tool_calls }, finish_reason: "tool_calls" }] });
    expect(whole.toolCalls).toEqual([
      { id: "a", name: "f", args: { x: 1 } },
      { id: "b", name: "g", args: { y: 2 } },
    ]);
    expect(read("openai-chat", `${events(...deltas, stop)}data: [DONE]\n\n`)).toEqual(whole);
  });

  test("two calls with neither id nor index stay two", () => {
    const again = call(undefined, "", "roll", "{}");
    expect(read("openai-chat", events(again, again, stop)).toolCalls).toHaveLength(2);
  });
});

describe("streams", () => {
  test("a Chat stream is whole at its finish reason, under any content type, and only its first choice's text counts", () => {
    const body = events(delta({ content: "one" }), { choices: [{ index: 1, delta: { content: "two" } }] }, stop);
    expect(read("openai-chat", body, { contentType: "text/plain" })).toEqual({
      text: "one",
      toolCalls: [],
      finish: "stop",
      usage: null,
    });
  });

  test("Gemini's JSON array, whole or cut", () => {
    const chunk = (text: string, finishReason?: string) => ({
      candidates: [{ content: { parts: [{ text }] }, finishReason }],
    });
    const body = JSON.stringify([chunk('é}"{\\'), chunk("😀]", "STOP")], null, 2);
    const head = { contentType: "application/json" };
    for (const cuts of [everyByte(body), ...everyByte(body).map((at) => [at])]) {
      expect(read("gemini", body, { ...head, cuts })).toEqual({
        text: 'é}"{\\😀]',
        toolCalls: [],
        finish: "stop",
        usage: null,
      });
    }
    expect(read("gemini", body.slice(0, -30), head)).toMatchObject({ text: 'é}"{\\', error: { kind: "outage" } });
  });

  test("a first choice may be numbered in text, and arguments alone make no call", () => {
    expect(read("openai-chat", events({ choices: [{ index: "0", delta: { content: "Hi" } }] }, stop)).text).toBe("Hi");
    const stray = { type: "response.function_call_arguments.delta", output_index: 9, delta: "{}" };
    expect(read("openai-responses", events(stray, { type: "response.completed", response: {} })).toolCalls).toEqual([]);
  });

  test("[DONE] does not complete a Responses stream, and a terminal event without output keeps the items", () => {
    const start = events({ type: "response.output_text.delta", output_index: 0, delta: "Hi" });
    expect(read("openai-responses", `${start}data: [DONE]\n\n`).error?.kind).toBe("outage");
    const end = events({ type: "response.completed", response: { output: [] } });
    expect(read("openai-responses", start + end)).toEqual({ text: "Hi", toolCalls: [], finish: "stop", usage: null });
  });
});

describe("how a reply ends", () => {
  const gemini = (finishReason: string, index = 0) => ({ candidates: [{ index, finishReason }] });

  test.each([
    ["anthropic", { content: [], stop_reason: "server_timeout" }, "length"],
    ["anthropic", { content: [], stop_reason: "pause_turn" }, undefined],
    ["anthropic", { content: [], stop_reason: "schema_enforcement_failed" }, undefined],
    ["gemini", gemini("CONTINUATION"), "length"],
    ["gemini", gemini("MODEL_ARMOR"), "filtered"],
  ] as const)("%s %j", (dialect, body, finish) => {
    expect(readJson(dialect, body).finish).toBe(finish);
  });

  test("DeepSeek's lack of resources and a garbled event are outages", () => {
    const starved = { choices: [{ message: { content: "Ha" }, finish_reason: "insufficient_system_resource" }] };
    expect(readJson("openai-chat", starved).error?.kind).toBe("outage");
    expect(read("openai-chat", `data: {"choices":[{"del\n\n${events(stop)}`).error?.kind).toBe("outage");
  });

  test("the counts of a stream that broke off are unknown", () => {
    const start = { type: "message_start", message: { usage: { input_tokens: 5, output_tokens: 1 } } };
    expect(read("anthropic", events(start)).usage).toBeNull();
  });

  test("Gemini has finished once every candidate has, and has been counted", () => {
    const counted = (candidatesTokenCount: number) => ({
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount },
    });
    const reader = replyReader("gemini", { status: 200, contentType: "text/event-stream" });
    const chunks = [
      { ...gemini("FINISH_REASON_UNSPECIFIED"), ...counted(1) },
      gemini("", 1),
      { ...gemini("STOP"), ...counted(2) },
      gemini("STOP", 1),
      counted(9),
    ];
    for (const chunk of chunks) {
      expect(reader.finished).toBe(false);
      reader.push(Buffer.from(events(chunk)));
    }
    expect([reader.finished, reader.reply().usage?.outputTokens]).toEqual([true, 9]);
  });

  test("a spoken answer is its transcript", () => {
    const said = ["Hel", "lo"].map((transcript) => delta({ audio: { transcript, data: "AAAA" } }));
    expect(read("openai-chat", events(...said, stop)).text).toBe("Hello");
  });
});

describe("usage", () => {
  const chat = (fields: object) => readJson("openai-chat", { choices: [], ...fields });

  test("OpenAI's prompt tokens include the cached ones", () => {
    const { usage } = chat({ usage: { prompt_tokens: 17_903, prompt_tokens_details: { cached_tokens: 17_817 } } });
    expect(usage && usage.inputTokens - usage.cachedTokens).toBe(86);
  });

  test("Anthropic's input tokens are summed, and a null in the last event erases nothing", () => {
    const usage = { input_tokens: 5, cache_read_input_tokens: 128_955, cache_creation_input_tokens: 1253 };
    const body = events(
      { type: "message_start", message: { usage } },
      { type: "message_delta", usage: { input_tokens: null, output_tokens: 9 } },
      { type: "message_stop" },
    );
    expect(read("anthropic", body).usage).toEqual({
      inputTokens: 130_213,
      cachedTokens: 128_955,
      cacheWriteTokens: 1253,
      outputTokens: 9,
      reasoningTokens: 0,
    });
  });

  test("Anthropic's compaction is counted", () => {
    const own = { input_tokens: 10, output_tokens: 1 };
    const iterations = [
      { type: "compaction", input_tokens: 500, output_tokens: 40 },
      { type: "message", ...own },
    ];
    expect(readJson("anthropic", { content: [], usage: { ...own, iterations } }).usage).toMatchObject({
      inputTokens: 510,
      outputTokens: 41,
    });
  });

  test("vendors' own fields", () => {
    expect(chat({ x_groq: { usage: { prompt_tokens: 3, completion_tokens: 4 } } }).usage?.outputTokens).toBe(4);
    expect(chat({ usage: { prompt_tokens: 9, prompt_cache_hit_tokens: 8 } }).usage?.cachedTokens).toBe(8);
    expect(chat({ usage: { cost: 1, is_byok: true, cost_details: { upstream_inference_cost: 20 } } }).reportedUsd).toBe(
      21,
    );
  });

  test("other calls", () => {
    expect(readOtherReply({ model: "e", usage: { total_tokens: 7 } })).toMatchObject({
      model: "e",
      usage: { inputTokens: 7, outputTokens: 0 },
    });
    expect(readOtherReply({ input_tokens: 12 })).toEqual({ usage: null });
    expect(readOtherReply(null)).toEqual({ usage: null });
  });
});

describe("hosted tools", () => {
  test("Responses", () => {
    const reply = readJson("openai-responses", {
      output: [
        { type: "web_search_call", id: "w", status: "completed", action: { query: "q" } },
        { type: "mcp_call", id: "m", name: "wipe", arguments: '{"a":1}', error: "denied" },
        { type: "shell_call", call_id: "s", action: { commands: [] }, environment: { type: "container_reference" } },
        { type: "shell_call_output", call_id: "s", output: [{ stdout: "ok" }] },
        { type: "image_generation_call", id: "i", result: "AAAA" },
      ],
    });
    expect(reply.finish).toBe("stop");
    expect(reply.toolCalls).toEqual([
      { id: "w", name: "web_search", args: { query: "q" }, hosted: { failed: false } },
      { id: "m", name: "wipe", args: { a: 1 }, hosted: { result: "denied", failed: true } },
      { id: "s", name: "shell", args: { commands: [] }, hosted: { result: [{ stdout: "ok" }], failed: false } },
      { id: "i", name: "image_generation", args: {}, hosted: { result: "[image]", failed: false } },
    ]);
  });

  test("Anthropic", () => {
    const result = { type: "web_search_tool_result_error", error_code: "unavailable" };
    const content = [
      { type: "server_tool_use", id: "s", name: "web_search", input: { query: "q" } },
      { type: "web_search_tool_result", tool_use_id: "s", content: result },
    ];
    expect(readJson("anthropic", { content }).toolCalls).toEqual([
      { id: "s", name: "web_search", args: { query: "q" }, hosted: { result, failed: true } },
    ]);
  });

  test("Gemini's pages, files and places", () => {
    const urlMetadata = [{ retrievedUrl: "https://a.test", urlRetrievalStatus: "URL_RETRIEVAL_STATUS_ERROR" }];
    const groundingMetadata = {
      groundingChunks: [{ maps: { title: "Café" } }, { retrievedContext: { fileSearchStore: "s" } }],
    };
    const candidates = [{ urlContextMetadata: { urlMetadata }, groundingMetadata }];
    expect(readJson("gemini", { candidates }).toolCalls).toEqual([
      { name: "google_maps", args: { places: ["Café"] }, hosted: { failed: false } },
      { name: "file_search", args: { stores: ["s"] }, hosted: { failed: false } },
      { name: "url_context", args: { urls: ["https://a.test"] }, hosted: { failed: true } },
    ]);
  });

  test("Gemini", () => {
    const parts = [
      { executableCode: { code: "1+1" } },
      { codeExecutionResult: { outcome: "OUTCOME_OK", output: "2" } },
    ];
    const candidates = [{ content: { parts }, groundingMetadata: { webSearchQueries: ["q"] } }];
    expect(readJson("gemini", { candidates }).toolCalls).toEqual([
      { name: "google_search", args: { queries: ["q"] }, hosted: { failed: false } },
      { name: "code_execution", args: { code: "1+1" }, hosted: { result: "2", failed: false } },
    ]);
  });
});

describe("errors", () => {
  const exhausted = (quotaId: string) => ({
    code: 429,
    message: "You exceeded your current quota.",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "34.4s" }],
  });

  test.each([
    ["anthropic", 400, { message: "Your credit balance is too low." }, { kind: "quota" }],
    ["anthropic", 429, { message: "No.", details: { error_code: "enforced_spend_limit_reached" } }, { kind: "quota" }],
    ["anthropic", 429, { message: "No.", details: { error_code: "ramp_limit_exceeded" } }, { kind: "rate-limit" }],
    ["anthropic", 400, { message: "No.", details: { error_code: "organization_on_hold" } }, { kind: "auth" }],
    ["openai-chat", 403, "Your newly created team doesn't have any credits or licenses yet.", { kind: "quota" }],
    ["openai-chat", 403, "You have run out of credits or need a Grok subscription.", { kind: "quota" }],
    ["gemini", 429, { message: "Your prepayment credits are depleted." }, { kind: "quota" }],
    ["gemini", 400, { message: "User location is not supported for the API use." }, { kind: "auth" }],
    ["openai-responses", 200, { code: "data_residency_mismatch", message: "No." }, { kind: "request" }],
    [
      "openai-chat",
      400,
      { message: "Bad input: 'Insufficient balance, over your spending limit'" },
      { kind: "request" },
    ],
    ["anthropic", 200, { type: "overloaded_error", message: "Busy" }, { kind: "outage", message: "Busy" }],
    ["gemini", 429, exhausted("RequestsPerMinute"), { kind: "rate-limit", retryAfterMs: 34_400 }],
    ["gemini", 429, exhausted("RequestsPerDayPerProject"), { kind: "quota" }],
    ["gemini", 400, { message: "No.", details: [{ reason: "API_KEY_INVALID" }] }, { kind: "auth" }],
    ["openai-chat", 429, { message: "Please try again in 1m2.5s." }, { kind: "rate-limit", retryAfterMs: 62_500 }],
    ["openai-chat", 429, { message: "Please try again in 120ms." }, { retryAfterMs: 120 }],
    ["openai-chat", 429, { message: "Request too large for this tier" }, { kind: "request" }],
    ["openai-chat", 400, "Incorrect API key provided", { kind: "auth" }],
    ["openai-chat", 200, { code: 502, message: "Upstream" }, { kind: "outage", status: 502 }],
  ] as const)("%s %i %j", (dialect, status, error, expected) => {
    expect(readJson(dialect, { error }, status).error).toMatchObject(expected);
    expect(readJson(dialect, [{ error }], status).error).toMatchObject(expected);
  });

  test.each(DIALECTS)("%s: pages, empty bodies and cut JSON", (dialect) => {
    const page = "<!doctype html><html><head><title>Bad gateway</title></head><body>x</body></html>";
    const contentType = "text/html";
    expect(read(dialect, page, { status: 502, contentType }).error).toEqual({
      kind: "outage",
      status: 502,
      message: "Bad gateway",
    });
    expect(read(dialect, page, { contentType }).error?.message).toContain("Bad gateway");
    expect(read(dialect, "", { status: 503 }).error?.message).toBe("HTTP 503");
    for (const body of ["", "{}", '{"id":"x","mod']) expect(read(dialect, body).error?.kind).toBe("outage");
  });

  test("a prompt that Gemini blocks is filtered, and no error", () => {
    const reply = read("gemini", events({ promptFeedback: { blockReason: "OTHER" } }));
    expect(reply).toEqual({ text: "", toolCalls: [], finish: "filtered", usage: null });
  });
});
