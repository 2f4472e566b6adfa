/** Replacements at known places in a text. */

/** From its first character up to, and not including, `to`. */
export interface TextSpan {
  from: number;
  to: number;
}

export interface TextPatch extends TextSpan {
  text: string;
  /** Of several insertions at one place, the lowest comes first. */
  rank: number;
}

/** The patches must not overlap. */
export function patched(text: string, patches: readonly TextPatch[]): string {
  let [result, done] = ["", 0];
  for (const patch of patches.toSorted((a, b) => a.from - b.from || a.to - b.to || a.rank - b.rank)) {
    result += text.slice(done, patch.from) + patch.text;
    done = Math.max(done, patch.to);
  }
  return result + text.slice(done);
}

/**
 * Patches a text that was joined from pieces, and splits it again. Where a separator was patched, the piece ends at the
 * next one. A piece that is left empty has lost its separator.
 */
export function patchedPieces(pieces: readonly string[], separator: string, patches: readonly TextPatch[]): string[] {
  const text = pieces.join(separator);
  const result = patched(text, patches);
  let [next, done] = [0, 0];
  const ends = pieces.map(({ length }, at) => {
    const end = next + length;
    next = end + separator.length;
    if (at === pieces.length - 1) return { end: result.length, isKept: true };
    const isKept = !patches.some(({ from, to }) => from < next && to > end);
    const earlier = patches.filter(({ from, to }) => from < end || (isKept && to === end));
    return { end: patched(text.slice(0, end), earlier).length, isKept };
  });
  return ends.map(({ end, isKept }, at) => {
    const limit = ends.slice(at).find((later) => later.isKept)?.end as number;
    const found = isKept ? end : result.indexOf(separator, Math.max(done, end));
    const to = found < 0 ? limit : Math.min(found, limit);
    const piece = result.slice(done, to);
    done = Math.max(done, to + separator.length);
    return piece;
  });
}
