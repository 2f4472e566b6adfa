import { expect, test } from "vitest";
import { dialectOf, modelCallDialect, readRequest, withModel } from "../../src/wire/dialects.js";

test.each([
  ["/p/1/v1/chat/completions", "openai-chat"],
  ["/openai/deployments/d/chat/completions?api-version=1", "openai-chat"],
  ["/v1/responses/", "openai-responses"],
  ["/v1/messages?beta=true", "anthropic"],
  ["/messages", "anthropic"],
  ["/v1beta/models/x:streamGenerateContent?alt=sse", "gemini"],
  ["/v1/projects/p/locations/l/publishers/google/models/x:generateContent", "gemini"],
  ["/v1/messages/count_tokens", undefined],
  ["/v1/messages/batches", undefined],
  ["/v1/embeddings?next=/v1/messages", undefined],
  ["/v1/threads/x/messages", undefined],
  ["/v1/responses/x/cancel", undefined],
  ["/v1beta/models/x:batchGenerateContent", undefined],
])("%s is %s", (path, dialect) => expect(dialectOf(path)).toBe(dialect));

const turns = [{ role: "user", content: "hi" }];

test.each([
  ["/tickets/7/messages", { contents: "Refunded." }, undefined],
  ["/v1/messages", { contents: "Refunded." }, undefined],
  ["/v1/messages", { messages: [{ to: "+15550100", text: "Shipped" }] }, undefined],
  ["/tickets/7/messages", { model: "X200", input: "It is broken" }, undefined],
  ["/chats/7/messages", { model: "m", messages: turns }, undefined],
  ["/surveys/7/responses", { contents: "Good" }, undefined],
  ["/surveys/7/responses", { input: "Good" }, undefined],
  ["/surveys/7/responses", { model: "X200", input: { stars: 5 } }, undefined],
  ["/v1/messages?beta=true", { model: "m", messages: turns }, "anthropic"],
  ["/proxy/messages", { model: "m", max_tokens: 9, messages: turns }, "anthropic"],
  ["/proxy/responses", { model: "m", input: "hi" }, "openai-responses"],
  ["/v1/responses", { prompt: { id: "pmpt_1" } }, "openai-responses"],
  ["/openai/deployments/d/chat/completions", { messages: turns }, "openai-chat"],
  ["/v1beta/models/m:generateContent", { contents: "hi" }, "gemini"],
])("a POST to %s of %j is a model call in %s", (path, body, dialect) => {
  expect(modelCallDialect(path, body)).toBe(dialect);
});

test("the model is swapped wherever it stands", () => {
  const body = { model: "old" };
  expect(withModel("anthropic", "/v1/messages", body, "new")).toEqual({ path: "/v1/messages", body: { model: "new" } });
  expect(body.model).toBe("old");
  expect(withModel("openai-chat", "/openai/deployments/old/chat/completions", {}, "new").path).toBe(
    "/openai/deployments/new/chat/completions",
  );
  expect(withModel("gemini", "/v1beta/models/old:generateContent?a=1", {}, "models/new")).toEqual({
    path: "/v1beta/models/new:generateContent?a=1",
    body: {},
  });
});

const parameters = { type: "object" };
const conversation = [
  { role: "system", text: "Be brief." },
  { role: "user", text: "Look\n[image]" },
  {
    role: "assistant",
    text: "On it.",
    toolCalls: [
      { id: "a", name: "f", args: { x: 1 } },
      { id: "b", name: "f", args: {} },
    ],
  },
  { role: "tool", callId: "a", text: "one" },
  { role: "tool", callId: "b", text: '{"n":2}' },
];

test.each([
  [
    "openai-chat",
    {
      messages: [
        { role: "developer", content: "Be brief." },
        { role: "user", content: [{ type: "text", text: "Look" }, { type: "image_url" }] },
        {
          role: "assistant",
          content: "On it.",
          tool_calls: [
            { id: "a", function: { name: "f", arguments: '{"x":1}' } },
            { id: "b", function: { name: "f", arguments: "" } },
          ],
        },
        { role: "tool", tool_call_id: "a", content: [{ type: "text", text: "one" }] },
        { role: "tool", tool_call_id: "b", content: '{"n":2}' },
      ],
      tools: [{ type: "function", function: { name: "f", parameters } }],
      web_search_options: {},
    },
  ],
  [
    "openai-responses",
    {
      instructions: "Be brief.",
      input: [
        { role: "user", content: [{ type: "input_text", text: "Look" }, { type: "input_image" }] },
        { type: "reasoning", summary: [{ text: "Hmm" }] },
        { type: "message", role: "assistant", content: [{ type: "output_text", text: "On it." }] },
        { type: "function_call", call_id: "a", name: "f", arguments: '{"x":1}' },
        { type: "item_reference", id: "rs_1" },
        { type: "function_call", call_id: "b", name: "f", arguments: "{}" },
        { type: "function_call_output", call_id: "a", output: "one" },
        { type: "function_call_output", call_id: "b", output: '{"n":2}' },
      ],
      tools: [
        { type: "namespace", tools: [{ type: "function", name: "f", parameters }] },
        { type: "web_search_preview_2025_03_11" },
      ],
    },
  ],
  [
    "anthropic",
    {
      system: [{ type: "text", text: "Be brief." }],
      messages: [
        { role: "user", content: [{ type: "text", text: "Look" }, { type: "image" }] },
        {
          role: "assistant",
          content: [
            { type: "thinking", thinking: "Hmm" },
            { type: "text", text: "On it." },
            { type: "tool_use", id: "a", name: "f", input: { x: 1 } },
            { type: "tool_use", id: "b", name: "f", input: {} },
          ],
        },
        {
          role: "user",
          content: [
            {
              type: "tool_result",
              tool_use_id: "a",
              content: "one\n\n<system-reminder>\nx\n</system-reminder>\n<system-reminder>y</system-reminder>\n",
            },
            {
              type: "tool_result",
              tool_use_id: "b",
              content: [
                { type: "text", text: '{"n":2}' },
                { type: "text", text: "<system-reminder>z</system-reminder>" },
              ],
            },
            { type: "text", text: "<system-reminder>w</system-reminder>" },
          ],
        },
      ],
      tools: [
        { name: "f", input_schema: parameters },
        { type: "web_search_20250305", name: "web_search" },
      ],
    },
  ],
  [
    "gemini",
    {
      system_instruction: { parts: { text: "Be brief." } },
      contents: [
        { parts: [{ text: "Look" }, { inline_data: { mime_type: "image/png" } }] },
        { role: "model", parts: [{ text: "Hmm", thought: true }, { text: "On " }] },
        {
          role: "model",
          parts: [
            { text: "it." },
            { functionCall: { id: "a", name: "f", args: { x: 1 } } },
            { function_call: { id: "b", name: "f" } },
          ],
        },
        {
          role: "user",
          parts: [
            { functionResponse: { id: "a", name: "f", response: { name: "f", content: "one" } } },
            { functionResponse: { id: "b", name: "f", response: { n: 2 } } },
          ],
        },
      ],
      tools: [{ functionDeclarations: [{ name: "f", parametersJsonSchema: parameters }] }, { googleSearch: {} }],
    },
  ],
] as const)("%s gives the neutral conversation", (dialect, body) => {
  const { messages, tools } = readRequest(dialect, "/", body);
  expect(messages).toMatchObject(conversation);
  expect(tools).toEqual([
    { name: "f", parameters },
    { name: dialect === "gemini" ? "google_search" : "web_search", hosted: true },
  ]);
});

test.each([
  ["openai-responses", { previous_response_id: "r" }, "r"],
  ["openai-responses", { conversation: "c" }, "c"],
  ["openai-responses", { conversation: { id: "c" } }, "c"],
  ["anthropic", { thread: { type: "continue", previous_message_id: "m" } }, "m"],
  ["anthropic", { diagnostics: { previous_message_id: "m" } }, undefined],
] as const)("%s %j continues %s", (dialect, body, id) => expect(readRequest(dialect, "/", body).previousId).toBe(id));

test("built-ins that the client runs are not hosted", () => {
  const { tools, messages } = readRequest("openai-responses", "/", {
    tools: [
      { type: "shell" },
      { type: "computer_use_preview" },
      { type: "shell", environment: { type: "container_auto" } },
    ],
    input: [
      { type: "apply_patch_call_output", call_id: "a", status: "failed", output: "No such file" },
      { type: "computer_call_output", call_id: "b", output: { type: "computer_screenshot", image_url: "data:" } },
      { type: "shell_call_output", call_id: "c", output: [{ stdout: "ok" }] },
    ],
  });
  expect(tools).toEqual([{ name: "shell" }, { name: "computer" }, { name: "shell", hosted: true }]);
  expect(messages).toEqual([
    { role: "tool", callId: "a", text: "No such file", failed: true },
    { role: "tool", callId: "b", text: "[image]" },
    { role: "tool", callId: "c", text: '[{"stdout":"ok"}]' },
  ]);
});

test("a failed result is marked, and a reminder that is part of a result stays", () => {
  const text = "a <system-reminder>b</system-reminder> c\n";
  const content = [{ type: "tool_result", tool_use_id: "a", is_error: true, content: text }];
  expect(readRequest("anthropic", "/", { messages: [{ role: "user", content }] }).messages).toEqual([
    { role: "tool", callId: "a", text, failed: true },
  ]);
});

test("nesting past the stack's depth does not throw", () => {
  const response = JSON.parse(`${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`);
  const { messages } = readRequest("gemini", "/", { contents: [{ parts: [{ functionResponse: { response } }] }] });
  expect(messages).toMatchObject([{ role: "tool" }]);
});
