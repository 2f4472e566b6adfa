/** Names promptfoo's tests, alike for a config and for its results. */
import { groupBy } from "../base/group-by.js";
import { hashOf } from "../base/hash.js";
import { asText, type JsonObject } from "../base/json.js";
import { Masker } from "../base/mask.js";
import { clip } from "../base/text.js";
import { oneLine } from "../suite/resolve/case-names.js";

const MAX_LENGTH = 60;

/** A description, or else the variables' values. Tests that share a name get a mark from their variables, then a number. */
export function nameTests(
  tests: readonly { description?: string | null; vars: JsonObject }[],
  masker = new Masker(),
): string[] {
  const plain = (text: string): string => oneLine(masker.text(text));
  const names = tests.map(
    ({ description, vars }) =>
      plain(description ?? "") ||
      clip(plain(Object.values(masker.value(vars)).map(asText).join(", ")), MAX_LENGTH) ||
      "test",
  );
  const distinguish = (markOf: (index: number, place: number) => string): void => {
    for (const indexes of groupBy(names.keys(), (index) => names[index]).values()) {
      if (indexes.length > 1) for (const [place, index] of indexes.entries()) names[index] += markOf(index, place);
    }
  };
  distinguish((index) => ` #${hashOf(tests[index]?.vars).slice(0, 8)}`);
  distinguish((_, place) => ` (${place + 1})`);
  return names;
}
