/** A smolagents ToolCallingAgent, which sends its tool calls and their results back as text. */
import { expect, test } from "vitest";
import { attempt, reply } from "../gateway/in-process.js";
import { outline } from "./support.js";

const task = { role: "user", content: "Hi" };
const call = (name: string, id = name) => ({ id, name, args: { id: "a long order number" } });
const asking = (...calls: object[]) => reply("openai-chat", calls);

function step(calls: { id: string; name: string }[], observation: string) {
  const listed = calls.map(
    ({ id, name }) => `{'id': '${id}', 'type': 'function', 'function': {'name': '${name}', 'arguments': {}}}`,
  );
  return [
    { role: "assistant", content: `Calling tools:\n[${listed.join(", ")}]` },
    { role: "user", content: `Observation:\n${observation}` },
  ];
}

test.each([
  ["one call", [call("look")], "two\nlines", ["two\nlines"]],
  ["a call before a new plan", [call("look")], "seen\nNow write your updated facts below, and", ["seen"]],
  ["parallel calls", [call("look"), call("pay")], "seen\npaid", ["seen", "paid"]],
  ["parallel calls that cannot be told apart", [call("look"), call("pay")], "a\nb\nc", ["a\nb\nc", "a\nb\nc"]],
])("an observation is the result of %s", async (_, calls, observation, results) => {
  const { send, tools } = await attempt("openai-chat", [asking(...calls)], { shadowed: false });
  await send();
  await send({ messages: [task, ...step(calls, observation)] });
  expect(tools()).toMatchObject(results.map((result) => ({ status: "succeeded", result })));
});

test("a tool that raised has failed, and the next model call is not nested under it", async () => {
  const { send, tools, steps } = await attempt("openai-chat", [asking(call("pay"))], { shadowed: false });
  const error = "Error executing tool 'pay' with arguments {'id': 'a long order number'}: ValueError: Too late";
  await send();
  await send({ messages: [{ role: "user", content: `Hi\nError:\n${error}\nNow let's retry: take care!\n` }] });
  expect(outline({ steps: await steps() })).toBe("model pay:failed model");
  expect(tools()[0].error).toBe(error);
});

test.each([
  ["before", [asking(call("pay")), asking(call("look"))]],
  ["beside", [asking(call("look"), call("pay"))]],
])("in a shadow run, the model still sees a stubbed call that it made %s a real one", async (_, replies) => {
  const { send, sent, tools } = await attempt("openai-chat", replies);
  expect((await send()).calls).toEqual(["look"]);
  const echo = step([call("look")], "seen");
  await send({ messages: [task, ...echo] });
  const stubbed = [
    { role: "assistant", tool_calls: [{ id: "pay" }] },
    { role: "tool", tool_call_id: "pay" },
  ];
  expect(sent().at(-1).messages).toMatchObject([task, ...stubbed, ...echo]);
  expect(tools().find(({ name }) => name === "look")).toMatchObject({ status: "succeeded", result: "seen" });
});
