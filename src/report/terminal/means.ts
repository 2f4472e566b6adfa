/** The tables of scores, metrics and tags, for the terminal. */
import { formatCount } from "../../base/text.js";
import type { MeansTable } from "../text/means.js";
import { styleOf } from "./gate.js";
import { caseTable, oneLine, type Styler } from "./styles.js";

/** Each table comes after an empty line. */
export function meansLines(tables: MeansTable[], styler: Styler, most = 20): string[] {
  return tables.flatMap(({ titles, rows }) => [
    "",
    ...caseTable([
      titles.map((title) => styler("dim", title)),
      ...rows
        .slice(0, most)
        .map(({ cells: [name = "", ...cells], tone }) => [
          oneLine(name, 60),
          ...cells.map((cell, at) => (at === cells.length - 1 ? styler(styleOf(tone), cell) : cell)),
        ]),
    ]),
    ...(rows.length > most ? [styler("dim", `Not listed: ${formatCount(rows.length - most)} more.`)] : []),
  ]);
}
