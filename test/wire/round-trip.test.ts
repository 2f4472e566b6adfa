import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readRequest, replyReader, writeError, writeReply } from "../../src/wire/dialects.js";
import type { ModelReply } from "../../src/wire/types.js";
import { readOtherReply } from "../../src/wire/usage.js";
import { DIALECTS, events, read, readJson } from "./support.js";

const runs = { seed: 7, numRuns: 50 };
const text = fc.oneof(fc.string({ unit: "grapheme", maxLength: 60 }), fc.constant('data: [DONE]\r\n\r\n}{"\\'));
const word = fc.stringMatching(/^[a-z]{1,8}$/);
const args = fc.dictionary(word, fc.jsonValue({ maxDepth: 2 })).map((value) => JSON.parse(JSON.stringify(value)));
const replies = fc
  .record({
    id: word,
    model: word,
    text,
    reasoning: text.map((value) => value || undefined),
    toolCalls: fc.uniqueArray(fc.record({ id: word, name: word, args }), { selector: ({ id }) => id, maxLength: 3 }),
    counts: fc.tuple(fc.nat(), fc.nat(), fc.nat(), fc.nat(), fc.nat()),
    truncated: fc.boolean(),
  })
  .map(({ counts: [fresh, cachedTokens, cacheWriteTokens, answer, reasoningTokens], truncated, ...reply }) => ({
    ...reply,
    finish: truncated ? "length" : reply.toolCalls.length > 0 ? "tool-calls" : "stop",
    usage: {
      inputTokens: fresh + cachedTokens + cacheWriteTokens,
      cachedTokens,
      cacheWriteTokens,
      outputTokens: answer + reasoningTokens,
      reasoningTokens,
    },
  }));
/** What a dialect's replies have no place for. */
const NOT_CARRIED = {
  gemini: { usage: { cacheWriteTokens: 0 } },
  "gemini-interactions": { usage: { cacheWriteTokens: 0 } },
  bedrock: { id: undefined, model: undefined, usage: { reasoningTokens: 0 } },
  "bedrock-anthropic": { model: undefined },
};
const plain: ModelReply = { text: "Hello", toolCalls: [], usage: null };

const KEYS = `choices delta message content tool_calls function arguments name index usage output item response type role
  content_block candidates parts functionCall functionResponse error details messages input contents tools text __proto__`;
const TYPES = `assistant model tool tool_use tool_result function_call shell_call_output message_start message_delta
  content_block_start content_block_delta response.completed response.output_text.delta constructor`;
const { odd } = fc.letrec((tie) => ({
  odd: fc.dictionary(fc.constantFrom(...KEYS.split(/\s+/)), tie("value"), { maxKeys: 8 }),
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, 0, -1, true, "", ...TYPES.split(/\s+/)),
    tie("odd"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
}));

describe.each(DIALECTS)("%s", (dialect) => {
  test("a written reply reads back the same, streamed or not, split anywhere, with either line ending", () => {
    const cuts = fc.array(fc.nat(3000), { maxLength: 300, size: "max" });
    fc.assert(
      fc.property(replies, fc.boolean(), fc.constantFrom("\n", "\r\n"), cuts, (reply, stream, newline, cuts) => {
        const { contentType, chunks } = writeReply(dialect, reply, stream);
        const { usage: uncounted, ...unnamed } = NOT_CARRIED[dialect] ?? {};
        const usage = { ...reply.usage, ...uncounted };
        expect(read(dialect, chunks.join("").replaceAll("\n", newline), { contentType, cuts })).toEqual({
          ...reply,
          ...unnamed,
          usage,
        });
      }),
      runs,
    );
  });

  test("until its last chunk a stream is an outage, beside the text that did arrive", () => {
    fc.assert(
      fc.property(replies, (reply) => {
        const reader = replyReader(dialect, { status: 200, contentType: "text/event-stream" });
        for (const chunk of writeReply(dialect, reply, true).chunks) {
          const partial = reader.reply();
          expect([reader.finished, partial.error?.kind, partial.finish]).toEqual([false, "outage", undefined]);
          expect(reply.text.startsWith(partial.text)).toBe(true);
          reader.push(Buffer.from(chunk));
        }
        expect([reader.finished, reader.reply().error]).toEqual([true, undefined]);
      }),
      { ...runs, numRuns: 25 },
    );
  });

  test.each(["rate-limit", "quota", "auth", "outage", "request"] as const)(
    "a %s error inside a 200 keeps its kind",
    (kind) => {
      for (const stream of [true, false]) {
        const { contentType, chunks } = writeReply(dialect, { ...plain, error: { kind, message: "No." } }, stream);
        const reply = read(dialect, chunks.join(""), { contentType });
        expect(reply).toMatchObject({ text: stream ? "Hello" : "", error: { kind, message: "No." } });
      }
    },
  );

  test("a written error's kind follows its status", () => {
    const kinds = {
      request: [400, 413, 422],
      "not-found": [404],
      auth: [401],
      quota: [402],
      "rate-limit": [429],
      outage: [403, 408, 409, 500, 503, 529],
    };
    for (const [kind, statuses] of Object.entries(kinds)) {
      for (const status of statuses) {
        expect(read(dialect, writeError(dialect, status, "No."), { status }).error).toEqual({
          kind,
          status,
          message: "No.",
        });
      }
    }
  });

  test("odd bodies never throw", () => {
    fc.assert(
      fc.property(fc.array(odd, { minLength: 1, maxLength: 4 }), fc.uint8Array(), (bodies, bytes) => {
        const body = JSON.parse(JSON.stringify(bodies[0]));
        readOtherReply(body);
        const replies = [
          readJson(dialect, body),
          readJson(dialect, body, 500),
          readJson(dialect, bodies),
          read(dialect, events(...bodies)),
          read(dialect, Buffer.from(bytes)),
        ];
        for (const { text } of [...replies, ...readRequest(dialect, "/", body).messages])
          expect(text).toBeTypeOf("string");
      }),
      { ...runs, numRuns: 60 },
    );
  });
});

test.each(["openai-chat", "openai-responses", "anthropic"] as const)("%s: cut arguments stay raw text", (dialect) => {
  const toolCalls = [{ id: "a", name: "refund", args: '{"order":' }];
  const { chunks } = writeReply(dialect, { ...plain, toolCalls, finish: "length" }, true);
  expect(read(dialect, chunks.join(""))).toMatchObject({ toolCalls, finish: "length" });
});

test.each([true, false])("custom tools and the client's built-ins keep their item types (stream: %s)", (stream) => {
  const toolCalls = [
    { id: "a", name: "sql", args: "42", type: "custom_tool_call" },
    { id: "b", name: "shell", args: { commands: ["ls"] }, type: "shell_call" },
    { id: "c", name: "apply_patch", args: { type: "delete_file", path: "x" }, type: "apply_patch_call" },
    { id: "d", name: "computer", args: { actions: [{ type: "wait" }] }, type: "computer_call" },
    { id: "e", name: "find", args: {}, namespace: "crm" },
  ];
  const { chunks } = writeReply("openai-responses", { ...plain, toolCalls }, stream);
  expect(read("openai-responses", chunks.join("")).toolCalls).toEqual(toolCalls);
});
