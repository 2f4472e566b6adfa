import fc from "fast-check";
import { expect, test } from "vitest";
import { jobOf } from "../../src/jobs/otlp/assemble.js";
import { readRequest } from "../../src/jobs/otlp/request.js";
import { chat, hexId, nanoseconds, pairs, refundSpans, request, said, span, toolsOf } from "./support.js";

function jobFrom(...requests: object[]) {
  const spans = [];
  for (const one of requests) readRequest(one as never, { addSpan: (_, read) => spans.push(read), reject() {} });
  return jobOf("1", JSON.parse(JSON.stringify(spans)));
}
const jobOfSpans = (...spans: object[]) => jobFrom(request(spans));

const json = JSON.stringify;
const MODEL = { "gen_ai.system": "openai", "gen_ai.request.model": "gpt-4o-mini" };
const CALL = { id: "c1", type: "function", function: { name: "refund", arguments: '{"order":7}' } };
const ASKED = [
  { role: "system", content: "Be kind" },
  { role: "user", content: "Hi" },
  { role: "assistant", content: "Hello" },
  { role: "user", content: "Refund 7" },
];
const flat = (prefix: string, field: string) =>
  Object.fromEntries(
    ASKED.flatMap(({ role, content }, at) => [
      [`${prefix}.${at}.${field}role`, role],
      [`${prefix}.${at}.${field}content`, content],
    ]),
  );
const PARTS = {
  "gen_ai.system_instructions": [{ type: "text", content: "Be kind" }],
  "gen_ai.input.messages": ASKED.slice(1).map(({ role, content }) => said(role, content)),
  "gen_ai.output.messages": [
    said(
      "assistant",
      { type: "reasoning", content: "Hm" },
      { type: "tool_call", id: "c1", name: "refund", arguments: { order: 7 } },
    ),
  ],
};
const CHOICE = { index: 0, finish_reason: "tool_calls", message: { tool_calls: [CALL] } };
const logged = (events: [string, object][]) => ({
  resourceLogs: [
    {
      scopeLogs: [
        {
          logRecords: events.map(([eventName, body], at) => ({
            eventName,
            traceId: hexId(1, 32),
            spanId: hexId(1),
            timeUnixNano: nanoseconds(at),
            body: pairs({ body })[0].value,
          })),
        },
      ],
    },
  ],
});
const perMessage = (wrap = (body: object) => body): [string, object][] => [
  ...ASKED.map(({ role, content }): [string, object] => [`gen_ai.${role}.message`, wrap({ content })]),
  ["gen_ai.choice", wrap(CHOICE)],
];
const one = (attributes: object, events: [string, object][] = []) => [request([span(1, null, attributes, { events })])];

test.each(
  Object.entries({
    "GenAI attributes as JSON": one({
      ...MODEL,
      ...Object.fromEntries(Object.entries(PARTS).map(([key, value]) => [key, json(value)])),
    }),
    "GenAI attributes as structure": one({ ...MODEL, ...PARTS }),
    "GenAI's event with all details": one(MODEL, [["gen_ai.client.inference.operation.details", PARTS]]),
    "GenAI's span event for each message": one(MODEL, perMessage()),
    "those events with their body as JSON": one(
      MODEL,
      perMessage((body) => ({ "gen_ai.event.content": json(body) })),
    ),
    "those events as log records": [logged(perMessage()), ...one(MODEL)],
    "GenAI's first events": one(MODEL, [
      ["gen_ai.content.prompt", { "gen_ai.prompt": json(ASKED) }],
      ["gen_ai.content.completion", { "gen_ai.completion": json([{ role: "assistant", tool_calls: [CALL] }]) }],
    ]),
    "flattened prompts": one({
      ...MODEL,
      ...flat("gen_ai.prompt", ""),
      "gen_ai.completion.0.tool_calls.0.id": "c1",
      "gen_ai.completion.0.tool_calls.0.name": "refund",
      "gen_ai.completion.0.tool_calls.0.arguments": '{"order":7}',
    }),
    OpenInference: one({
      "openinference.span.kind": "LLM",
      "llm.model_name": "gpt-4o-mini",
      ...flat("llm.input_messages", "message."),
      "llm.output_messages.0.message.role": "assistant",
      "llm.output_messages.0.message.tool_calls.0.tool_call.id": "c1",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "refund",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"order":7}',
    }),
    "the AI SDK": one({
      "ai.operationId": "ai.generateText.doGenerate",
      "ai.model.id": "gpt-4o-mini",
      "ai.prompt.messages": json(
        ASKED.map(({ role, content }) => ({ role, content: [{ type: "text", text: content }] })),
      ),
      "ai.response.toolCalls": json([{ toolCallId: "c1", toolName: "refund", input: '{"order":7}' }]),
    }),
  }),
)("one model call reads the same in %s", (_name, requests) => {
  const job = jobFrom(...requests);
  expect(job).toMatchObject({ agent: "support", input: "Refund 7", history: [{ input: "Hi", output: "Hello" }] });
  expect(job.trace.steps).toMatchObject([
    {
      kind: "model",
      model: "gpt-4o-mini",
      text: "",
      messages: ASKED.map(({ role, content }) => ({ role, text: content })),
    },
    { kind: "tool", name: "refund", args: { order: 7 }, callId: "c1", status: "requested" },
  ]);
});

const usage = (names: string[], counts: number[]) => Object.fromEntries(counts.map((count, at) => [names[at], count]));
const GEN_AI = [
  "input_tokens",
  "output_tokens",
  "cache_read.input_tokens",
  "cache_creation.input_tokens",
  "total_tokens",
].map((name) => `gen_ai.usage.${name}`);
const OPEN_INFERENCE = ["prompt", "completion", "prompt_details.cache_read", "prompt_details.cache_write"].map(
  (name) => `llm.token_count.${name}`,
);
const ANTHROPIC = {
  input_tokens: 5,
  cache_read_input_tokens: 128_955,
  cache_creation_input_tokens: 1253,
  output_tokens: 9,
};

test.each([
  ["OpenAI's, which are part of the input", usage(GEN_AI, [17_903, 9, 17_817]), [17_903, 17_817, 9]],
  ["Anthropic's, added as the conventions say", usage(GEN_AI, [130_213, 9, 128_955, 1253]), [130_213, 128_955, 9]],
  ["Anthropic's, passed on as they came", usage(GEN_AI, [5, 9, 128_955, 1253]), [130_213, 128_955, 9]],
  ["fewer than the fresh ones, told apart by the total", usage(GEN_AI, [900, 9, 100, 0, 1009]), [1000, 100, 9]],
  ["OpenInference's", usage(OPEN_INFERENCE, [5, 9, 128_955, 1253]), [130_213, 128_955, 9]],
  [
    "those in the metadata of the AI SDK 5",
    { ...usage(GEN_AI, [5, 9]), "ai.response.providerMetadata": json({ anthropic: { usage: ANTHROPIC } }) },
    [130_213, 128_955, 9],
  ],
  ["none, with reasoning in the total alone", usage(GEN_AI, [100, 9, 0, 0, 150]), [100, 0, 50]],
  ["none, nor any count", {}, [null, null, null]],
])("cached tokens: %s", (_name, counts, expected) => {
  const job = jobOfSpans(span(1, null, { ...MODEL, ...counts }));
  expect([job.inputTokens, job.cachedTokens, job.outputTokens]).toEqual(expected);
});

const ANSWER = chat([said("user", "Hi")], said("assistant", "Hello"));
const AGENT = { "gen_ai.operation.name": "invoke_agent", ...usage(GEN_AI, [100, 10]) };

test("a call counts once, whatever stands around or beside its span", () => {
  const figures = (...spans: object[]) => {
    const { modelCalls, inputTokens, output } = jobOfSpans(span(1, null, AGENT, { end: 99 }), ...spans);
    return [modelCalls, inputTokens, output];
  };
  const withId = { ...ANSWER, "gen_ai.response.id": "r1" };
  expect(figures(span(2, 1, ANSWER), span(3, 2), span(4, 3, ANSWER))).toEqual([1, 100, "Hello"]);
  expect(figures(span(2, 1, ANSWER), span(3, 2, MODEL))).toEqual([1, 100, "Hello"]);
  expect(figures(span(2, 1, withId, { end: 9 }), span(3, 1, withId, { end: 8 }))).toEqual([1, 100, "Hello"]);
  expect(figures(span(2, 1, withId), span(3, 1, withId))).toEqual([2, 200, "Hello"]);
  expect(figures(span(3, 2, ANSWER))).toEqual([1, 100, "Hello"]);
  expect(figures()).toEqual([0, 100, undefined]);
});

test("a tool's span takes the call that asked for it, and what the models showed of it", () => {
  const job = jobOfSpans(...refundSpans());
  expect(job).toMatchObject({ subject: "ann", status: "completed", seconds: 1, inputTokens: 200, output: "Refunded." });
  expect(job.trace.steps).toMatchObject([
    { kind: "model" },
    { kind: "tool", args: { order: 1 }, status: "succeeded", result: "done", startMs: 19, endMs: 28 },
    { kind: "model", messages: [{ role: "tool", text: "done" }] },
  ]);
});

test("a job fails when its agent or its request does, and not for an error that it handled", () => {
  const tool = { "gen_ai.tool.name": "refund" };
  const exception: [string, object] = ["exception", { "exception.message": "no stock" }];
  const handled = jobOfSpans(
    span(1, null, AGENT),
    span(2, 1, { ...tool, "error.type": "Error" }, { events: [exception] }),
  );
  expect(handled).toMatchObject({
    status: "completed",
    trace: { steps: [{}, { status: "failed", error: "no stock" }] },
  });
  expect(jobOfSpans(span(1, null), span(2, 1, AGENT, { error: "gave up" }))).toMatchObject({
    status: "failed",
    error: "gave up",
  });
  expect(jobOfSpans(span(1, null, {}, { error: "500" }), span(2, 1, ANSWER))).toMatchObject({
    status: "failed",
    error: "500",
  });
});

test("without content or a tool's span, the tool calls are unknown and not none", () => {
  const finishing = (reason) => jobOfSpans(span(1, null, { ...MODEL, "gen_ai.response.finish_reasons": [reason] }));
  expect(finishing("tool_calls")).toMatchObject({ toolCalls: null, input: undefined, output: undefined });
  expect(finishing("stop").toolCalls).toBe(0);
});

test("our own attributes outrank the usual ones, and labels add up over all spans", () => {
  const resource = { "service.name": "api", "service.version": "7", "stillpass.level": 1 };
  const top = { "session.id": "s", "user.id": 42, "tenant.id": "acme", "stillpass.context": '{"plan":"pro"}' };
  const inner = { ...ANSWER, "stillpass.agent": "helper", "ai.telemetry.metadata.stillpass.compartments": "legal, hr" };
  expect(jobFrom(request([span(1, null, top), span(2, 1, inner)], resource))).toMatchObject({
    ...{ agent: "helper", version: "7", thread: "s", subject: "42", tenant: "acme", context: { plan: "pro" } },
    labels: { level: 1, compartments: ["hr", "legal"] },
  });
  for (const labels of [
    { "stillpass.level": "secret" },
    { "stillpass.level": -1 },
    { "stillpass.compartments": "[legal" },
  ])
    expect(jobOfSpans(span(1, null, ANSWER), span(2, 1, labels)).labels).toBe("unreadable");
});

test("of several choices the first counts, with its reasoning and its own finish reason", () => {
  const call = (name) => ({
    ...said("assistant", { type: "reasoning", content: name }, { type: "tool_call", name }),
    finish_reason: "length",
  });
  const choices = {
    ...MODEL,
    "gen_ai.request.choice.count": 2,
    "gen_ai.output.messages": json([call("a"), call("b")]),
  };
  expect(jobOfSpans(span(1, null, choices)).trace.steps).toMatchObject([
    { reasoning: "a", finish: "length" },
    { name: "a" },
  ]);
  const choice = (index): [string, object] => ["gen_ai.choice", { index, message: { content: `choice ${index}` } }];
  expect(jobFrom(logged([choice(1), choice(0)]), ...one(MODEL)).output).toBe("choice 0");
});

test.each(
  Object.entries({
    "not opted in to": [
      logged([
        ["gen_ai.user.message", {}],
        ["gen_ai.choice", { finish_reason: "stop", message: {} }],
      ]),
      ...one(MODEL),
    ],
    "cut by the limit on attributes": one({
      ...MODEL,
      "gen_ai.input.messages": ANSWER["gen_ai.input.messages"].slice(0, -5),
      "gen_ai.output.messages": ANSWER["gen_ai.output.messages"].slice(0, -5),
    }),
    hidden: [
      request([
        span(1, null, {
          "openinference.span.kind": "AGENT",
          "input.value": "__REDACTED__",
          "output.value": "__REDACTED__",
        }),
        span(2, 1, {
          "openinference.span.kind": "LLM",
          "llm.input_messages.0.message.role": "user",
          "llm.input_messages.0.message.content": "__REDACTED__",
          "llm.output_messages.0.message.content": "__REDACTED__",
        }),
      ]),
    ],
  }),
)("content that was %s is missing, and not empty", (_name, requests) => {
  expect(jobFrom(...requests)).toMatchObject({ modelCalls: 1, input: undefined, output: undefined });
});

test("log records give a call its details and its exception, and stand for a span that is never sent", () => {
  const details = logged([["gen_ai.client.inference.operation.details", { ...ANSWER, "user.email": "a@b.c" }]]);
  const whole = { input: "Hi", output: "Hello", modelCalls: 1, inputTokens: 100, subject: "a@b.c" };
  for (const own of [MODEL, {}]) expect(jobFrom(details, ...one(own))).toMatchObject(whole);
  const exception = logged([["gen_ai.client.operation.exception", { "exception.message": "Slow down" }]]);
  expect(jobFrom(exception, ...one({ ...MODEL, "error.type": "429" })).error).toBe("Slow down");
  expect(jobFrom(exception, ...one(MODEL)).error).toBeUndefined();
});

test("an evaluator's or a guardrail's model call is not the agent's, and a system's own operation is", () => {
  const verdict = chat([said("user", "Is it safe?")], said("assistant", "Safe"));
  const spans = ["GUARDRAIL", "EVALUATOR"].flatMap((kind, at) => [
    span(10 + 20 * at, 1, { "openinference.span.kind": kind }),
    span(11 + 20 * at, 10 + 20 * at, verdict),
  ]);
  const own = span(20, 1, { ...ANSWER, "gen_ai.operation.name": "converse" });
  expect(jobOfSpans(span(1, null), own, ...spans)).toMatchObject({ input: "Hi", output: "Hello", modelCalls: 3 });
});

test("a trace of one call from the middle of a tool loop is no whole job", () => {
  const [, , asks, , answers] = refundSpans().map((one) => ({ ...one, parentSpanId: "" }));
  expect(jobOfSpans(asks)).toMatchObject({ status: "incomplete", output: undefined, partial: true });
  expect(jobOfSpans(answers)).toMatchObject({ status: "completed", toolCalls: null, usd: null, partial: true });
});

test("a skill that a tool's span read counts", () => {
  const read = { "gen_ai.tool.name": "read_file", "gen_ai.tool.call.arguments": '{"path":"skills/refunds/SKILL.md"}' };
  expect(jobOfSpans(span(1, null, read)).trace.steps).toMatchObject([{ skill: "refunds" }]);
  expect(toolsOf(jobOfSpans(span(1, null, { "gen_ai.tool.name": "(merged tools)" }), span(2, 1, ANSWER)))).toEqual([]);
});

test("any values under the conventions' keys, in any tree, make a job", () => {
  const forms = [ANSWER, AGENT, PARTS, flat("llm.input_messages", "message."), flat("gen_ai.prompt", "")];
  const keys = [...forms.flatMap(Object.keys), "events", "metadata", "ai.prompt", "input.value", "stillpass.level"];
  const value = fc.oneof(
    fc.json({ maxDepth: 3 }),
    fc.double(),
    fc.string(),
    fc.constant(json([{ role: "user", parts: [1] }])),
  );
  const kind = fc.constantFrom(
    ANSWER,
    AGENT,
    { "gen_ai.tool.name": "t" },
    { "openinference.span.kind": "LLM" },
    { "ai.operationId": "ai.x" },
    {},
  );
  const spans = fc.array(fc.tuple(fc.nat(8), kind, fc.dictionary(fc.constantFrom(...keys), value), fc.nat(9)), {
    maxLength: 8,
  });
  fc.assert(
    fc.property(spans, (drawn) => {
      const job = jobOfSpans(
        span(20, 1, ANSWER),
        ...drawn.map(([parent, base, more, start], at) =>
          span(at + 1, parent || null, { ...base, ...more }, { start: start + 1 }),
        ),
      );
      expect(job.trace.steps.length).toBeGreaterThan(0);
      expect(json([job.startedAt, job.seconds ?? 0, job.inputTokens ?? 0])).not.toContain("null");
    }),
    { seed: 1, numRuns: 300 },
  );
});
