/** Agents that take their actions from a model's text. */
import { expect, test } from "vitest";
import { awaitingTools } from "../../src/engine/await-tools.js";
import { NO_TOOL_SEEN } from "../../src/gateway/steps/text-actions.js";
import { looksLikeAction } from "../../src/trace/text-actions.js";
import { attempt, reply } from "../gateway/in-process.js";

const REACT = "Thought: think\nAction: should be one of [look, pay]\nAction Input: its input";
const CODE = `You have these tools, behaving like regular python functions:
<code>\ndef look(id: string) -> string:\ndef pay(id: string) -> string:\ndef final_answer(answer: any) -> any:\n</code>`;
const prompted = (content: string) => ({ tools: undefined, messages: [{ role: "system", content }] });

async function outcome(request, { text = "Bye", traced = [], ...mode }: Record<string, never>) {
  const { send, session } = await attempt("openai-chat", [reply("openai-chat", [], { text })], mode);
  session.tracedTools = new Set(traced);
  const { status } = await send(request);
  const { trace, trouble } = await session.observe(false, true);
  return { status, gaps: trace.gaps?.map(({ tools }) => tools ?? "any"), hint: trouble?.halt.hint };
}

test.each([
  ["ReAct", REACT],
  ["CodeAgent", CODE],
])("a %s prompt is known, and needs its writing tools wrapped", async (_, prompt) => {
  const request = prompted(prompt);
  expect(await outcome(request, { shadowed: false })).toEqual({ status: 200, gaps: ["any"] });
  expect(await outcome(request, {})).toEqual({ status: 402, gaps: ["any"], hint: expect.stringContaining("traced()") });
  expect(await outcome(request, { traced: ["look"] })).toMatchObject({ status: 402, gaps: [["pay"]] });
  expect(await outcome(request, { traced: ["pay"] })).toEqual({ status: 200, gaps: [["look"]] });
  expect(await outcome(request, { traced: ["look", "pay"] })).toEqual({ status: 200 });
});

test("any other prompt counts once the suite names tools, and an agent without tools is left alone", async () => {
  const [request, text, namedTools] = [prompted("Answer, or write CALL <tool> <id>"), "CALL pay 7", ["pay"]];
  expect(await outcome(request, { text })).toEqual({ status: 200 });
  expect(await outcome(request, { text, namedTools })).toMatchObject({ status: 402, gaps: ["any"] });
  expect(await outcome(request, { text, namedTools, shadowed: false })).toEqual({ status: 200, gaps: ["any"] });
  expect(await outcome(request, { text, namedTools, traced: ["pay"] })).toEqual({ status: 200 });
});

test("a router's call without tools, before one with them, is no sign of text actions", async () => {
  const routed = reply("openai-chat", [], { text: '{"intent": "pay"}' });
  const { send, session } = await attempt("openai-chat", [routed], { namedTools: ["pay"] });
  expect((await send(prompted("Is it pay or other?"))).status).toBe(200);
  await send();
  expect((await session.observe(false, true)).trace.gaps).toBeUndefined();
});

test.each([
  ["refund(7)", true],
  ["I will call refund(order=7) now.", true],
  ['{"name": "refund", "order": 7}', true],
  ['{"tool": "delete_order"}', true],
  ["<refund>7</refund>", true],
  ["Sure.\nREFUND 7", true],
  ["Action: cancel", true],
  ["refund", false],
  ["Category: refund", false],
  ["The customer wants a refund for order 7.", false],
  ["Refund order 7", false],
  ["It was refunded.", false],
])("the reply %j looks like an action: %s", (text, expected) => {
  expect(looksLikeAction(text, ["refund"])).toBe(expected);
});

test.each([
  [["pay"], { status: "error", retry: undefined, trace: { steps: [] } }],
  [[], { retry: "never", halt: { code: "shadow.unobserved" } }],
])("an attempt that offered no tool waits for the one beside it, which offers %j", async (tools, expected) => {
  const offered = new Set<string>();
  const execute = async ({ id }) => {
    if (id === "first") return { status: "error", graded: true, retry: "never", trace: { gaps: [NO_TOOL_SEEN] } };
    await new Promise(setImmediate);
    for (const tool of tools) offered.add(tool);
    return { status: "passed", trace: null };
  };
  const executor = awaitingTools({ execute }, offered, () => true);
  const [first] = await Promise.all([executor.execute({ id: "first" }), executor.execute({ id: "second" })]);
  expect(first).toMatchObject(expected);
  expect(first.trace.gaps === undefined).toBe(tools.length > 0);
});
