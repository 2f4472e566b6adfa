import type { StoredRun } from "../../../artifact/index.js";
import { Some } from "../../../report/html/components.js";
import type { HtmlReport } from "../../../report/html/file/write.js";
import { findersOf } from "../../report/failure-reasons.js";
import { writeWithPairs } from "../../report/html/write.js";
import type { Race } from "../race.js";
import { gridRows } from "../tables.js";
import { contentsOfCell, listedCells } from "./cells.js";
import { CaseGrid, RaceOverview } from "./overview.js";

/** The page holds the traces of the grid's cells, first those that differ from the base, as far as there is room. */
export function writeRaceHtml(path: string, race: Race, runs: (StoredRun | undefined)[]): HtmlReport {
  const finders = findersOf(race, runs);
  return writeWithPairs(path, race, {
    runs,
    wanted: listedCells(race).sort((a, b) => Number(b.differs) - Number(a.differs)),
    noun: "cell",
    contentsOf: (of) => contentsOfCell(race, of, (arm) => finders[arm]),
    overview: (
      <RaceOverview race={race}>
        <Some items={gridRows(race)} first={20} noun="cases" list={(some) => <CaseGrid race={race} rows={some} />} />
      </RaceOverview>
    ),
  });
}
