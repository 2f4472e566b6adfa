import { expect, test } from "vitest";
import { misspeltTools } from "../../src/engine/misspelt-tools.js";
import { stubsFor, takeStub } from "../../src/gateway/index.js";
import { caseStubs } from "../../src/suite/schema/access.js";
import { aJob } from "../jobs/support.js";
import { codes, SUITE, shop } from "../keep/support.js";

const resultsOf = ({ trace }) =>
  trace.steps.flatMap((step) => (step.kind === "tool" ? [step.error ?? step.result] : []));

test("the stub with the most fitting arguments answers, and those with the same ones take turns", () => {
  const stubs = [
    { tool: "get", result: "any" },
    { tool: "get", args: { id: 7 }, error: "first" },
    { tool: "get", args: { id: 7, full: true }, result: "full" },
    { tool: "get", args: { id: 7 }, result: "then" },
  ];
  const used = new Set<never>();
  const answer = (tool, args) => {
    const stub = takeStub(stubsFor(stubs, tool, args), used);
    return stub?.error ?? stub?.result;
  };
  const calls = [{ id: 8 }, { id: 7, full: true }, { id: 7, more: 1 }, { id: 7 }, { id: 7 }, "text"];
  expect(calls.map((args) => answer("mcp__shop__get", args))).toEqual(["any", "full", "first", "then", "then", "any"]);
  expect(answer("put", {})).toBeUndefined();
  const nested = [{ city: "Oslo" }, { city: "Oslo", open: true }].map((where) => ({ tool: "find", args: { where } }));
  expect(nested.map(({ args }) => stubsFor(nested, "find", args))).toEqual(nested.map((stub) => [stub]));
});

test("a case's stubs answer the model, traced code, a program, Python and a declared agent, shadow the case and count in its hash", async () => {
  const lost = '[{ tool: get_order, args: { order: "7" }, result: lost }, { tool: refund, error: locked }]';
  const cases = `cases:
  - { name: stubbed, input: order 7, stubs: ${lost} }
  - { name: other order, input: order 8, stubs: ${lost} }
  - { name: by name, input: order 7, stubs: { get_order: found } }
`;
  const where = await shop({
    "refunds.eval.yaml": `agent: { module: ./agent.js, export: answer }\nreadOnly: [get_order]\n${cases}  - { name: none, input: Hello, stubs: [] }\n  - { name: plain, input: Hello }\n`,
    "code.js": `import { traced } from "stillpass";
      const get = traced("get_order", async () => "today", { kind: "retrieval" });
      export const answer = (input) => get({ order: input.at(-1) });`,
    "code.eval.yaml": `agent: { module: ./code.js, export: answer }\n${cases}`,
    "program.js": `import { text } from "node:stream/consumers";
      import { answer } from "./code.js";
      console.log(await answer(/order \\d/.exec(await text(process.stdin))[0]));`,
    "stdin.eval.yaml": `agent: { command: [${JSON.stringify(process.execPath)}, program.js] }\n${cases}`,
    "tools.py": `from stillpass import traced
@traced(kind="retrieval")
def get_order(order, full=False): return "today"
def answer(text): return get_order(text[-1])`,
    "tools.eval.yaml": `agent: { module: ./tools.py, export: answer }\n${cases}`,
    "declared.js": `import { defineAgent } from "stillpass";
      const tool = (more) => ({ description: "A tool", inputSchema: { type: "object" }, execute: async () => ({ state: "today" }), ...more });
      export const answer = defineAgent({ name: "desk", model: "openai/gpt-4o-mini", instructions: "Help.", tools: {
        get_order: tool({ readOnly: true, toModelOutput: ({ output }) => ({ type: "text", value: output.state.toUpperCase() }) }), refund: tool() } });`,
    "declared.eval.yaml": `agent: { module: ./declared.js, export: answer }\n${cases}`,
  });
  const { result, stderr } = await where.json(["run", "--repeats", "1", "--allow-unobserved"]);
  expect(result?.runs, stderr).toHaveLength(5);
  const [code, declared, wire, program, python] = result.runs.map((run) =>
    run.cases.map(({ attempts }) => attempts[0]),
  );
  const done = "Done. There is no further output.";
  for (const attempts of [code, program, python])
    expect(attempts.map(({ output }) => output)).toEqual(["lost", "today", "found"]);
  expect(declared.map(resultsOf)).toEqual([
    ["lost", "locked"],
    ["TODAY", "locked"],
    ["found", done],
  ]);
  expect(wire.slice(0, 3).map(resultsOf)).toEqual([
    ["lost", "locked"],
    [{ order: "8", owner: "someone" }, "locked"],
    ["found", done],
  ]);
  const [stubbed, , byName, none, plain] = result.runs[2].cases.map(({ inputHash }) => inputHash);
  expect([stubbed === byName, none === plain]).toEqual([false, true]);
  expect(() => where.read("../home/refunds")).toThrow();
});

test("a misspelt tool in a case's stubs gets a warning", () => {
  const suite = { agent: {}, cases: [{ stubs: [{ tool: "get_ordr" }, { tool: "refund" }] }] };
  expect(misspeltTools(suite as never, new Set(["get_order", "refund"]))).toMatchObject([
    { hint: 'Did you mean "get_order"?' },
  ]);
});

test("a stub without an answer, or with two, is refused with its line", async () => {
  const where = await shop({
    "refunds.eval.yaml": `${SUITE}    stubs:\n      - { tool: a }\n      - { tool: b, result: 1, error: x }\n`,
  });
  const { error } = await where.json(["run"]);
  expect(error.faults).toMatchObject(
    [11, 12].map((line) => ({ line, message: expect.stringContaining("either `result` or `error`") })),
  );
});

test("one stub without its list is refused, since its tool would run", () => {
  expect(caseStubs.safeParse({ tool: "get_order", result: "lost" }).error?.message).toContain("put it in a list");
  expect(caseStubs.parse({ tool: "a hammer" })).toEqual([{ tool: "tool", result: "a hammer" }]);
});

test("keep stubs what a model saw, redacted, and not what is the agent's own or may have broken it", async () => {
  const where = await shop({ "refunds.eval.yaml": `allowWrites: [note]\n${SUITE}` });
  const tool = (name, more) => ({ kind: "tool", id: name, name, args: { order: "7" }, status: "succeeded", ...more });
  const steps = [
    tool("get_order", { status: "failed", error: "timed out" }),
    tool("get_order", { result: '{"owner":"Anna Berg"}' }),
    tool("get_order", { result: '{"owner":"Anna Berg"}' }),
    tool("find", { args: { name: "Anna Berg" }, result: '{"spaced": 1.0}' }),
    tool("note", { result: "noted" }),
    tool("expert", { result: "a delegate's words", delegation: "agent" }),
    tool("Skill", { result: "a skill's text", skill: "refunds" }),
    tool("dump", { result: "x".repeat(100_001) }),
    { kind: "model", id: "m", messages: [], text: "" },
    tool("refund", { status: "failed", error: "TypeError" }),
  ];
  await where.store([aJob({ trace: { steps } as never })]);
  where.write({ "names.txt": "Anna Berg" });
  const { result: kept } = await where.json(["keep", "last", "--preview", "--redact-value-file", "names.txt"]);
  expect(kept.case.stubs).toEqual([
    { tool: "get_order", args: { order: "7" }, error: "timed out" },
    { tool: "get_order", args: { order: "7" }, result: { owner: "[redacted-1]" } },
    { tool: "find", result: '{"spaced": 1.0}' },
  ]);
  expect(codes(kept.notes)).toContain("keep.stub-too-long");
});

test("keep warns when a reproduction's arguments miss the job's stub", async () => {
  const where = await shop();
  const lookup = {
    kind: "tool",
    id: "t",
    name: "get_order",
    args: { order: "07" },
    status: "succeeded",
    result: "lost",
  };
  const steps = [lookup, { kind: "model", id: "m", messages: [], text: "" }];
  await where.store([aJob({ input: "order 7", trace: { steps } as never })]);
  const { warnings } = await where.json(["keep", "last", "--confirm-shared", "--repeats", "1"]);
  expect(warnings).toContainEqual(
    expect.objectContaining({ code: "keep.stub-missed", message: expect.stringContaining("get_order") }),
  );
});
