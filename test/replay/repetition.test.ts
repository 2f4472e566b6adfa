import fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "../../src/base/json.js";
import { decodeDeltas, encodeDeltas } from "../../src/gateway/cassette/delta-encoding.js";

const callOf = (request: JsonObject) => ({ api: "x", request, response: { status: 200 } });

test("what requests repeat is written once, and read back to the letter", () => {
  const passage = fc.constantFrom("a ", "b, c ", "😀\n").map((words) => words.repeat(200));
  const text = fc.array(fc.oneof(passage, fc.string()), { maxLength: 5 }).map((parts) => parts.join(""));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      text,
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("new", "text", "items"), tie("value")),
      fc.constantFrom(null, true, 7),
    ),
  }));
  const calls = fc.array(fc.dictionary(fc.constantFrom("messages", "tools"), value).map((one) => callOf(one as never)));
  fc.assert(
    fc.property(calls, (all) => {
      const file = JSON.stringify(encodeDeltas(all));
      expect(JSON.stringify(decodeDeltas(JSON.parse(file)))).toBe(JSON.stringify(all));
    }),
    { seed: 1, numRuns: 200 },
  );
});

const said = (turn: number) => `Turn ${turn}: I would like to ask about order ${turn * 7919} and its delivery, please.`;
const history = (turns: number, name = "") =>
  Array.from({ length: turns }, (_, turn) => [
    { role: "user", content: name + said(turn) },
    { role: "assistant", content: "OK" },
  ]).flat();
const clock = (turn: number) => ({ role: "system", content: `It is ${new Date(turn * 1000).toISOString()}.` });

test.each<[string, (turn: number) => JsonObject]>([
  ["a clock in the system prompt", (turn) => ({ messages: [clock(turn), ...history(turn)] })],
  ["a window that slides", (turn) => ({ messages: [clock(turn), ...history(turn).slice(turn)] })],
  ["two conversations in turn", (turn) => ({ messages: [clock(turn), ...history(turn, `${turn % 2}`)] })],
  ["the history as parts of one message", (turn) => ({ contents: [{ parts: [clock(turn), ...history(turn)] }] })],
  ["the history as one text", (turn) => ({ input: JSON.stringify([clock(turn), history(turn), clock(turn)]) })],
])("with %s, a cassette grows with its turns and not with their square", (_, requestOf) => {
  const sizeOf = (turns: number) =>
    JSON.stringify(encodeDeltas(Array.from({ length: turns }, (_, turn) => callOf(requestOf(turn))))).length;
  expect(sizeOf(120) / sizeOf(60)).toBeLessThan(2.2);
});

test("the shared start of a list is read as version 1 wrote it, and a change of nothing is refused", () => {
  const calls = [callOf({ messages: [1, 2, 3] }), callOf({ messages: [{ $sameAsCall: 1, items: 2 }, 4] })];
  expect(decodeDeltas(calls)?.[1].request).toEqual({ messages: [1, 2, 4] });
  expect(decodeDeltas([callOf({ messages: { $sameAsCall: 5 } })])).toBeUndefined();
});
