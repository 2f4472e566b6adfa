/** How alike two texts are, by their words. */

/** From here on, two texts count as versions of each other. */
export const ALIKE = 0.5;

/**
 * A time, an address or an id stays one word, also inside JSON. So does a mask, of which no change may hold only a part.
 * Scripts without spaces have a word in each character.
 */
const TOKEN = /\s+|\[masked\]|[^\s",{}[\]\u2e80-\u9fff]+|./gs;

export const tokensIn = (text: string): string[] => text.match(TOKEN) ?? [];

export const wordsIn = (text: string): string[] => tokensIn(text).filter((token) => /[\p{L}\p{N}]/u.test(token));

export const wordSet = (text: string): Set<string> =>
  new Set(wordsIn(text.toLowerCase().replace(/[.!?:;](?=\s|$)/g, "")));

/** Dice's coefficient, from 0 to 1. Two empty sets are the same. */
export function similarity(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  if (one === other || one.size + other.size === 0) return 1;
  let shared = 0;
  for (const word of one) if (other.has(word)) shared++;
  return (2 * shared) / (one.size + other.size);
}

/** The first of the items that score highest, unless all score under `least`. */
export function bestOf<Item>(items: Iterable<Item>, score: (item: Item) => number, least = ALIKE): Item | undefined {
  let [best, highest]: [Item | undefined, number] = [undefined, -1];
  for (const item of items) {
    const own = score(item);
    if (own >= least && own > highest) [best, highest] = [item, own];
  }
  return best;
}
