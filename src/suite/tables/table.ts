import type { Place } from "../faults.js";

/** A file of any format, as columns and rows. */
export interface Table {
  columns: string[];
  /** A cell is `undefined` where it is empty. */
  rows: unknown[][];
  /** Given for CSV and TSV, where every cell is text that is still to be read as its field's type. */
  separator?: string;
  /** The line on which the columns are named. */
  headerLine?: number;
  placeOf(row: number): Place;
}

export function placeOnLine(file: string, line: number | undefined): Place {
  return { kind: "cases", file, path: [], lineOf: () => line };
}
