/** Words as people type them, and which known name a mistyped one was meant to be. */

const MAX_LISTED = 20;

export const KEBAB_CASE = /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;

/** True and false as YAML, spreadsheets and data frames write them. `undefined` for anything else. */
export function asFlag(value: unknown): boolean | undefined {
  const word = typeof value === "object" ? "" : String(value).trim();
  return (
    /^(true|yes|y|on|1([.,]0+)?)$/i.test(word) || (/^(false|no|n|off|0([.,]0+)?)$/i.test(word) ? false : undefined)
  );
}

/** A name without its letter case, spacing and punctuation. */
export function fold(name: string): string {
  return (
    name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "") || name.trim()
  );
}

export function closest(name: string, known: readonly string[]): string | undefined {
  const typed = fold(name);
  let best: string | undefined;
  let bound = typed.length > 5 ? 3 : 2;
  for (const candidate of known) {
    const meant = fold(candidate);
    if (Math.abs(meant.length - typed.length) >= bound) continue;
    const edits = distance(typed, meant);
    if (edits < bound) [best, bound] = [candidate, edits];
  }
  return best;
}

/** The way out for an unknown name: the nearest known one, or else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const meant = closest(name, known);
  return meant === undefined ? listKnown(known) : `Did you mean "${meant}"?`;
}

export function listKnown(known: readonly string[]): string {
  if (known.length === 0) return "None is defined.";
  return `Known: ${known.slice(0, MAX_LISTED).join(", ")}${known.length > MAX_LISTED ? ", …" : "."}`;
}

/** Edits from one word to another, where swapping two neighbours is one edit. */
function distance(from: string, to: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const swapped = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      current[column] = Math.min(
        (previous[column] ?? 0) + 1,
        (current[column - 1] ?? 0) + 1,
        (previous[column - 1] ?? 0) + Number(from[row - 1] !== to[column - 1]),
        swapped ? (older[column - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    [older, previous] = [previous, current];
  }
  return previous[to.length] ?? 0;
}
