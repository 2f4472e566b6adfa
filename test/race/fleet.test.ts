import { expect, test } from "vitest";
import { config, team } from "../fleet/support.js";
import { lacksPostgres } from "../support/postgres.js";
import { CONFIG, FILES, GRID, provider, WINNER } from "./support.js";

test.skipIf(lacksPostgres)("a worker runs every arm of a race, each with its model and profile", async () => {
  const where = await team({ ...FILES, "stillpass.config.yaml": config(CONFIG) }, (await provider()).env);
  await where.worker();
  const { result } = await where.compare(...GRID);
  expect([result.choice.name, result.figures.map(({ rate }) => rate.estimate)]).toEqual([WINNER, [1, 0, 0, 1, 0]]);
});
