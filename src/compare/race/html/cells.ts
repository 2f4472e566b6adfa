/** The cells of a race's grid. Each opens one case on the base and on one other arm, as a comparison of two shows it. */
import type { CaseFinder } from "../../../artifact/index.js";
import { type Contents, differs, type ListedCase } from "../../report/html/cases.js";
import { againstBase, type Race } from "../race.js";
import { gridRows, letterOf } from "../tables.js";
import { armName } from "../words.js";

/** Links and anchors know a cell by one number, in the place of a case's index. */
export const cellIndex = ({ arms }: Race, caseIndex: number, arm: number): number => caseIndex * arms.length + arm;

export function placeOfCell({ arms }: Race, index: number): { caseIndex: number; arm: number } {
  return { caseIndex: Math.floor(index / arms.length), arm: index % arms.length };
}

/** In the order of the grid. */
export function listedCells(race: Race): ListedCase[] {
  return gridRows(race).flatMap(({ index }) =>
    race.arms.flatMap((_, arm) => {
      const raced = race.cases[index];
      if (arm === 0 || !raced) return [];
      const pair = againstBase(raced, arm);
      const variantName = `${letterOf(arm)}: ${armName(race, arm)}`;
      return { ...pair, index: cellIndex(race, index, arm), differs: differs(pair), variantName };
    }),
  );
}

export function contentsOfCell(
  race: Race,
  of: ListedCase,
  finderOf: (arm: number) => CaseFinder | undefined,
): Contents {
  return { base: finderOf(0)?.(of.name), variant: finderOf(placeOfCell(race, of.index).arm)?.(of.name) };
}
