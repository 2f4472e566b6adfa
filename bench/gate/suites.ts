import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { posteriorOf } from "../../src/stats/math/posterior.js";
import { drawBeta, type Random } from "../../src/stats/math/random.js";
import type { Tally } from "../../src/stats/reliability.js";
import { corpusPath } from "../../test/support/corpus.js";

export interface Suite {
  name: string;
  /** Draws every case's pass probability. */
  draw: (random: Random) => number[];
}

type Row = Record<"system" | "passes" | "trials" | "outcomes" | "case" | "scores", string>;

export function rowsBySystem(...path: string[]): Map<string, Row[]> {
  const systems = new Map<string, Row[]>();
  const { data } = Papa.parse<Row>(readFileSync(corpusPath(...path), "utf8"), { header: true, skipEmptyLines: true });
  for (const row of data) systems.set(row.system, [...(systems.get(row.system) ?? []), row]);
  return systems;
}

export function realSuites(): Suite[] {
  const matrices = { "tau-airline": "matrix.csv", holmesgpt: "matrix.csv", "bc-bench": "bug-fix.csv" };
  return Object.entries(matrices).flatMap(([folder, file]) =>
    [...rowsBySystem(folder, file)].map(([system, rows]) => {
      const tallies: Tally[] = rows.map((row) => ({ passed: Number(row.passes), scored: Number(row.trials) }));
      return { name: `${folder}, ${system}`, draw: posteriorOf(tallies) };
    }),
  );
}

export const uniform = (size: number, chance: number): Suite => ({
  name: `${size} cases, all at ${chance * 100}%`,
  draw: () => new Array(size).fill(chance),
});

/** Like the real suites: most cases nearly always pass or nearly always fail, and 67% of attempts pass. */
export const mixed = (size: number): Suite => ({
  name: `${size} mixed cases`,
  draw: (random) => Array.from({ length: size }, () => drawBeta(random, 0.5, 0.25)),
});

export const madeUpSuites: Suite[] = [
  ...[3, 10, 30, 300, 1000].map(mixed),
  ...[0.15, 0.5].flatMap((chance) => [3, 10, 100].map((size) => uniform(size, chance))),
  uniform(30, 0.8),
  uniform(100, 0.95),
  uniform(10, 1),
];
