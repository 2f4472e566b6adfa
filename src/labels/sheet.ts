/** A sheet of a run's judged attempts, to label in a spreadsheet. It does not show what the judges said. */

import type { StoredRun } from "../artifact/index.js";
import { hashOf } from "../base/hash.js";
import { asText } from "../base/json.js";
import { withFileNames } from "../base/media.js";
import { clip } from "../base/text.js";
import { delimitedLine } from "../suite/tables/delimited.js";
import { verdictIn } from "./verdicts.js";

const TO_READ = ["id", "run", "judge", "criteria", "conversation", "reference", "answer"];
const TO_FILL = ["labeler", "passed", "score", "tags", "note"];
/** Excel holds 32,767 characters a cell. */
const MAX_CELL_LENGTH = 30_000;

/** The order comes from the attempts' ids alone, so any start of the sheet is a random sample. */
export function sheetOf(runs: Pick<StoredRun, "head" | "cases">[], labeler: string): { text: string; rows: number } {
  const rows = new Map<string, string>();
  for (const run of runs) {
    for (const { input, history = [], reference, checks: own = [], attempts } of run.cases()) {
      // Follow-ups ran because of an outcome.
      for (const { id, turns, output, checks } of attempts.filter(({ followUp }) => !followUp)) {
        const said = [...history, ...(turns ?? [{ input, output }])].flatMap((turn) => [
          `User: ${asText(withFileNames(turn.input))}`,
          `Agent: ${asText(turn.output)}`,
        ]);
        const conversation = said.slice(0, -1).join("\n");
        for (const { judge } of checks.flatMap(verdictIn)) {
          const { criteria = {} } = [...own, ...(run.head.checks ?? [])].find(({ name }) => name === judge) ?? {};
          const cells = [id, run.head.id, judge, Object.values(criteria).join("\n"), conversation, reference, output];
          const texts = [...cells, labeler, ...TO_FILL.slice(1).fill("")].map((cell) =>
            clip(asText(withFileNames(cell)), MAX_CELL_LENGTH),
          );
          rows.set(hashOf([id, judge]), delimitedLine(texts));
        }
      }
    }
  }
  const shuffled = [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, line]) => line);
  // Without the byte-order mark, Excel takes UTF-8 for something else.
  return { text: `\ufeff${[delimitedLine([...TO_READ, ...TO_FILL]), ...shuffled].join("\r\n")}\r\n`, rows: rows.size };
}
