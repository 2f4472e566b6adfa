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

/** Shares out the patches of a text among the pieces that it was joined from. */
export function patchesByPiece(
  pieces: readonly string[],
  separator: string,
  patches: readonly TextPatch[],
): TextPatch[][] {
  let next = 0;
  return pieces.map(({ length }) => {
    const start = next;
    next += length + separator.length;
    const within = (at: number): number => Math.max(0, Math.min(length, at - start));
    return patches
      .filter(({ from, to }) => from < next && (from >= start || to > start))
      .map(({ from, to, text, rank }) => ({
        rank,
        from: within(from),
        to: within(to),
        text: from >= start ? text : "",
      }));
  });
}
