import { expect, test } from "vitest";
import { EarlierTurns } from "../../src/gateway/earlier-turns.js";

const turn = (input: string, output: string) => [
  { role: "user", text: input },
  { role: "assistant", text: output },
];
const exchange = (text: string, messages = [], replyId = "r0") => ({ replyId, step: { turn: 1, text, messages } });
const EXAMPLE = turn("Where is it?", "On its way");

test.each([
  ["its input and answer", { messages: turn("Refund 7", "Done") }, true],
  ["its input in a template, and its model's words", { messages: turn("Task: Refund 7", '{"say":"Done"}') }, true],
  ["its stored conversation", { messages: [], previousId: "r1" }, true],
  ["the same answer to another input", { messages: turn("Refund 8", "Done") }, false],
  ["its text as a passage", { messages: [{ role: "user", text: "Refund 7\nDone" }] }, false],
  ["an example that its prompt held too", { messages: EXAMPLE }, false],
  ["the case's own history", { messages: turn("Refund 7", "Done") }, false, [{ input: "Refund 7", output: "Done" }]],
  ["a reply that this attempt got too", { messages: turn("Refund 7", "Done") }, false, [], [exchange("Done")]],
])("a request that holds %s repeats an earlier attempt: $2", (_, request, expected, history = [], own = []) => {
  const earlier = new EarlierTurns();
  earlier.add([{ input: "Refund 7", output: "Done" }], [exchange('{"say":"Done"}', [], "r1")]);
  earlier.add([{ input: "Where is it?", output: "On its way" }], [exchange("On its way", EXAMPLE)]);
  expect(earlier.areIn(request, history, own)).toBe(expected);
});
