/**
 * From a log to a suite of 20 cases, in full. It needs no model, and is opt-in for its time:
 *
 *   npm run build && STILLPASS_LIVE_KEEP=1 npx vitest run test/live/keep
 */
import { expect, test } from "vitest";
import { CONFIRM, casesOf, KEEP, KINDS, kindsOf, plantedShop } from "../keep/planted.js";
import { holding } from "../keep/support.js";

test.runIf(process.env.STILLPASS_LIVE_KEEP)(
  "three commands give 20 cases that hold and reproduce all five failures",
  async () => {
    const where = await plantedShop("full");
    const { result: preview } = await where.json([...KEEP, "--limit", "20", "--preview"]);
    const { result } = await where.json([...KEEP, "--limit", "20", ...CONFIRM, "--previewed", preview.print]);
    const cases = casesOf(result);
    expect(kindsOf(cases)).toEqual(Object.keys(KINDS).sort());
    expect(cases.map(({ label, failed }) => [label, failed])).toEqual(Array(20).fill(["regression", 3]));

    const { result: replayed } = await where.json(["run", "--case", "job *", "--replay", "--repeats", "1"]);
    expect(replayed.runs.flatMap((run) => run.cases.map(({ attempts }) => attempts[0].status))).toEqual(
      Array(20).fill("failed"),
    );
    const { parcel } = cases.find((kept) => kept.private).case.stubs[0].result;
    expect(holding(where, parcel).join()).toMatch(/private\/cases.*runs/);
    await where.cli("erase", `user-${parcel.slice(2, -1)}`);
    expect(holding(where, parcel)).toEqual([]);

    const { result: today } = await where.json([...KEEP, "--limit", "4", "--no-stubs", "--repeats", "1", ...CONFIRM]);
    expect(casesOf(today).map(({ label }) => label)).toEqual(Array(4).fill("not reproduced"));
  },
  900_000,
);
