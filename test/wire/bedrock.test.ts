import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readBody } from "../../src/gateway/call.js";
import { decodeBody, encodeBody } from "../../src/gateway/cassette/format.js";
import { toFrames, toSentEvents } from "../../src/wire/bedrock/event-stream.js";
import { DIALECTS, modelCallDialect, readRequest, readWholeReply, writeReply } from "../../src/wire/index.js";
import { OPENING } from "../gateway/in-process.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { read, readJson } from "./support.js";

// The exchanges were recorded by the maintainers of pydantic-ai and openllmetry. The table is model-labelled: a script
// made it with botocore's decoder, without the code under test. Its tokens are input, cached, cache-written and output.
const [, ...rows] = readFileSync(new URL("bedrock-expected.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split("\t"));

function load(name: string) {
  const exchange = JSON.parse(readFileSync(corpusPath("wire", "bedrock", `${name}.json`), "utf8"));
  const { request, body, bodyBase64, status } = exchange;
  const dialect = modelCallDialect(request.path, request.body);
  const bytes = bodyBase64 ? Buffer.from(bodyBase64, "base64") : Buffer.from(body);
  const replyAt = async (cuts: number[]) => {
    if (!bodyBase64) return read(dialect, bytes, { status, contentType: "application/json", cuts });
    const ends = [...new Set([0, ...cuts, bytes.length])].sort((a, b) => a - b);
    return read(dialect, await readBody(toSentEvents(ends.slice(1).map((end, at) => bytes.subarray(ends[at], end)))));
  };
  return { ...exchange, dialect, bytes, replyAt, sent: readRequest(dialect, request.path, request.body) };
}

describe.skipIf(!hasCorpus)("recorded exchanges (need STILLPASS_CORPUS)", () => {
  test("all are in the table", () => {
    expect(rows.map(([name]) => `${name}.json`).sort()).toEqual(readdirSync(corpusPath("wire", "bedrock")).sort());
  });

  test.each(rows)("%s, wherever its bytes are split", async (name, ...expected) => {
    const { bytes, replyAt, sent, request } = load(name);
    const whole = await replyAt([]);
    const { finish, usage, error, text, reasoning, toolCalls } = whole;
    const digest = (value) => value && hash("sha256", value).slice(0, 8);
    const tokens = usage && [usage.inputTokens, usage.cachedTokens, usage.cacheWriteTokens, usage.outputTokens];
    const calls = toolCalls[0] && JSON.stringify(toolCalls.map(({ name, args }) => [name, args]));
    const cells = [finish, tokens, error?.kind, digest(text), digest(reasoning), calls];
    expect(cells.map((cell) => String(cell || "-"))).toEqual(expected);

    expect(await replyAt([...bytes.keys()])).toEqual(whole);
    const anywhere = fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 40 }), async (cuts) => {
      expect(await replyAt(cuts)).toEqual(whole);
    });
    await fc.assert(anywhere, { seed: 1, numRuns: 10 });
    expect([`/model/${encodeURIComponent(sent.model)}`, sent.stream]).toEqual([
      request.path.replace(/\/[\w-]+$/, ""),
      name.includes("stream"),
    ]);
    expect(sent.tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(toolCalls.map((call) => call.name)));
  });

  test.each(rows.filter(([name, finish]) => name.includes("stream") && finish !== "-").map(([name]) => name))(
    "%s reads the same after a cassette, a shadow run's rewriting and new frames",
    async (name) => {
      const { bytes, dialect, replyAt } = load(name);
      const events = await readBody(toSentEvents([bytes]));
      const whole = readWholeReply(DIALECTS[dialect].editor, events);
      const kept = decodeBody({ status: 200, ...encodeBody(dialect, "text/event-stream", events) });
      for (const body of [kept, Buffer.from(whole.write(whole.native))]) {
        const again = await readBody(toSentEvents(toFrames([body], dialect !== "bedrock")));
        expect(read(dialect, again)).toEqual(await replyAt([]));
      }
    },
  );

  test.each(["converse-thinking-tool-loop", "converse-stream-tool-loop"])(
    "%s: the turn that a shadow run would send back is the client's own",
    async (name) => {
      const { bytes, bodyBase64 } = load(`${name}-1`);
      const { editor } = DIALECTS.bedrock;
      const { native } = readWholeReply(editor, bodyBase64 ? await readBody(toSentEvents([bytes])) : bytes);
      expect(editor.turn(native, {})).toEqual([load(`${name}-2`).request.body.messages[1]]);
    },
  );

  test("a hosted tool has its result, and a tool's error is seen", async () => {
    const { toolCalls } = await load("converse-stream-hosted-tool").replyAt([]);
    expect(toolCalls).toMatchObject([{ hosted: { failed: false, result: [{ json: { stdOut: "7006652" } }] } }, {}]);
    expect(load("converse-tool-error").sent.messages.at(-1)).toMatchObject({ role: "tool", failed: true });
  });

  test("a stream with a changed byte or a cut frame breaks off", async () => {
    const { bytes } = load("converse-stream-text");
    await expect(readBody(toSentEvents([Buffer.from(bytes).fill(0, 300, 301)]))).rejects.toThrow(/checksum/);
    await expect(readBody(toSentEvents([bytes.subarray(0, -9)]))).rejects.toThrow(/Truncated/);
  });
});

test.each(["bedrock", "bedrock-anthropic"] as const)("%s: an exception in a stream keeps its kind", async (dialect) => {
  const error = { kind: "rate-limit", message: "Slow down" } as const;
  const { chunks } = writeReply(dialect, { text: "So", toolCalls: [], usage: null, error }, true);
  const frames = await readBody(toFrames([Buffer.from(chunks.join(""))], dialect !== "bedrock"));
  expect(frames.toString()).toMatch(/:exception-type...throttlingException/s);
  expect(read(dialect, await readBody(toSentEvents([frames])))).toMatchObject({ text: "So", error });
});

test.each([
  [403, "UnrecognizedClientException", "The security token included in the request is invalid.", "auth"],
  [403, "AccessDeniedException", "User: a is not authorized to perform: bedrock:InvokeModel", "auth"],
  [403, "AccessDeniedException", "You don't have access to the model with the specified model ID.", "not-found"],
  [400, "ValidationException", "Invocation of model ID m with on-demand throughput isn’t supported.", "not-found"],
  [400, "ValidationException", "Input is too long for requested model.", "request"],
  [429, "ThrottlingException", "Too many tokens, please wait before trying again.", "rate-limit"],
  [429, "ThrottlingException", "Too many tokens per day, please wait before trying again.", "quota"],
  [424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse.", "outage"],
])("%s %s: %s", (status, __type, message, kind) => {
  expect(readJson("bedrock", { __type, message }, status).error).toEqual({ kind, status, message });
});

test("a withheld tool is no longer the one that the model must call", () => {
  const { tools } = OPENING.bedrock.toolConfig;
  const request = { toolConfig: { tools, toolChoice: { tool: { name: "pay" } } } };
  expect(DIALECTS.bedrock.editor.withoutTool(request, (name) => name === "pay")).toEqual({
    toolConfig: { tools: [tools[0]] },
  });
});
