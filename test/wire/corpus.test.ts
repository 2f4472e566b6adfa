import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hashOf } from "../../src/base/hash.js";
import type { DialectName } from "../../src/wire/dialects.js";
import { dialectOf, readRequest } from "../../src/wire/dialects.js";
import type { ModelReply } from "../../src/wire/types.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { everyByte, read } from "./support.js";

// The exchanges were recorded by the maintainers of pydantic-ai, openllmetry, opentelemetry-python-contrib, the AI SDK
// and openai-python. The table is model-labelled from those files, without the code under test. Its tokens are input,
// cached, cache-written, output and reasoning. Text and calls stand as a length and a hash.
const [, ...rows] = readFileSync(new URL("corpus-expected.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split("\t"));

const PROTOCOLS: Record<string, DialectName> = {
  "openai-chat": "openai-chat",
  "openai-responses": "openai-responses",
  "anthropic-messages": "anthropic",
  "gemini-generate-content": "gemini",
};

function load(name: string) {
  const exchange = JSON.parse(readFileSync(corpusPath("wire", `${name}.json`), "utf8"));
  return { ...exchange, dialect: PROTOCOLS[exchange.protocol] };
}

function summary({ finish, usage, error, reportedUsd, text, reasoning, toolCalls, model }: ModelReply) {
  const digest = (value?: string | unknown[]) =>
    value?.length ? `${[...value].length}:${hashOf(value).slice(0, 8)}` : undefined;
  return [
    finish,
    usage && [usage.inputTokens, usage.cachedTokens, usage.cacheWriteTokens, usage.outputTokens, usage.reasoningTokens],
    error?.kind,
    reportedUsd,
    digest(text),
    digest(reasoning),
    digest(toolCalls.map(({ id = "", name, args }) => [id, name, args])),
    model,
  ].map((cell) => String(cell ?? "-"));
}

describe.skipIf(!hasCorpus)("recorded exchanges (need STILLPASS_CORPUS)", () => {
  test("all are in the table", () => {
    const files = Object.keys(PROTOCOLS).flatMap((folder) =>
      readdirSync(corpusPath("wire", folder)).map((file) => `${folder}/${file.replace(".json", "")}`),
    );
    expect(rows.map(([name]) => name).sort()).toEqual(files.sort());
  });

  test.each(rows)("%s, wherever its bytes are split", (name, ...expected) => {
    const { dialect, body, status, contentType, request } = load(name);
    const whole = read(dialect, body, { status, contentType });
    expect(summary(whole)).toEqual(expected);
    expect(read(dialect, body, { status, contentType, cuts: everyByte(body) })).toEqual(whole);
    fc.assert(
      fc.property(fc.array(fc.nat(Buffer.byteLength(body)), { maxLength: 40 }), (cuts) => {
        expect(read(dialect, body, { status, contentType, cuts })).toEqual(whole);
      }),
      { seed: 1, numRuns: 8 },
    );
    if (!request) return;
    expect(dialectOf(request.path)).toBe(dialect);
    const sent = readRequest(dialect, request.path, request.body);
    expect(sent.model).not.toBe("");
    expect(sent.messages.map(({ role }) => role)).toContain("user");
    if (status === 200) expect(sent.stream).toBe(contentType.includes("event-stream"));
    expect(sent.tools.map((tool) => tool.name)).toEqual(
      expect.arrayContaining(whole.toolCalls.map((call) => call.name)),
    );
  });

  test.each([
    ["openai-chat/openai-stream-tool", ["London"]],
    ["openai-responses/openai-stream-tool", ["Paris"]],
    ["anthropic-messages/anthropic-thinking-tool", ["Mexico"]],
    ["gemini-generate-content/google-parallel-tools", ["cars", "penguins", "cars"]],
  ])("%s: the second request echoes the first reply", (name, results) => {
    const first = load(`${name}-turn1`);
    const { request } = load(`${name}-turn2`);
    const { text, toolCalls } = read(first.dialect, first.body, first);
    const { messages } = readRequest(first.dialect, request.path, request.body);
    // Two of these clients replace the provider's call ids with their own.
    const calls = toolCalls.map(({ name, args }) => ({ name, args }));
    expect(messages.filter(({ role }) => role === "assistant")).toMatchObject([{ text, toolCalls: calls }]);
    expect(messages.filter(({ role }) => role === "tool").map((message) => message.text)).toEqual(results);
  });
});
