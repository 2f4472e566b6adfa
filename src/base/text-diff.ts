/** Where two texts differ, word by word. */
import { diffArrays } from "diff";
import type { TextPatch, TextSpan } from "./patches.js";
import { ALIKE, similarity, tokensIn, wordSet } from "./similarity.js";

/** A stretch of the first text or list, and what stands there in the second. */
export interface Change {
  left: TextSpan;
  right: TextSpan;
}

/** The time of a diff grows with the square of its length. Past this, all between the common ends is one change. */
const MAX_EDIT_LENGTH = 2000;

/** By the items' indexes. */
export function listChanges(left: string[], right: string[]): Change[] {
  const parts = diffArrays(left, right, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [betweenCommonEnds(left, right)];
  const changes: Change[] = [];
  let [inLeft, inRight] = [0, 0];
  let open: Change | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { left: { from: inLeft, to: inLeft }, right: { from: inRight, to: inRight } };
      changes.push(open);
    }
    if (!added) inLeft += count;
    if (!removed) inRight += count;
    if (open) [open.left.to, open.right.to] = [inLeft, inRight];
  }
  return changes;
}

function betweenCommonEnds(left: string[], right: string[]): Change {
  const shorter = Math.min(left.length, right.length);
  let [from, tail] = [0, 0];
  while (from < shorter && left[from] === right[from]) from++;
  while (from + tail < shorter && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
  return { left: { from, to: left.length - tail }, right: { from, to: right.length - tail } };
}

/** By the characters' indexes. */
export function wordChanges(left: string, right: string): Change[] {
  if (left === right) return [];
  const [leftTokens, rightTokens] = [tokensIn(left), tokensIn(right)];
  const [inLeft, inRight] = [inCharacters(leftTokens), inCharacters(rightTokens)];
  return listChanges(leftTokens, rightTokens).map((change) => ({
    left: inLeft(change.left),
    right: inRight(change.right),
  }));
}

function inCharacters(tokens: string[]): (span: TextSpan) => TextSpan {
  const starts = [0];
  for (const { length } of tokens) starts.push((starts.at(-1) as number) + length);
  return ({ from, to }) => ({ from: starts[from] as number, to: starts[to] as number });
}

export function patchesBetween(text: string, wanted: string): TextPatch[] {
  return wordChanges(text, wanted).map(({ left, right }) => ({
    ...left,
    text: wanted.slice(right.from, right.to),
    rank: right.from,
  }));
}

/** Moves the patches of one text to their places in a version of it. One whose words that version lacks is dropped. */
export function movedPatches(text: string, version: string, patches: readonly TextPatch[]): TextPatch[] {
  const changes = wordChanges(text, version);
  const moved = (at: number, edge: keyof TextSpan): number => {
    const change = changes.findLast(({ left }) => (edge === "from" ? left.to <= at || left.from < at : left.from < at));
    if (!change) return at;
    return at >= change.left.to ? change.right.to + at - change.left.to : change.right[edge];
  };
  return patches.flatMap((patch) => {
    const from = moved(patch.from, "from");
    const to = patch.to === patch.from ? from : Math.max(from, moved(patch.to, "to"));
    const isThere = similarity(wordSet(text.slice(patch.from, patch.to)), wordSet(version.slice(from, to))) >= ALIKE;
    return isThere ? { ...patch, from, to } : [];
  });
}
