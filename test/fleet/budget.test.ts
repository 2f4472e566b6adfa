import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renewWorker } from "../../src/fleet/registry.js";
import { SharedBudget } from "../../src/fleet/shared-budget.js";
import { balanceLedger } from "../../src/fleet/spend.js";
import { lacksPostgres } from "../support/postgres.js";
import { newDatabase, testStore } from "../support/stores.js";

const { signal } = new AbortController();
const exhausted = { code: "budget.spent", message: "Spent" };

async function fleetOf(db, journal: string, ceilingUsd: number) {
  await balanceLedger(db, journal, 0);
  const join = async (worker: string) => {
    await renewWorker(db, worker, {});
    return new SharedBudget(db, { journal, budget: { ceilingUsd, exhausted } }, worker, `of-${worker}`);
  };
  return Promise.all(["a", "b", "c"].map(join));
}

describe.skipIf(lacksPostgres)("workers that share a budget", () => {
  test("pass it by less than one call, in any order", async () => {
    const { db } = await testStore(await newDatabase());
    const anyCall = fc.record({ usd: fc.constantFrom(0.001, 0.3, 1), ms: fc.nat(10) });
    const runs = fc.sample(fc.array(anyCall, { minLength: 60, maxLength: 60 }), { seed: 15, numRuns: 6 });
    for (const [run, calls] of runs.entries()) {
      const limitUsd = 1 + run;
      const budgets = await fleetOf(db, `run-${run}`, limitUsd);
      let billedUsd = 0;
      const work = async (budget: SharedBudget) => {
        for (let call = calls.shift(); call && !budget.closed; call = calls.shift()) {
          const reservation = await budget.reserve(call.usd, signal, () => {});
          if (!budget.closed) {
            billedUsd += call.usd;
            await setTimeout(call.ms);
            budget.charge(call.usd);
          }
          budget.release(reservation);
        }
      };
      await Promise.all(budgets.flatMap((budget) => Array.from({ length: 8 }, () => work(budget))));
      await Promise.all(budgets.map((budget) => budget.settled()));
      expect(billedUsd).toBeGreaterThanOrEqual(limitUsd - 1e-9);
      expect(billedUsd).toBeLessThan(limitUsd + 1);
      expect(await balanceLedger(db, `run-${run}`, 0)).toBeCloseTo(billedUsd, 9);
    }
  });

  test("wait for each other's calls, but not for those of a worker that has gone", async () => {
    const { db } = await testStore(await newDatabase());
    const [a, b] = await fleetOf(db, "run", 1);
    await a.reserve(5, signal, () => {});
    let leaving: Promise<unknown> | undefined;
    await b.reserve(5, signal, () => {
      leaving ??= db.deleteFrom("fleet_workers").where("id", "=", "a").execute();
    });
    expect([leaving !== undefined, b.closed]).toEqual([true, undefined]);
    await b.settled();
  });
});
