import { expect, test } from "vitest";
import { TraceRecorder } from "../../src/trace/recorder.js";
import type { Message, ToolCall } from "../../src/wire/types.js";
import { outline } from "./support.js";

/** `chat(instructions, question)` starts a conversation. Each call of its result is one model call in it. */
function wire() {
  let now = 0;
  const recorder = new TraceRecorder(() => ++now);
  const chat = (instructions: string, question: string) => {
    const messages: Message[] = [{ role: "user", text: question }];
    let asked: ToolCall[] = [];
    return (toolCalls: ToolCall[] = [], system = instructions) => {
      for (const { id, name } of asked) messages.push({ role: "tool", callId: id, name, text: "ok" });
      const all: Message[] = [{ role: "system", text: system }, ...messages];
      const exchange = recorder.beginModelCall("openai", { model: "m", stream: false, tools: [], messages: all });
      recorder.endModelCall(exchange, { text: "", toolCalls, usage: null }, null);
      messages.push({ role: "assistant", text: "", toolCalls });
      asked = toolCalls;
    };
  };
  return { chat, outline: () => outline({ steps: recorder.steps() }) };
}

const call = (name: string, args = {}) => ({ id: `${name}-${JSON.stringify(args)}`, name, args });

test("parallel sub-agents nest under the calls whose arguments they were given", () => {
  const { chat, outline } = wire();
  const manager = chat("Manage", "Plan a trip");
  manager([call("ask", { task: "Find a hotel in Rome" }), call("ask", { task: "Find a flight to Rome" })]);
  const [flights, hotels] = [chat("Help", "Find a flight to Rome"), chat("Help", "Find a hotel in Rome")];
  flights([call("flights")]);
  hotels([call("hotels")]);
  flights();
  hotels();
  manager();
  expect(outline()).toBe("model ask:agent(model hotels model) ask:agent(model flights model) model");
});

test("a conversation after a call that never returned is no delegation", () => {
  const { chat, outline } = wire();
  chat("Classify", "Where is my order?")([call("final_result", { topic: "order" })]);
  chat("Answer", "Where is my order?")();
  expect(outline()).toBe("model final_result:requested model");
});

test.each([
  ["Bank", "model transfer_to_account model"],
  ["You are the account agent", "model transfer_to_account:handoff(model)"],
])("a transfer is a handoff only if the instructions change: %s", (instructions, expected) => {
  const { chat, outline } = wire();
  const bank = chat("Bank", "Move my money");
  bank([call("transfer_to_account")]);
  bank([], instructions);
  expect(outline()).toBe(expected);
});
