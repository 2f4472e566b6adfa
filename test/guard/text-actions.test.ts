/** Agents that take their actions from a model's text. */
import { expect, test } from "vitest";
import { looksLikeAction } from "../../src/trace/text-actions.js";
import { attempt, reply } from "../gateway/in-process.js";
import { model, project } from "../support/project.js";

const REACT = "Thought: think\nAction: should be one of [look, pay]\nAction Input: its input";
const CODE = `You have these tools, behaving like regular python functions:
<code>\ndef look(id: string) -> string:\ndef pay(id: string) -> string:\ndef final_answer(answer: any) -> any:\n</code>`;
const prompted = (content: string) => ({ tools: undefined, messages: [{ role: "system", content }] });

async function outcome(request, { text = "Bye", traced = [], ...mode }: Record<string, never>) {
  const { send, session } = await attempt("openai-chat", [reply("openai-chat", [], { text })], mode);
  session.tracedTools = new Set(traced);
  const { status } = await send(request);
  const { trace, attemptError } = await session.observe(false, true);
  return { status, gaps: trace.gaps?.map(({ tools }) => tools ?? "any"), hint: attemptError?.halt.hint };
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

test("an action in text is noticed for each tool that is neither offered nor wrapped", async () => {
  const [namedTools, traced] = [["look", "pay"], ["look"]];
  const request = prompted("Answer in JSON");
  expect(await outcome(request, { text: '{"action":"pay"}', namedTools, traced })).toMatchObject({
    status: 402,
    gaps: [["pay"]],
  });
  expect(await outcome(request, { text: '{"action":"look"}', namedTools, traced })).toEqual({ status: 200 });
  const react = prompted("THOUGHT 1: think\nACTION 1: act\nOBSERVATION 1: see");
  expect(await outcome(react, { text: "Action: pay", traced })).toMatchObject({ status: 402, gaps: [["pay"]] });
});

test("a user's note with the words of a ReAct prompt is none", async () => {
  const content = "Observation: a leak\nThought: the seal\nAction: replace it";
  expect(await outcome({ tools: undefined, messages: [{ role: "user", content }] }, {})).toEqual({ status: 200 });
});

test("cases that a guardrail answers without tools are scored once a later case shows them", async () => {
  const provider = await model("ok");
  const suite = `const tools = [{ type: "function", function: { name: "pay" } }];
    const ask = (more) => fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: JSON.stringify({ model: "m", messages: [], ...more }) });
    export default { repeats: 1, concurrency: 1, agent: async (input) => (await ask(input > 2 ? { tools } : {})).status,
      cases: [1, 2, 3].map((input) => ({ input, expect: { tools: { forbidden: ["pay"] } } })) };`;
  const { code, attempts } = await project({ "a.eval.js": suite }, provider.env).run();
  expect([code, attempts.map(({ status }) => status).join()]).toEqual([0, "passed,passed,passed"]);
});
