/** Real bodies with values of the wrong type put in at random. For a long run, set FUZZ_RUNS. */
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeBody, encodeBody } from "../../src/gateway/cassette/format.js";
import { requestKeyOf } from "../../src/gateway/cassette/request-key.js";
import { HiddenHistory } from "../../src/gateway/shadow/hidden-history.js";
import { refusedRequest } from "../../src/gateway/shadow/provider-writes.js";
import { TraceRecorder } from "../../src/trace/recorder.js";
import { DIALECTS as BY_NAME, readRequest } from "../../src/wire/dialects.js";
import { answered } from "../../src/wire/editor.js";
import { readWholeReply } from "../../src/wire/whole-reply.js";
import { OPENING, reply } from "../gateway/in-process.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { DIALECTS, events, read } from "./support.js";

const runs = { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
const FOLDERS = ["openai-chat", "openai-responses", "anthropic-messages", "gemini-generate-content"];
const WRONG = `null 0 -1 1e308 0.5 true "" "x" "constructor" [] [null] [[]] [{}] {} {"type":null} {"__proto__":{"polluted":1}}`;
const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...WRONG.split(" "))), { minLength: 1, maxLength: 4 });

function damaged(json: string, changes: [number, string][]) {
  const root = JSON.parse(json);
  for (const [at, wrong] of changes) {
    const places = [];
    const visit = (holder) => {
      for (const key of Object.keys(holder)) {
        if (key !== "__proto__") places.push([holder, key]);
        if (typeof holder[key] === "object" && holder[key]) visit(holder[key]);
      }
    };
    visit(root);
    const [holder = {}, key] = places[at % places.length] ?? [];
    holder[key] = JSON.parse(wrong);
  }
  return root;
}

/** A stream as the list of its events. */
const asJson = (body: string) =>
  /^\s*[[{]/.test(body) ? body : `[${[...body.matchAll(/^data: ?(\{.*)/gm)].map(([, data]) => data).slice(-60)}]`;

describe.each(DIALECTS)("%s", (dialect) => {
  const editor = BY_NAME[dialect].editor;
  const folder = FOLDERS[DIALECTS.indexOf(dialect)];
  const recorded = (hasCorpus && folder ? readdirSync(corpusPath("wire", folder)) : [])
    .map((file) => JSON.parse(readFileSync(corpusPath("wire", folder, file), "utf8")))
    .filter(({ status, body }) => status === 200 && body.length < 40_000);
  const written = [true, false].map((stream) => reply(dialect, ["look", "pay"], { text: "One moment", stream }));
  const { native, calls } = readWholeReply(editor, Buffer.from(written[1]));
  const results = calls.map(({ call }, at) => ({ call, at, text: "Done", failed: false }));

  test("a reply reads the same in any pieces and from a cassette, and a shadow run can take out all its calls", () => {
    const bodies = fc.constantFrom(...[...written, ...recorded.map(({ body }) => body)].map(asJson));
    const holds = fc.property(bodies, damage, fc.array(fc.nat(5000)), (json, changes, cuts) => {
      const value = damaged(json, changes);
      const body = Array.isArray(value) ? events(...value) : JSON.stringify(value);
      const contentType = Array.isArray(value) ? "text/event-stream" : "application/json";
      const said = read(dialect, body, { contentType });
      expect(read(dialect, body, { contentType, cuts })).toEqual(said);
      const { extras: _, ...counts } = said.usage ?? {};
      expect(Object.values(counts).filter((count) => !(count >= 0))).toEqual([]);
      const replayed = read(
        dialect,
        decodeBody({ status: 200, ...encodeBody(dialect, contentType, Buffer.from(body)) }),
      );
      expect([replayed.error, replayed.finish, replayed.toolCalls.length]).toEqual([
        said.error,
        said.finish,
        said.toolCalls.length,
      ]);

      const whole = readWholeReply(editor, Buffer.from(body));
      expect("polluted" in {}).toBe(false);
      if (!whole || said.error) return;
      const asked = (toolCalls) => toolCalls.filter(({ hosted }) => !hosted).map(({ name }) => name);
      expect(asked(whole.calls.map(({ call }) => call))).toEqual(expect.arrayContaining(asked(said.toolCalls)));
      editor.turn(whole.native, {});
      const bare = editor.withoutCalls(whole.native, new Set(whole.calls.map((one) => one.native)));
      expect(asked(read(dialect, whole.write(bare), { contentType }).toolCalls)).toEqual([]);
    });
    fc.assert(holds, runs);
  });

  test("a request can be traced, recorded and shadowed", () => {
    const samples = [
      answered(editor, OPENING[dialect], native, results),
      ...recorded.flatMap(({ request }) => request?.body ?? []),
    ];
    const holds = fc.property(
      fc.constantFrom(...samples.map((body) => JSON.stringify(body))),
      damage,
      (json, changes) => {
        const body = damaged(json, changes);
        const request = readRequest(dialect, "/", body);
        const recorder = new TraceRecorder(() => 0);
        const first = recorder.beginModelCall("p", readRequest(dialect, "/", OPENING[dialect]));
        recorder.endModelCall(first, read(dialect, written[1]), null);
        const { step } = recorder.beginModelCall("p", request);
        for (const text of [step.model, ...step.messages.map((message) => message.text)])
          expect(text).toBeTypeOf("string");

        const call = { json: body, conversation: { dialect, request }, upstream: { name: "openai" } } as never;
        requestKeyOf(call);
        refusedRequest(call, dialect, body, undefined, new Set());
        const hidden = new HiddenHistory(dialect);
        hidden.add(OPENING[dialect], [], { reply: native, results }, native);
        hidden.restore(body, request);
        editor.forced(body);
        const left = readRequest(
          dialect,
          "/",
          editor.withoutTool(body, (name) => name === "pay"),
        ).tools;
        expect(left.map(({ name }) => name)).not.toContain("pay");
      },
    );
    fc.assert(holds, runs);
  });
});
