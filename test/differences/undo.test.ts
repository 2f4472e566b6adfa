import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/base/json.js";
import { patchesBetween } from "../../src/base/text-diff.js";
import { type GatewayCall, withJson } from "../../src/gateway/call.js";
import { joinedText, promptWords, type RequestUndo, Session, splitAtInstructions } from "../../src/gateway/index.js";
import { undoEdits } from "../../src/gateway/steps/undo-edits.js";
import { modelCallDialect, type NativeRequest, readRequest } from "../../src/wire/index.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";

const read = ({ dialect, path, body }: NativeRequest) => readRequest(dialect, path, body);
const instructionsOf = (request: NativeRequest) => joinedText(splitAtInstructions(read(request).messages)[0]);

/** The request as it leaves the step. */
async function sent(request: NativeRequest, undo: RequestUndo): Promise<NativeRequest> {
  const { tools, model } = read(request);
  const prompts = [{ words: promptWords(instructionsOf(request), tools, model), undos: [{ ...undo, edit: 0 }] }];
  const session = Object.assign(new Session(), { label: { case: "a", repeat: 1 } });
  const { dialect, path, body } = request;
  const call = withJson({ session, path, conversation: { dialect, request: read(request) } } as GatewayCall, body);
  let left: GatewayCall | undefined;
  await undoEdits({ cases: new Map(), others: prompts, undone: new Set([0]) })(call, async (passed) => {
    left = passed;
    return { status: 200, headers: {}, body: [] };
  });
  if (!left) throw new Error(session.attemptError?.reason);
  return { dialect, path: left.path, body: JSON.parse(left.body.toString()) };
}

const replacing = (text: string, wanted: string) => ({ text, patches: patchesBetween(text, wanted) });

function recorded(): [string, NativeRequest][] {
  const folders = ["openai-chat", "openai-responses", "anthropic-messages", "gemini-generate-content", "bedrock"];
  return folders.flatMap((folder) =>
    readdirSync(corpusPath("wire", folder))
      .filter((file) => file.endsWith(".json"))
      .flatMap((file) => {
        const { path = "", body } = JSON.parse(readFileSync(corpusPath("wire", folder, file), "utf8")).request ?? {};
        const dialect = modelCallDialect(path, body);
        return dialect ? [[file, { dialect, path, body }]] : [];
      }),
  );
}

test.skipIf(!hasCorpus)(
  "in recorded requests, each kind of text is changed, and nothing else (need STILLPASS_CORPUS)",
  async () => {
    const tried = { instructions: 0, descriptions: 0, results: 0 };
    for (const [file, request] of recorded()) {
      const { messages, tools } = read(request);
      const text = instructionsOf(request);
      const wanted = `${text} Be brief.`.trim();
      const told = await sent(request, { kind: "instructions", ...replacing(text, wanted) });
      expect(instructionsOf(told), file).toBe(wanted);
      expect(splitAtInstructions(read(told).messages)[1], file).toEqual(splitAtInstructions(messages)[1]);
      const untold = await sent(told, { kind: "instructions", ...replacing(wanted, text) });
      expect(read(untold), file).toEqual(read(request));
      tried.instructions++;

      for (const { name, description = "" } of tools.filter(({ parameters }) => parameters)) {
        const changed = await sent(request, {
          kind: "tool-description",
          tool: name,
          ...replacing(description, "Another."),
        });
        expect(read(changed).tools, file).toEqual(
          tools.map((one) => (one.name === name ? { ...one, description: "Another." } : one)),
        );
        tried.descriptions++;
      }

      const [call] = messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
      const at = messages.findIndex(({ role }) => role === "tool");
      if (!call || call.hosted || !/[a-z]{3}/.test(messages[at]?.text ?? "")) continue;
      const result = messages[at].text.replace(/[a-z]{3}/, "xyz");
      const changed = await sent(request, {
        kind: "tool-result",
        tool: call.name,
        args: canonicalJson(call.args),
        ...replacing(messages[at].text, result),
      });
      expect(read(changed).messages, file).toEqual(
        messages.map((one) => (one.role === "tool" && one.text === messages[at].text ? { ...one, text: result } : one)),
      );
      tried.results++;
    }
    expect(Math.min(...Object.values(tried)), JSON.stringify(tried)).toBeGreaterThan(5);
  },
);

test("Anthropic's blocks keep their cache marks, and one that is left empty is dropped", async () => {
  const block = (text: string) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
  const body = { model: "m", system: [block("Be brief."), block("Hurry."), block("Ask first.")], messages: [] };
  const request: NativeRequest = { dialect: "anthropic", path: "/v1/messages", body };
  const undo = replacing(instructionsOf(request), "Be kind.\nAsk first.");
  expect((await sent(request, { kind: "instructions", ...undo })).body.system).toEqual([
    block("Be kind."),
    block("Ask first."),
  ]);
});

test("a tool's result is changed, and not a user's message with the same text", async () => {
  const messages = [
    { role: "user", content: "ok" },
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "ping", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "1", content: "ok" },
  ];
  const request = {
    dialect: "openai-chat",
    path: "/v1/chat/completions",
    body: { model: "m", messages },
  } as NativeRequest;
  const { body } = await sent(request, { kind: "tool-result", tool: "ping", args: "{}", ...replacing("ok", "pong") });
  expect(body.messages).toEqual([messages[0], messages[1], { ...messages[2], content: "pong" }]);
});
