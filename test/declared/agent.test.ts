import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, tool } from "ai";
import { afterEach, expect, test, vi } from "vitest";
import * as z from "zod";
import { defineAgent } from "../../src/declared/define.js";
import { modelOf } from "../../src/declared/models.js";
import { baseUrlVariables } from "../../src/gateway/client-variables.js";
import { AT_OPENAI_VARIABLE, resolveUpstreams } from "../../src/suite/models/providers.js";
import { faultsOf, folderWith } from "../suite/support.js";
import { agent, delegate, inProduction, obedient, plan, skill, tools } from "./support.js";

afterEach(() => void vi.unstubAllEnvs());

test.each(["openai-chat", "openai-responses", "anthropic", "gemini"])("it runs its tools over %s", async (dialect) => {
  vi.stubEnv("TEST_KEY", "the-key");
  const { requests } = await inProduction({}, obedient, { dialect, keyEnv: "TEST_KEY" });
  expect(await agent("a", { tools: tools([], "look") })(plan(["look"]))).toContain("look ran");
  expect(requests.map((request) => request.dialect)).toEqual([dialect, dialect]);
  expect(Object.values(requests[0].headers).join()).toContain("the-key");

  const pieces: string[] = [];
  const lead = agent("a", { delegates: [agent("b", { tools: tools([], "look") })] });
  const whole = await lead(plan(delegate("b", ["look"], ["look"], ["look"])), {
    onText: (piece) => pieces.push(piece),
  });
  expect([pieces.join(""), pieces.length > 1, whole]).toEqual([whole, true, expect.stringContaining("look ran")]);
});

test.each([
  [undefined, "openai.responses"],
  ["https://eu.api.openai.com/v1", "openai.responses"],
  ["http://127.0.0.1:1/v1", "openai.chat"],
])("at the address %s its client is %s, behind the gateway too", async (address, client) => {
  const chosen = () => modelOf({ model: "openai/gpt-6-luna" }, { providers: {} });
  vi.stubEnv("OPENAI_API_KEY", "the-key");
  vi.stubEnv("OPENAI_API_BASE", undefined);
  vi.stubEnv("OPENAI_BASE_URL", address);
  expect((await chosen()).provider).toBe(client);
  const variables = baseUrlVariables(resolveUpstreams({}, process.env), "http://127.0.0.1:1/secret");
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect((await chosen()).provider).toBe(client);
});

test("over Responses, OpenAI stores nothing and a tool's optional arguments stay so", async () => {
  vi.stubEnv(AT_OPENAI_VARIABLE, "test");
  const { requests } = await inProduction();
  expect(await agent("a", { tools: tools([], "look") })(plan(["look"]))).toContain("look ran");
  const sent = { dialect: "openai-responses", body: { store: false, tools: [{ strict: false }] } };
  expect(requests).toMatchObject([sent, sent]);
});

test("a stream that fails, is cut, is given up or has no answer throws", async () => {
  const replies = {
    refused: { error: { status: 400, message: "No way" } },
    cut: { text: "Half an answer", cut: true },
    calls: { text: "I will pay now.", toolCalls: [{ name: "pay" }] },
  };
  await inProduction({}, ({ lastUser }) => replies[lastUser]);
  const payer = agent("a", { tools: tools([], "pay"), maxSteps: 2 });
  await expect(payer("refused", { onText() {} })).rejects.toThrow("No way");
  await expect(payer("cut", { onText() {} })).rejects.toThrow("broke off");
  const leaving = new AbortController();
  const left = payer("calls", { signal: leaving.signal, onText: () => leaving.abort(new Error("Gone")) });
  await expect(left).rejects.toThrow("Gone");
  await expect(payer("calls", { onText() {} })).rejects.toMatchObject({ code: "agent.no-answer" });
});

test("a provider without a key is not sent another's", async () => {
  vi.stubEnv("OPENAI_API_KEY", "openai-key");
  const { requests } = await inProduction();
  await agent("a")(plan());
  expect(JSON.stringify(requests[0].headers)).not.toContain("openai-key");
});

test("history, input and context reach the model and the tools", async () => {
  const { requests, url } = await inProduction(
    {},
    ({ toolResults }) => toolResults[0]?.text ?? { toolCalls: [{ name: "who" }] },
  );
  const support = agent("a", {
    model: createOpenAI({ baseURL: `${url}/v1`, apiKey: "own" }).chat("m"),
    instructions: async ({ context }) => `Serve ${context.user}.`,
    tools: { who: { execute: (_, { context, threadId }) => `${context.user} in ${threadId}` } },
    temperature: 0.5,
  });
  const call = { history: [{ input: "Hi", output: { greeted: true } }], context: { user: "Ada" }, threadId: "t1" };
  expect(await support({ order: 7 }, call)).toBe("Ada in t1");
  expect(requests[0].messages.map(({ text }) => text)).toEqual(["Serve Ada.", "Hi", '{"greeted":true}', '{"order":7}']);
  expect(requests[0].body.temperature).toBe(0.5);
});

test("arguments are held against every kind of schema", async () => {
  const { requests } = await inProduction();
  const json = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  // Like Valibot, it gives the value together with its issues.
  const validate = (value) => ({ value, issues: typeof value.n === "number" ? undefined : [{ message: "no number" }] });
  const standard = { "~standard": { version: 1, vendor: "other", validate, jsonSchema: { input: () => json } } };
  const execute = ({ n }) => `got ${n}`;
  const kinds = {
    json: { inputSchema: json, execute },
    standard: { inputSchema: standard, execute },
    zod: tool({ inputSchema: z.object({ n: z.number() }), execute }),
  };
  const calls = (n) => plan(Object.keys(kinds).map((name) => [name, { n }]));
  const checked = agent("a", { tools: kinds });
  expect(await checked(calls(1))).toBe("got 1\ngot 1\ngot 1");
  expect(await checked(calls("one"))).not.toContain("got ");
  expect(requests[0].body.tools.map((one) => one.function.parameters.required)).toEqual([["n"], ["n"], ["n"]]);
});

test("a tool of the AI SDK may stream, and shape what the model reads", async () => {
  await inProduction();
  const slow = tool({
    inputSchema: jsonSchema({ type: "object" }),
    async *execute() {
      yield* ["working", "done"];
    },
    toModelOutput: ({ output }) => ({ type: "text", value: `<${output}>` }),
  });
  expect(await agent("a", { tools: { slow } })(plan(["slow"]))).toBe("<done>");
});

test("structured output is parsed and validated", async () => {
  await inProduction({}, ({ lastUser }) => lastUser);
  for (const output of [z.object({ total: z.number() }), { properties: { total: { type: "number" } } }]) {
    expect(await agent("a", { output })({ total: 3 })).toEqual({ total: 3 });
    await expect(agent("a", { output })({ total: "3" })).rejects.toThrow("did not match schema");
  }
});

test("a call that needs approval runs only when it is given, in a delegate too", async () => {
  await inProduction();
  const ran = [];
  const pay = { ...tools(ran, "pay").pay, needsApproval: ({ amount }) => amount > 100 };
  const lead = agent("lead", { delegates: [agent("clerk", { tools: { pay } })] });
  const paying = (amount) => plan(delegate("clerk", ["pay", { amount }]));
  const approve = vi.fn(({ args }) => args.amount < 500);

  expect(await lead(paying(50))).toBe("pay ran");
  expect(await lead(paying(200))).toContain("denied");
  expect(await lead(paying(200), { approve })).toBe("pay ran");
  expect(await lead(paying(900), { approve })).toContain("denied");
  expect(ran).toHaveLength(2);
  expect(approve).toHaveBeenCalledWith({ agent: "clerk", tool: "pay", args: { amount: 200 }, context: {} });
});

test("an abort while a delegate waits for approval runs no tool, and ends the whole tree", async () => {
  const { requests } = await inProduction();
  const [ran, controller] = [[], new AbortController()];
  const clerk = agent("clerk", { tools: { pay: { ...tools(ran, "pay").pay, needsApproval: true } } });
  const approve = () => controller.abort(new Error("Gone")) ?? true;
  const answer = agent("lead", { delegates: [clerk] })(plan(delegate("clerk", ["pay"])), {
    signal: controller.signal,
    approve,
  });
  await expect(answer).rejects.toThrow("Gone");
  expect([ran, requests.length]).toEqual([[], 2]);
});

test("an agent that never stops calling tools gives no empty answer", async () => {
  await inProduction({}, () => ({ toolCalls: [{ name: "look" }] }));
  const [fault] = await faultsOf(agent("a", { tools: tools([], "look"), maxSteps: 2 })("Hi"));
  expect(fault).toMatchObject({ code: "agent.no-answer", message: expect.stringContaining("its 2 steps") });
});

test("a delegate's unknown provider stops the call before any model is asked", async () => {
  const { requests } = await inProduction();
  const [fault] = await faultsOf(agent("a", { delegates: [agent("b", { model: "tset/m" })] })(plan()));
  expect([fault.hint, requests]).toEqual([expect.stringContaining('Did you mean "test"?'), []]);
});

test("a skill's own files can be read, and nothing else", async () => {
  await inProduction();
  const folder = folderWith({
    "skills/refunds/SKILL.md": skill("refunds", "See limits."),
    "skills/refunds/more/limits.md": "At most 100.",
    "skills/refunds/logo.png": new Uint8Array([0x89, 0xff]),
    "skills/refunds/.env": "private",
    "skills/other/SKILL.md": skill("other", "private"),
    "outside/notes.md": "private",
  });
  symlinkSync(join(folder, "outside"), join(folder, "skills/refunds/linked"));
  symlinkSync(join(folder, "outside/notes.md"), join(folder, "skills/refunds/notes.md"));
  const reader = agent("a", { skills: join(folder, "skills") });
  const read = (file?: string) => reader(plan(["read_skill", { name: "refunds", file }]));

  expect(await read()).toBe("See limits.\n\nFiles of this skill, to read with read_skill: logo.png, more/limits.md");
  expect(await read("./more/limits.md")).toBe("At most 100.");
  expect(await read("logo.png")).toContain("only UTF-8 text");
  const outside = ["../other/SKILL.md", join(folder, "outside/notes.md"), "linked/notes.md", "notes.md", ".env"];
  for (const file of outside) expect(await read(file)).toMatch(/^The skill has no file/);
});

test.each([
  [{ tool: {} }, 'Did you mean "tools"?'],
  [{ name: "two words" }, "`name` must be"],
  [{ model: "gpt-5" }, '`model` must be "provider/model"'],
  [{ instructions: undefined }, "`instructions` must be"],
  [{ tools: [{ execute() {} }] }, "`tools` must be"],
  [{ tools: { look: {} } }, "has no `execute`"],
  [{ tools: { look: { parameters: {}, execute() {} } } }, "Name them `inputSchema`"],
  [{ tools: tools([], "read_skill") }, "kept for skills and delegates"],
  [{ tools: tools([], "lookup"), readOnly: ["lokup"] }, 'Did you mean "lookup"?'],
  [{ output: { "~standard": { vendor: "valibot" } } }, "gives no JSON Schema"],
  [{ delegates: [() => "hi"] }, "made with defineAgent"],
  [{ delegates: [agent("b"), agent("c", { delegates: [agent("b")] })] }, 'are named "b"'],
  [{ clearance: { level: "secret", compartment: ["hr"] } }, "`clearance` must be"],
])("a definition with %j is refused", (more, cause) => {
  expect(() => defineAgent({ name: "a", model: "test/m", instructions: "Hi", ...more })).toThrow(cause);
});
