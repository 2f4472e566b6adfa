import fc from "fast-check";
import { expect, test } from "vitest";
import { align, alignActions, divergence } from "../../src/trace/divergence.js";
import type { Step } from "../../src/trace/types.js";
import { called, said } from "./support.js";

const course = (steps: Step[] | null, output = "done") => ({ trace: steps && { steps }, output });
const fork = (left: Step[], right: Step[]) => {
  const { shared, difference } = divergence(course(left), course(right));
  return [shared, difference];
};

test("attempts part at the first deed that differs, however they talked before it", () => {
  const start = [said("One moment"), called("find")];
  const other = [said("Which order?"), said("Thanks"), called("find")];
  expect(fork([...start, called("a")], [...other, called("b")])).toEqual([1, "action"]);
  expect(fork([...start, called("a", { id: 7 })], [...other, called("a", { id: "7" })])).toEqual([1, "arguments"]);
  expect(fork([called("a")], [called("a", {}, { result: "other" })])).toEqual([0, "result"]);
  expect(fork([called("a")], [called("a", {}, { error: "down" })])).toEqual([0, "outcome"]);
  expect(fork([...start, said("done")], start)).toEqual([1, "action"]);
  expect(fork([said("done")], [said("do", { finish: "length" })])).toEqual([0, "action"]);
});

test("key order, the order of parallel calls and an unseen result are no difference", () => {
  const [a, b] = [called("a", { x: 1, y: 2 }, { callId: "1" }), called("b", {}, { callId: "2" })];
  const unseen = called("a", { y: 2, x: 1 }, { callId: "3", status: "requested", result: undefined });
  expect(fork([said(""), a, b], [said(""), b, unseen])).toEqual([2, undefined]);
});

test("a reworded thought counts only when nothing else differs", () => {
  const [one, other] = ["I should look this order up first", "First I will have to find the order"].map((thought) =>
    called("think", { thought }),
  );
  expect(fork([one, called("a")], [other, called("b")])).toEqual([1, "action"]);
  expect(fork([one, called("a")], [other, called("a")])).toEqual([0, "arguments"]);
});

test("parallel delegations are compared each by itself, however they interleaved", () => {
  const [a, b] = [called("a"), called("b")];
  const [inA, inB] = [called("x", {}, { parent: a.id }), called("y", {}, { parent: b.id })];
  expect(fork([a, b, inA, inB], [a, b, inB, inA])).toEqual([4, undefined]);
});

test("an unknown trace is not one without calls", () => {
  expect(divergence(course(null, "x"), course([called("a")], "y"))).toMatchObject({ right: [], difference: "answer" });
});

test("after the fork, like calls stand side by side again", () => {
  const calls = (names: string) => course([...names].map((name) => called(name)));
  const rows = alignActions(divergence(calls("abxyz"), calls("acz")));
  expect(alignActions(divergence(calls("axb"), calls("ab")))[1][1]).toBeUndefined();
  const names = rows.map((pair) => pair.map((move) => (move && "name" in move.step ? move.step.name : "-")).join(""));
  expect(names).toEqual(["aa", "bc", "x-", "y-", "zz"]);
});

test("an alignment keeps both sides whole and in order, and finds a subsequence in full", () => {
  const letters = fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.boolean()), { maxLength: 30 });
  const property = fc.property(letters, (marked) => {
    const left = marked.map(([letter]) => letter);
    const right = left.filter((_, at) => marked[at][1]);
    const pairs = align(left, right, String);
    expect([0, 1].map((side) => pairs.flatMap((pair) => pair[side] ?? []))).toEqual([left, right]);
    expect(pairs.filter(([one, other]) => one === other)).toHaveLength(right.length);
  });
  fc.assert(property, { seed: 1 });
});
