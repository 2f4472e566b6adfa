import type { Results } from "../artifact/results.js";
import type { AttemptRequest } from "../stats/types.js";

/** Asks for attempts, and is asked again when they have run. Its answer depends on the results alone, so a run can resume. */
export type Rule = (results: Results) => AttemptRequest[];

/** Every case once before any case twice, so that a run which stops early has covered them evenly. */
export function fixedRepeats(repeats: number, wanted: (index: number) => boolean = () => true): Rule {
  return (results) => {
    const requests: AttemptRequest[] = [];
    for (let repeat = 1; repeat <= repeats; repeat++) {
      results.attempts.forEach((kept, index) => {
        if (kept.length < repeats && wanted(index) && !results.has(index, repeat))
          requests.push({ case: index, repeat, followUp: false });
      });
    }
    return requests;
  };
}
