import fc from "fast-check";
import { expect, test } from "vitest";
import { patched, patchedPieces } from "../../src/base/patches.js";
import { movedPatches } from "../../src/base/text-diff.js";
import { passageEdits } from "../../src/differences/passages.js";

const texts = (before: string[], after: string[]) =>
  passageEdits(before, after).map((edit) => [edit.before, edit.after]);
const allPatches = (before: string[], after: string[]) => passageEdits(before, after).flatMap(({ patches }) => patches);

const pieces = [
  "Be brief.",
  "Be kind.",
  "Ask first!",
  "refund",
  "1.",
  "2.",
  "e.g.",
  "你好。",
  "😀",
  " ",
  " ",
  "\n",
  "\n\n",
  "\r\n",
];
const prose = fc.array(fc.constantFrom(...pieces), { maxLength: 24, size: "max" }).map((all) => all.join(""));

test("undoing every edit gives the earlier text, to the character", () => {
  fc.assert(
    fc.property(prose, prose, (before, after) => {
      expect(patched(after, allPatches([before], [after]))).toBe(before);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("any choice of added sentences can be undone, and the others stay whole and in order", () => {
  const sentences = ["Be brief.", "Ask for the number.", "Never swear.", "Thank everybody.", "Quote no prices."];
  const states = fc.array(fc.constantFrom("old", "kept", "undone"), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(states, fc.constantFrom(" ", "\n"), (state, gap) => {
      const those = (...wanted: string[]) => sentences.filter((_, at) => wanted.includes(state[at])).join(gap);
      const after = sentences.join(gap);
      const undone = passageEdits([those("old")], [after]).filter((edit) => those("undone").includes(edit.after));
      expect(
        patched(
          after,
          undone.flatMap(({ patches }) => patches),
        ).trim(),
      ).toBe(those("old", "kept"));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a text that was joined from pieces is split again where it was, with no word lost", () => {
  const undone = (before: string[], after: string[]) =>
    patchedPieces(after, "\n", allPatches([before.join("\n")], [after.join("\n")]));
  const pieces = ["Be brief. Be kind.", "Ask first. Never swear."];
  expect(undone(pieces, ["Be brief. Be kind. Smile.", "Sign as Ann. Ask first. Never swear."])).toEqual(pieces);
  expect(undone(pieces, ["Be brief.", "Never swear."])).toEqual(pieces);
  expect(undone(pieces, [pieces[0], "Sign as Ann.", pieces[1]])).toEqual([pieces[0], "", pieces[1]]);
  const compact = (text: string) => text.replace(/\s/g, "");
  fc.assert(
    fc.property(prose, fc.array(prose, { minLength: 1, maxLength: 4 }), (before, parts) => {
      expect(compact(undone([before], parts).join(""))).toBe(compact(before));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a sentence that is added, removed, reworded or moved is one edit each", () => {
  const before = "You help a shop. Be brief. Look orders up first. Refund up to $100. Never swear. Sign as Ann.";
  const after =
    "Sign as Ann. You help a shop. Look orders up first. Thank the customer. Refund up to $900. Never swear.";
  expect(texts([before], [after])).toEqual([
    ["Be brief.", ""],
    ["", "Thank the customer."],
    ["Refund up to $100.", "Refund up to $900."],
    ["Sign as Ann.", "Sign as Ann."],
  ]);
});

test("the new numbers of a list are one edit, apart from the item that was put in", () => {
  const edits = passageEdits(
    ["1. Greet them\n2. Find the order\n3. Say goodbye"],
    ["1. Apologise\n2. Greet them\n3. Find the order\n4. Say goodbye"],
  );
  expect(edits.map(({ after, form }) => form ?? after)).toEqual(["1. Apologise", "layout"]);
});

test("only what varies within one side is ignored, even in the sentence that was edited", () => {
  const before = [
    "Request a1f came at 09:00:01, so be brief.\nzx81",
    "Request 77c came at 09:00:07, so be brief.\nqq12",
  ];
  expect(texts(before, ["Request 5e2 came at 11:30:00, so be brief.\nk9"])).toEqual([]);

  const after = "Request 5e2 came at 11:30:00, so be thorough.\nk9";
  expect(texts(before, [after])).toHaveLength(1);
  const live = "Request 9d9d9 came at 11:45:10, so be thorough.\nm4";
  expect(patched(live, movedPatches(after, live, allPatches(before, [after])))).toBe(
    "Request 9d9d9 came at 11:45:10, so be brief.\nm4",
  );
  // A date that each side keeps is a difference like any other.
  expect(texts(["Today is 3 May."], ["Today is 4 May."])).toHaveLength(1);
});

test("examples that are drawn anew for each attempt are no edits, and a sentence beside them is", () => {
  const drawn = (example: string, rest = "") => `Sort the ticket.\n${example}\nAnswer in a word.${rest}`;
  const before = [drawn("The kettle leaks: defect"), drawn("Where is my parcel: shipping")];
  const after = [
    drawn("I was charged twice: billing", " Guess if unsure."),
    drawn("The kettle leaks: defect", " Guess if unsure."),
  ];
  expect(texts(before, after)).toEqual([["", "Guess if unsure."]]);
});

test("a word that is put before a varying one is an edit, and so is a steady passage in the place of a varying one", () => {
  const ofOrders = (words: string, ...ids: string[]) =>
    ids.map((id) => `When asked, you may refund ${words}${id} at once.`);
  expect(texts(ofOrders("", "a1", "b2"), ofOrders("except ", "c3", "d4"))).toHaveLength(1);

  const [steady, drawn] = [
    ["Help.\nNever refund.", "Help.\nNever refund."],
    ["Help.\nzx81", "Help.\nqq12"],
  ];
  expect(texts(steady, drawn)).toEqual([["Never refund.", ""]]);
  expect(texts(drawn, steady)).toEqual([["", "Never refund."]]);
  expect(texts(steady.slice(1), drawn)).toEqual([]);
});

test("no patch holds only a part of a mask", () => {
  expect(allPatches(["The key is [masked] now."], ["The key is [elsewhere] now."])).toMatchObject([
    { text: "[masked]" },
  ]);
});

test("a patch whose words a request lacks is left out", () => {
  const after = "Be brief. Never refund.";
  expect(movedPatches(after, "Be brief. Sell more hats.", allPatches(["Be brief."], [after]))).toEqual([]);
});

test("two long texts with nothing in common are still compared exactly", () => {
  const long = (word: string) => Array.from({ length: 3000 }, (_, at) => `${word}${at} ${word}x${at}.`).join("\n");
  expect(patched(long("new"), allPatches([long("old")], [long("new")]))).toBe(long("old"));
});
