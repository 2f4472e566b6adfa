import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "../../src/base/mask.js";
import type { GatewayCall } from "../../src/gateway/call.js";
import { decodeBody, encodeBody } from "../../src/gateway/cassette/format.js";
import { Playback } from "../../src/gateway/cassette/playback.js";
import { Recording } from "../../src/gateway/cassette/recording.js";
import { Scrubber } from "../../src/gateway/cassette/scrubber.js";
import type { DialectName } from "../../src/wire/dialects.js";
import { readRequest } from "../../src/wire/dialects.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { DIALECTS, events, read } from "../wire/support.js";

const SSE = "text/event-stream";
const stored = (dialect: DialectName, body: string, contentType = SSE) =>
  decodeBody({ status: 200, ...JSON.parse(JSON.stringify(encodeBody(dialect, contentType, Buffer.from(body)))) });

test.skipIf(!hasCorpus)("every recorded exchange means the same when stored (needs STILLPASS_CORPUS)", () => {
  const folders = ["openai-chat", "openai-responses", "anthropic-messages", "gemini-generate-content"];
  const sizes = { before: 0, after: 0 };
  folders.forEach((folder, index) => {
    for (const file of readdirSync(corpusPath("wire", folder))) {
      const { body, status, contentType } = JSON.parse(readFileSync(corpusPath("wire", folder, file), "utf8"));
      const kept = stored(DIALECTS[index], body, contentType);
      const replyIn = (text) => read(DIALECTS[index], text, { status, contentType });
      expect(replyIn(kept), file).toEqual(replyIn(body));
      sizes.before += body.length;
      sizes.after += kept.length;
    }
  });
  expect(sizes.after).toBeLessThan(sizes.before);
});

test("citations and a vendor's way with parallel calls stay as they are", () => {
  const groundingSupports = [{ segment: { text: "One" } }, { segment: { text: "Two" } }];
  const grounded = events({ candidates: [{ groundingMetadata: { groundingSupports } }] });
  expect(stored("gemini", grounded).toString()).toBe(grounded);
  const part = (id: string, piece: string) => ({
    choices: [{ delta: { tool_calls: [{ index: 0, id, function: { name: "f", arguments: piece } }] } }],
  });
  const calls = stored("openai-chat", events(part("a", '{"x"'), part("a", ":1}"), part("b", '{"x"'), part("b", ":2}")));
  expect(calls.toString()).toMatch(/x\\":1.*x\\":2/s);
  expect(read("openai-chat", calls).toolCalls).toMatchObject([{ args: { x: 1 } }, { args: { x: 2 } }]);
});

/** A stream that says `text`, and calls a tool with `args`, each cut into pieces. */
function streamOf(dialect: DialectName, text: string[], args: string[]): string {
  const chat = (delta: object, more = {}) => ({ choices: [{ index: 0, delta, ...more }] });
  const block = (index: number, delta: object) => ({ type: "content_block_delta", index, delta });
  const gemini = (part: object) => ({ candidates: [{ content: { parts: [part] } }] });
  const converse = (contentBlockIndex: number, delta: object) => ({
    type: "contentBlockDelta",
    contentBlockIndex,
    delta,
  });
  const streams = {
    "openai-chat": [
      ...text.map((content) => chat({ content }, { logprobs: { content: [{ token: content }] } })),
      chat({ tool_calls: [{ index: 0, id: "c", function: { name: "f", arguments: "" } }] }),
      ...args.map((piece) => chat({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
    ],
    "openai-responses": [
      ...text.map((delta) => ({ type: "response.output_text.delta", output_index: 0, delta })),
      ...args.map((delta) => ({ type: "response.function_call_arguments.delta", output_index: 1, delta })),
    ],
    anthropic: [
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...text.map((piece) => block(0, { type: "text_delta", text: piece })),
      { type: "content_block_start", index: 1, content_block: { type: "tool_use", id: "c", name: "f", input: {} } },
      ...args.map((piece) => block(1, { type: "input_json_delta", partial_json: piece })),
    ],
    gemini: [
      ...text.map((piece) => gemini({ text: piece })),
      gemini({ functionCall: { name: "f", args: JSON.parse(args.join("")) } }),
    ],
    "ai-sdk": [
      ...text.map((delta) => ({ type: "text-delta", id: "t", delta })),
      ...args.map((delta) => ({ type: "tool-input-delta", id: "c", delta })),
    ],
    "gemini-interactions": [
      ...text.map((piece) => ({ event_type: "step.delta", index: 0, delta: { type: "text", text: piece } })),
      ...args.map((piece) => ({
        event_type: "step.delta",
        index: 1,
        delta: { type: "arguments_delta", arguments: piece },
      })),
    ],
    bedrock: [
      ...text.map((piece) => converse(0, { text: piece })),
      { type: "contentBlockStart", contentBlockIndex: 1, start: { toolUse: { toolUseId: "c", name: "f" } } },
      ...args.map((input) => converse(1, { toolUse: { input } })),
    ],
  };
  return events(...streams[dialect.replace("bedrock-", "")]);
}

function callOf(dialect: DialectName, json: object): GatewayCall {
  const conversation = { dialect, request: readRequest(dialect, "/models/m:generateContent", json as never) };
  return { json, conversation, signal: new AbortController().signal } as GatewayCall;
}

async function record(scrubber: Scrubber, call: GatewayCall, body: string) {
  const recording = new Recording(scrubber);
  const answering = Promise.resolve({ status: 200, headers: { "content-type": SSE }, body: [Buffer.from(body)] });
  for await (const _ of (await recording.take(call, answering)).body);
  return JSON.stringify({ days: [], steps: [], calls: recording.contents().calls });
}

test("no masked text is stored, however it is split or escaped, and a replay gets back what it sent", async () => {
  // Nothing else in a cassette has these letters, so a leak of any piece shows.
  const middle = fc.string({ unit: fc.constantFrom(...'QZ"\\/é\n😀 '), maxLength: 8 });
  const escapes = [
    (json: string) => json,
    (json: string) => json.replace(/[QZ]|[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  ];
  const given = [
    middle,
    fc.constantFrom(...DIALECTS),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(3),
    fc.constantFrom(...escapes),
    fc.boolean(),
  ] as const;
  const property = fc.asyncProperty(...given, async (inner, dialect, size, depth, escaped, byPattern) => {
    const secret = `QQ${inner}ZZ`;
    const masker = new Masker({
      literals: byPattern ? [] : [secret],
      patterns: byPattern ? [{ $regex: "QQ[^.]*ZZ", flags: "" }] : [],
    });
    const scrubber = new Scrubber(masker, {});
    let args = escaped(JSON.stringify({ [secret]: ".", value: `.${secret}.` }));
    for (let level = 0; level < depth; level++) args = JSON.stringify({ nested: args });
    const cut = (text: string) => text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
    const call = callOf(dialect, { model: "m", note: `I am ${secret}.`, args });

    const file = await record(scrubber, call, streamOf(dialect, cut(`You are ${secret}.`), cut(args)));
    expect(file).not.toMatch(/[QZ]|u005[1a]/);
    const answer = await new Playback(JSON.parse(file), scrubber, []).play(call, false);
    expect(read(dialect, Buffer.concat([...(answer as { body: Buffer[] }).body])).text).toBe(`You are ${secret}.`);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a Gemini reply that a client sends back in pieces is masked, and matches it sent whole", async () => {
  const scrubber = new Scrubber(new Masker({ literals: ["QQZZ"], patterns: [] }), {});
  const echo = (...pieces: string[]) =>
    callOf("gemini", { contents: pieces.map((text) => ({ role: "model", parts: [{ text }] })) });
  const file = await record(scrubber, echo("a QQ", "ZZ b"), "");
  expect(file).not.toMatch(/[QZ]/);
  expect(await new Playback(JSON.parse(file), scrubber, []).play(echo("a QQZZ b", ""), false)).toMatchObject({
    status: 200,
  });
});
