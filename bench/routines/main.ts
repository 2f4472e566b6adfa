// Prints the tables of README.md. Arguments choose tables; SEED changes the seed, and SCALE multiplies the simulations.
import { sql } from "kysely";
import { type Random, seeded } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import type { RoutineSpec } from "../../src/suite/options/routines.js";
import { hasCorpus } from "../../test/support/corpus.js";
import { mixed, realSuites, type Suite } from "../gate/suites.js";
import { FAINT_PLANTS, findingsAfter, PLANTS } from "./causes.js";
import { nightsToFind, play, unchangedYear, YEAR } from "./years.js";

if (!hasCorpus) throw new Error("Set STILLPASS_CORPUS to the folder that holds tau-airline, holmesgpt and bc-bench.");

const { SEED = "routines", SCALE = "1" } = process.env;
const all = realSuites();
const large = all.filter(({ name }) => !name.startsWith("tau-airline"));
const small = all.filter((suite) => !large.includes(suite));

const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);
function head(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}
const share = <T>(values: T[], counts: (value: T) => boolean): string =>
  `${((100 * values.filter(counts).length) / values.length).toFixed(1)}%`;

/** Takes the suites in turn, each time with pass probabilities drawn anew. */
async function simulate<T>(
  label: string,
  suites: Suite[],
  count: number,
  one: (chances: number[], random: Random) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  for (let done = 0; done < count * Number(SCALE); done++) {
    const random = seeded(`${SEED} ${label} ${done}`);
    results.push(await one((suites[done % suites.length] as Suite).draw(random), random));
  }
  return results;
}

async function unchanged(label: string, routine: Partial<RoutineSpec>, years: number, shift: number): Promise<void> {
  const { rule = "sequential", regression } = routine;
  const results = await simulate(label, all, years, (chances, random) =>
    unchangedYear(chances, random, routine, shift),
  );
  const figures = (["findings", "alarms", "attempts", "baselines"] as const).map(
    (key) => mean(results.map((year) => year[key]))?.toFixed(2) ?? "",
  );
  row(label, regression ? `${rule}, ${JSON.stringify(regression)}` : rule, results.length, ...figures);
}
const UNCHANGED = [
  "Nights",
  "Rule",
  "Years",
  "False findings a year",
  "Nights with one",
  "Attempts a case and night",
  "Baselines a year",
];

async function drops(
  rows: [label: string, Suite[], quietNights: number, "sequential" | "paired", count: number][],
  badNight?: number,
): Promise<void> {
  head("Suites", "A drop of 10 points on", "Rule", "Simulations", "Found that night", "Within two", "Within seven");
  for (const [label, suites, after, rule, count] of rows) {
    const change = { after, most: 7, points: () => 10, badNight };
    const nights = await simulate(`drop ${after}`, suites, count, (chances, random) =>
      nightsToFind(chances, random, rule, change),
    );
    row(
      label,
      `night ${after + 1}`,
      rule,
      nights.length,
      ...[1, 2, 7].map((most) => share(nights, (night) => night <= most)),
    );
  }
}

async function causes(plants: typeof PLANTS, count: number): Promise<void> {
  head("Planted", "Simulations", "With a finding", "Findings", "Named rightly", "Named instead");
  for (const [label, plant] of Object.entries(plants)) {
    const { cause } = plant;
    const results = await simulate(label, all, count, (chances, random) => findingsAfter(plant, chances, random));
    const named = results.flat().map((finding) => finding.cause);
    const wrong = [...new Set(named)]
      .filter((other) => other !== cause)
      .map((other) => `${other} ${named.filter((one) => one === other).length}`);
    row(
      label,
      results.length,
      share(results, (found) => found.length > 0),
      named.length,
      share(named, (one) => one === cause),
      wrong.join(", "),
    );
  }
}

const tables: Record<string, () => Promise<void>> = {
  async unchanged() {
    head(...UNCHANGED);
    await unchanged("Alike", {}, all.length, 0);
  },
  async paired() {
    head(...UNCHANGED);
    await unchanged("Alike", { rule: "paired" }, 2, 0);
  },
  async shift() {
    head(...UNCHANGED);
    await unchanged("Shifted, SD 0.25", {}, all.length, 0.25);
  },
  drop: () => drops([["About 100 cases", large, 10, "sequential", 480]]),
  dropAfterBadNight: () => drops([["About 100 cases, a bad night 11", large, 14, "sequential", 240]], 11),
  harderDrop: () =>
    drops([
      ["About 100 cases", large, 1, "sequential", 240],
      ["50 cases", small, 10, "sequential", 60],
      ["About 100 cases", large, 10, "paired", 22],
    ]),
  async decline() {
    head("Suites", "Rule", "Simulations", "Found", "Points lost by then: median", "Most");
    for (const [label, suites, rule, count] of [
      ["About 100 cases", large, "sequential", 44],
      ["50 cases", small, "sequential", 20],
    ] as const) {
      const change = { after: 1, most: YEAR, points: (night: number) => night / 7 };
      const nights = await simulate("decline", suites, count, (chances, random) =>
        nightsToFind(chances, random, rule, change),
      );
      const lost = nights.map((night) => night / 7).sort((a, b) => a - b);
      row(
        label,
        rule,
        lost.length,
        share(lost, Number.isFinite),
        ...[lost[lost.length >> 1], lost.at(-1)].map((points) => points?.toFixed(1) ?? ""),
      );
    }
  },
  async size() {
    head("Cases", "CPU a night", "History a year");
    const [nights, random] = [60, seeded(SEED)];
    for (const cases of [100, 1000]) {
      await play(mixed(cases).draw(random), random, {}, async (simulation) => {
        const query = sql<{
          size: number;
        }>`select page_count * page_size as size from pragma_page_count, pragma_page_size`;
        const size = async (): Promise<number> => (await query.execute(simulation.project.db)).rows[0].size;
        await simulation.nights(10);
        const [bytes, cpu] = [await size(), process.cpuUsage()];
        await simulation.nights(nights);
        const { user, system } = process.cpuUsage(cpu);
        row(
          cases,
          `${((user + system) / 1000 / nights).toFixed(0)} ms`,
          `${((((await size()) - bytes) * YEAR) / nights / 1e6).toFixed(1)} MB`,
        );
      });
    }
  },
  causes: () => causes(PLANTS, 2 * all.length),
  faint: () => causes(FAINT_PLANTS, 2 * all.length),
};

const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(tables)) {
  if (!tables[name]) throw new Error(`The tables are ${Object.keys(tables).join(", ")}.`);
  await tables[name]();
}
