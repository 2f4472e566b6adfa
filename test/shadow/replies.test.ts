/** What reaches the agent, and what the model is told of the rest. */
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeBody, encodeBody } from "../../src/gateway/cassette/format.js";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import { DIALECTS as BY_NAME, readRequest } from "../../src/wire/dialects.js";
import { readWholeReply } from "../../src/wire/whole-reply.js";
import { attempt, OPENING, reply } from "../gateway/in-process.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { DIALECTS, events, read } from "../wire/support.js";

const resultsIn = (dialect, body) =>
  readRequest(dialect, "", body).messages.flatMap(({ role, text }) => (role === "tool" ? text : []));
const user = (content) => ({ role: "user", content });

describe.each(DIALECTS)("%s", (dialect) => {
  test("no write reaches the agent, wherever a reply is cut or garbled", async () => {
    const { send, waiting, session } = await attempt(dialect, []);
    const names = fc.array(fc.constantFrom("look", "pay"), { minLength: 1, maxLength: 3 });
    const damage = fc.option(fc.record({ at: fc.nat(), lost: fc.constantFrom(1, 7, 1e6) }), { freq: 3 });
    const holds = fc.asyncProperty(names, fc.boolean(), damage, async (calls, stream, harm) => {
      const body = reply(dialect, calls, { stream });
      const at = (harm?.at ?? 0) % body.length;
      waiting.splice(0, 9, harm ? body.slice(0, at) + body.slice(at + harm.lost) || " " : body);
      session.modelCalls = 0;
      session.recorder.gaps.length = 0;
      const got = await send({ stream });
      expect(got.calls.filter((name) => name !== "look")).toEqual([]);
      if (!harm) expect(got).toMatchObject({ status: 200, calls: calls.filter((name) => name === "look") });
    });
    await fc.assert(holds, { seed: 1, numRuns: 80 });
  });

  test("a reply with nothing to hide passes byte for byte", async () => {
    const body = reply(dialect, ["look"], { stream: true });
    expect((await (await attempt(dialect, [body])).send()).text).toBe(body);
  });

  test("the model is told of bad arguments and unknown tools, as its framework would", async () => {
    const calls = [{ name: "pay", args: { id: 7 } }, "wire_money", "pay"];
    const { send, sent, tools } = await attempt(dialect, [reply(dialect, calls)], {
      access: { stubs: { pay: { ok: 1 } } },
    });
    expect((await send()).said.text).toBe("Bye");
    expect(resultsIn(dialect, sent()[1])).toEqual([
      expect.stringMatching(/^The arguments are invalid: id: .*"string"/),
      'There is no tool named "wire_money".',
      '{"ok":1}',
    ]);
    expect(tools()).toMatchObject(["failed", "failed", "succeeded"].map((status) => ({ status, stubbed: true })));
  });

  test("a retry after an outage goes on from the hidden rounds, and repeats no write", async () => {
    const outage = (response) => response.writeHead(503).end("{}");
    const { send, sent, tools } = await attempt(dialect, [reply(dialect, ["pay"]), outage]);
    expect([(await send()).status, (await send()).said.text]).toEqual([503, "Bye"]);
    expect(sent()[2]).toEqual(sent()[1]);
    expect(tools()).toHaveLength(1);
  });

  test("a model that only ever writes is stopped", async () => {
    const { send, sent, session } = await attempt(
      dialect,
      Array.from({ length: 40 }, () => reply(dialect, ["pay"])),
    );
    expect((await send()).status).toBe(402);
    expect(sent()).toHaveLength(25);
    expect(session.attemptError).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("25 times in a row"),
    });
  });

  test("a withheld tool is neither offered nor run, though it is read-only", async () => {
    const alteration = { withholdTool: "look" };
    const { send, sent, tools } = await attempt(dialect, [reply(dialect, ["look"])], { alteration });
    expect((await send()).calls).toEqual([]);
    for (const body of sent()) expect(readRequest(dialect, "", body).tools.map(({ name }) => name)).toEqual(["pay"]);
    expect(tools()).toMatchObject([{ name: "look", withheld: true, error: 'There is no tool named "look".' }]);
  });
});

test("later turns get each hidden round back in its place, though the answers are alike", async () => {
  const [bye, pay] = [{ role: "assistant", content: "Bye" }, () => reply("openai-chat", ["pay"])];
  const { send, sent, waiting } = await attempt("openai-chat", []);
  const messages = [user("Again")];
  for (const writes of [false, true, false, true]) {
    if (writes) waiting.push(pay());
    await send({ messages });
    messages.push(bye, user("Again"));
  }
  await send({ messages });
  const roles = sent()
    .at(-1)
    .messages.map(({ role }) => role[0]);
  expect(roles.join("")).toBe("ua" + "uata" + "ua" + "uata" + "u");
});

test("a client that sends parallel calls back one at a time has them joined", async () => {
  const { send, sent } = await attempt("openai-chat", [reply("openai-chat", ["look", "pay", "look"])]);
  const { tool_calls } = JSON.parse((await send()).text).choices[0].message;
  const echoed = tool_calls.flatMap((call) => [
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: call.id, content: "seen" },
  ]);
  await send({ messages: [user("Hi"), ...echoed] });
  expect(sent()[1].messages.map(({ tool_calls, content }) => tool_calls?.length ?? content)).toEqual([
    "Hi",
    3,
    "seen",
    DEFAULT_STUB,
    "seen",
  ]);
});

test("a streamed chat reply keeps its vendor's reasoning and signatures, and gives calls an id", async () => {
  const chunk = (delta, finish_reason = null) => ({ id: "r", choices: [{ index: 0, delta, finish_reason }] });
  const signed = { google: { thought_signature: "sig" } };
  const body = events(
    chunk({ role: "assistant", reasoning_details: [{ type: "reasoning.text", index: 0, text: "Let " }] }),
    chunk({ role: "assistant", reasoning_details: [{ type: "reasoning.text", index: 0, text: "me", signature: "s" }] }),
    chunk({ tool_calls: [{ function: { name: "pay", arguments: '{"id":' }, extra_content: signed }] }),
    chunk({ tool_calls: [{ function: { arguments: '"7"}' } }] }, "tool_calls"),
  );
  const { send, sent } = await attempt("openai-chat", [body]);
  await send();
  const [, turn, result] = sent()[1].messages;
  expect(turn).toMatchObject({
    role: "assistant",
    reasoning_details: [{ text: "Let me", signature: "s" }],
    tool_calls: [{ id: result.tool_call_id, function: { arguments: '{"id":"7"}' }, extra_content: signed }],
  });
  expect(result.tool_call_id).toMatch(/^call_/);
});

test("the older function_call is stubbed too", async () => {
  const message = { role: "assistant", function_call: { name: "pay", arguments: '{"id":"7"}' } };
  const { send, sent } = await attempt("openai-chat", [{ choices: [{ message, finish_reason: "function_call" }] }]);
  expect((await send()).calls).toEqual([]);
  expect(sent()[1].messages.at(-1)).toEqual({ role: "function", name: "pay", content: DEFAULT_STUB });
});

test.each([
  ["openai-chat", "choices", false],
  ["openai-chat", "choices", true],
  ["gemini", "candidates", false],
  ["gemini", "candidates", true],
] as const)("%s: a write is taken out of any of several %s (streamed: %s)", async (dialect, field, stream) => {
  const choices = [["look"], ["pay"], ["pay", "look"]].map((calls, index) => ({
    ...JSON.parse(reply(dialect, calls))[field][0],
    index,
  }));
  const pieces = choices.map(({ message, ...choice }) => ({ [field]: [{ ...choice, delta: message }] }));
  const { text } = await (await attempt(dialect, [stream ? events(...pieces) : { [field]: choices }])).send();
  expect(text.match(/"(look|pay)"/g)).toEqual(['"look"', '"look"']);
  expect(readWholeReply(BY_NAME[dialect].editor, Buffer.from(text)).native[field]).toHaveLength(3);
});

test("Anthropic gets its thinking back unchanged, with the call that was taken out", async () => {
  const content = [
    { type: "redacted_thinking", data: "opaque" },
    { type: "thinking", thinking: "Hm", signature: "sig" },
    { type: "tool_use", id: "t1", name: "pay", input: { id: "7" } },
    { type: "tool_use", id: "t2", name: "look", input: { id: "7" } },
  ];
  const whole = { id: "m1", type: "message", role: "assistant", content, stop_reason: "tool_use", usage: {} };
  const { send, sent } = await attempt("anthropic", [BY_NAME.anthropic.editor.stream(whole)]);
  const shown = readWholeReply(BY_NAME.anthropic.editor, Buffer.from((await send()).text)).native.content;
  expect(shown).toEqual(content.toSpliced(2, 1));
  const seen = { type: "tool_result", tool_use_id: "t2", content: "seen" };
  await send({ messages: [user("Hi"), { role: "assistant", content: shown }, user([seen])] });
  const stub = { type: "tool_result", tool_use_id: "t1", content: DEFAULT_STUB };
  expect(sent()[1].messages).toEqual([user("Hi"), { role: "assistant", content }, user([stub, seen])]);
});

test("an Anthropic thread moves on through hidden rounds, and is still held to its tools", async () => {
  const bodies = [["pay"], ["look", "pay"], [{ name: "pay", args: {} }]].map((calls) => reply("anthropic", calls));
  const [first, second, third] = bodies.map((body) => JSON.parse(body).id);
  const { send, sent } = await attempt("anthropic", bodies);
  const { said } = await send({ system: "Be kind", thread: { type: "create" } });
  const messages = [user([{ type: "tool_result", tool_use_id: said.toolCalls[0].id, content: "seen" }])];
  await send({ tools: undefined, messages, thread: { type: "continue", previous_message_id: said.id } });
  expect(
    sent()
      .slice(1)
      .map((body) => [body.thread.previous_message_id, body.tools, body.system, resultsIn("anthropic", body)]),
  ).toEqual([
    [first, undefined, undefined, [DEFAULT_STUB]],
    [second, undefined, undefined, ["seen", DEFAULT_STUB]],
    [third, undefined, undefined, [expect.stringContaining("invalid")]],
  ]);
});

test("Gemini gets a signature back on its call, and results in order where calls have no id", async () => {
  const call = (name) => ({ functionCall: { name, args: { id: "7" } } });
  const parts = [{ ...call("pay"), thoughtSignature: "sig" }, call("look")];
  const chunks = [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  const { send, sent } = await attempt("gemini", [chunks]);
  const schema = { type: "OBJECT", properties: { id: { type: "STRING", nullable: true } } };
  const [{ candidates }] = JSON.parse(
    (await send({ tools: [{ function_declarations: [{ name: "pay", parameters: schema }] }] })).text,
  );
  const seen = { functionResponse: { name: "look", response: { output: "seen" } } };
  await send({ contents: [...OPENING.gemini.contents, candidates[0].content, { role: "user", parts: [seen] }] });
  const stub = { functionResponse: { name: "pay", response: { output: DEFAULT_STUB } } };
  expect(sent()[1].contents.slice(1)).toEqual([
    { role: "model", parts },
    { role: "user", parts: [stub, seen] },
  ]);
});

test("OpenAI's custom and built-in tools get results of their own kind, and approvals are denied", async () => {
  const output = [
    { type: "reasoning", id: "rs_1", summary: [] },
    { type: "custom_tool_call", id: "ctc_1", call_id: "1", name: "sql", input: "DROP TABLE t" },
    { type: "shell_call", call_id: "2", action: { commands: ["rm x"] } },
    { type: "local_shell_call", call_id: "3", action: { command: ["rm", "x"] } },
    { type: "apply_patch_call", call_id: "4", operation: { type: "delete_file", path: "x" } },
    { type: "computer_call", call_id: "5", action: { type: "click" } },
    { type: "mcp_approval_request", id: "6", name: "send", arguments: "{}", server_label: "mail" },
  ];
  const builtIn = ["shell", "local_shell", "apply_patch", "computer"].map((type) => ({ type }));
  const offered = [{ type: "custom", name: "sql" }, { type: "mcp", server_label: "mail" }, ...builtIn];
  const { send, sent, tools } = await attempt("openai-responses", [{ id: "r", output }]);
  expect((await send({ tools: offered, input: "Hi", store: false })).said.text).toBe("Bye");
  const { input } = sent()[1];
  expect(JSON.stringify(input)).not.toMatch(/rs_1|ctc_1/);
  expect(input.slice(7)).toMatchObject([
    { type: "custom_tool_call_output", call_id: "1", output: DEFAULT_STUB },
    { type: "shell_call_output", call_id: "2", output: [{ stdout: DEFAULT_STUB, outcome: { exit_code: 0 } }] },
    { type: "local_shell_call_output", call_id: "3", output: DEFAULT_STUB },
    { type: "apply_patch_call_output", call_id: "4", status: "completed" },
    { type: "computer_call_output", call_id: "5", output: { type: "computer_screenshot" } },
    { type: "mcp_approval_response", approval_request_id: "6", approve: false },
  ]);
  expect(tools().map(({ stubbed }) => stubbed)).toEqual(Array(6).fill(true));
});

test("OpenAI's clock and video reads are understood, and pass", async () => {
  const output = [
    { type: "clock_call", call_id: "1" },
    { type: "clock_call_output", call_id: "1", output: "noon" },
    { type: "video_read_call", call_id: "2", execution: "client", video_id: "v" },
  ];
  const { send, tools } = await attempt("openai-responses", [{ id: "r", output }]);
  expect((await send({ tools: [{ type: "clock" }, { type: "video_read", execution: "client" }] })).status).toBe(200);
  expect(tools()).toMatchObject([
    { name: "clock", status: "succeeded", result: "noon" },
    { name: "video_read", status: "requested", args: { video_id: "v" } },
  ]);
});

const anthropicStream = (...middle: object[]) =>
  events({ type: "message_start", message: { id: "m", content: [] } }, ...middle, { type: "message_stop" });
const begin = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block });
const use = (name: string, more = {}) => ({ type: "tool_use", id: `to_${name}`, name, input: { id: "7" }, ...more });

test("Anthropic's toolsets, compactions and thinking go back in the form that it takes, and wait runs", async () => {
  const add = (index: number, delta: object) => ({ type: "content_block_delta", index, delta });
  const first = anthropicStream(
    begin(0, { type: "compaction", content: null }),
    add(0, { type: "compaction_delta", content: "So far", encrypted_content: null }),
    begin(1, { type: "thinking", thinking: "", signature: "" }),
    add(1, { type: "thinking_delta", thinking: "Hm", estimated_tokens: 3 }),
    begin(2, use("left_click", { toolset_name: "computer" })),
  );
  const { send, sent } = await attempt("anthropic", [first, { content: [use("wait")] }]);
  const tools = [{ type: "computer_toolset_20260801" }, { type: "wait_20261101", name: "wait" }];
  expect((await send({ tools })).calls).toEqual(["wait"]);
  const [, said, answered] = sent()[1].messages;
  expect(said.content.slice(0, 2)).toEqual([
    { type: "compaction", content: "So far", encrypted_content: null },
    { type: "thinking", thinking: "Hm", signature: "" },
  ]);
  expect(answered.content).toMatchObject([{ toolset_name: "computer", content: DEFAULT_STUB }]);
});

test("a call that Anthropic takes back is neither traced nor shown to the agent", async () => {
  const body = anthropicStream(begin(0, use("pay")), { type: "content_block_stop", index: 0, incomplete: true });
  const { send, tools } = await attempt("anthropic", [body]);
  expect([(await send()).text.includes("pay"), tools()]).toEqual([false, []]);
});

const ADDING = {
  anthropic: (definition) => ({
    messages: [user("Hi"), { role: "system", content: [{ type: "tool_addition", tool: { definition } }] }],
  }),
  "openai-responses": (definition) => ({
    input: [user("Hi"), { type: "configuration_update", tools: { add: [{ definition }] } }],
  }),
};

test.each(["anthropic", "openai-responses"] as const)(
  "%s: a tool that joins later is stubbed, or withheld",
  async (dialect) => {
    const [look, pay] = OPENING[dialect].tools;
    const fields = { tools: [look], ...ADDING[dialect](pay) };
    const stubbing = await attempt(dialect, [reply(dialect, ["pay"])]);
    await stubbing.send(fields);
    expect(resultsIn(dialect, stubbing.sent()[1])).toEqual([DEFAULT_STUB]);
    const withholding = await attempt(dialect, [], { alteration: { withholdTool: "pay" } });
    await withholding.send(fields);
    expect(JSON.stringify(withholding.sent())).not.toMatch(/pay|"content":\[\]|"tools":\[\{"add/);
  },
);

test("Vertex's arguments in pieces make whole calls", async () => {
  const chunk = (functionCall: object) => ({ candidates: [{ content: { parts: [{ functionCall }] } }] });
  const pieces = (...partialArgs: object[]) => chunk({ partialArgs, willContinue: true });
  const body = events(
    chunk({ name: "pay", willContinue: true }),
    pieces({ jsonPath: "$.id", stringValue: "1", willContinue: true }),
    pieces({ jsonPath: "$.id", stringValue: "7" }, { jsonPath: "$.to[0].sum", numberValue: 0 }, { jsonPath: "$.to[]" }),
    pieces(
      { jsonPath: "$['a.b']", boolValue: false },
      { jsonPath: "$.no[]" },
      { jsonPath: "$.__proto__.x", nullValue: null },
    ),
    chunk({}),
    chunk({ name: "look", partialArgs: [{ jsonPath: "$.id", stringValue: "8" }] }),
    { candidates: [{ finishReason: "STOP" }] },
  );
  const { send, tools } = await attempt("gemini", [body]);
  expect((await send()).said.toolCalls).toEqual([{ name: "look", args: { id: "8" } }]);
  expect(tools()[0].stubbed).toBe(true);
  // A cassette holds each text whole, where a mask can find it.
  const recorded = String(decodeBody({ status: 200, ...encodeBody("gemini", "text/event-stream", Buffer.from(body)) }));
  expect([recorded.includes('"17"'), read("gemini", recorded)]).toEqual([true, read("gemini", body)]);
  expect(JSON.stringify(tools()[0].args)).toBe(
    '{"id":"17","to":[{"sum":0}],"a.b":false,"no":[],"__proto__":{"x":null}}',
  );
});

test("a call that only a stream's events hold is found", async () => {
  const item = { type: "function_call", call_id: "1", name: "pay", arguments: '{"id":"7"}' };
  const response = { id: "r", output: [{ type: "message", role: "assistant", content: [] }] };
  const body = events({ type: "response.output_item.done", item }, { type: "response.completed", response });
  expect((await (await attempt("openai-responses", [body])).send()).text).not.toContain("pay");
});

test.each([
  ["a line that is no event", "openai-chat", `${reply("openai-chat", [], { stream: true })}{"name":"pay"}\n`],
  [
    "arguments in pieces",
    "gemini",
    { candidates: [{ content: { parts: [{ functionCall: { name: "pay", willContinue: true } }] } }] },
  ],
  ["a redirect", "anthropic", (response) => response.writeHead(307, { location: "/elsewhere" }).end()],
] as const)("%s does not reach the agent", async (_, dialect, body) => {
  const { status, text } = await (await attempt(dialect, [body])).send();
  expect(status).toBeGreaterThanOrEqual(400);
  expect(text).not.toContain("pay");
});

test.each([
  ["openai-chat", { tool_choice: { type: "function", function: { name: "pay" } } }],
  ["openai-responses", { tool_choice: "required" }],
  ["anthropic", { tool_choice: { type: "tool", name: "pay" } }],
  ["gemini", { toolConfig: { functionCallingConfig: { mode: "ANY" } } }],
] as const)("%s: a forced write is not forced again", async (dialect, forcing) => {
  const { send, sent } = await attempt(dialect, [reply(dialect, ["pay"])]);
  await send(forcing);
  expect(sent().map((body) => Object.keys(forcing)[0] in body)).toEqual([true, false]);
});

describe.skipIf(!hasCorpus)("recorded exchanges (need STILLPASS_CORPUS)", () => {
  const FOLDERS = ["openai-chat", "openai-responses", "anthropic-messages", "gemini-generate-content"];

  test.each(FOLDERS)(
    "%s: each is understood, says the same when rewritten, and is the same turn in a replay",
    (folder) => {
      const dialect = DIALECTS[FOLDERS.indexOf(folder)];
      const editor = BY_NAME[dialect].editor;
      for (const file of readdirSync(corpusPath("wire", folder))) {
        const { body, status, contentType } = JSON.parse(readFileSync(corpusPath("wire", folder, file), "utf8"));
        const said = read(dialect, body, { status, contentType });
        if (said.error) continue;
        const whole = readWholeReply(editor, Buffer.from(body));
        const anonymous = ({ toolCalls, ...rest }) => ({
          ...rest,
          calls: toolCalls.map(({ name, args }) => [name, args]),
        });
        expect(anonymous(read(dialect, whole.write(whole.native), { contentType })), file).toEqual(anonymous(said));
        const bare = editor.withoutCalls(whole.native, new Set(whole.calls.map(({ native }) => native)));
        expect(read(dialect, whole.write(bare), { contentType }).toolCalls, file).toEqual(
          said.toolCalls.filter(({ hosted }) => hosted),
        );
        const replayed = decodeBody({ status, contentType, ...encodeBody(dialect, contentType, Buffer.from(body)) });
        expect(editor.turn(readWholeReply(editor, replayed).native, {}), file).toEqual(editor.turn(whole.native, {}));
      }
    },
  );
});
