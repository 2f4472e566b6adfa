/** Writes a project whose history holds years of nightly runs, by the real routine logic and one night copied many times. */
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newRunId } from "../../src/artifact/run-folders.js";
import { DAY_MS } from "../../src/base/clock.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { checkCanary } from "../../src/routines/canary/check.js";
import { closeFinding, raiseFinding } from "../../src/routines/findings/store.js";
import { findRun, saveRun } from "../../src/routines/history/series.js";
import { seeded } from "../../src/stats/math/random.js";
import { openStore } from "../../src/store/store.js";
import { SimulatedSuite, Simulation } from "../routines/simulation.js";

export interface Size {
  routines: number;
  cases: number;
  nights: number;
}

const NIGHTS_A_FINDING = 30;

export async function writeHistory(root: string, { routines, cases, nights }: Size): Promise<void> {
  mkdirSync(join(root, ".stillpass"), { recursive: true });
  const store = await openStore(join(root, ".stillpass/history.db"));
  const specs = [];
  const canary = canaryOf({ model: "openai/gpt-5-mini" });
  for (let nth = 0; nth < routines; nth++) {
    const suite = new SimulatedSuite(Array.from({ length: cases }, (_, index) => (index % 5 ? 0.99 : 0.5)));
    Object.assign(suite, { name: `suite${nth}`, agent: `agent${nth}`, spread: 0.3 });
    const routine = { name: `nightly${nth}`, schedule: [{ cron: "0 3 * * *", timezone: "Europe/Stockholm" }] };
    const sim = await Simulation.open([suite], seeded(`history ${nth}`), routine, store);
    specs.push(sim.routine);
    const nightsAgo = (count: number): number => Date.now() - count * DAY_MS;
    for (const ago of [nights + 2, nights + 1, nights]) {
      sim.now = nightsAgo(ago);
      await sim.tick();
    }
    const { byCase, ...night } = await findRun(store.db, (await sim.runs()).at(-1).id);
    await store.exclusively("bench", async (db) => {
      for (let ago = nights - 1; ago > 0; ago--) {
        const at = nightsAgo(ago);
        const run = { ...night, id: newRunId(new Date(at)), startedAt: at, endedAt: at + 60_000 };
        await saveRun(db, run, byCase);
        const spend = { purse: randomBytes(8).toString("hex"), day: Math.floor(at / DAY_MS), stage: run.id };
        await db
          .insertInto("routine_spend")
          .values({ ...spend, routine: run.routine, usd: 1, call_usd: 0.001 })
          .execute();
        if (ago % NIGHTS_A_FINDING > 0) continue;
        const act = { at, actor: "ada" };
        const failing = byCase.slice(0, cases / 10).map(({ name }) => name);
        const finding = await raiseFinding(db, act, {
          ...{ kind: "regression", key: run.id, agent: run.agent, routine: run.routine, suite: run.suite },
          ...{ summary: "It regressed", evidence: [{ type: "run", id: run.id }], cases: { failing, passing: [] } },
        });
        if (ago > NIGHTS_A_FINDING) await closeFinding(db, act, finding, { reason: "Mended" });
      }
    });
    sim.now = Date.now();
    await sim.tick();
    const model = { ask: async () => ({ text: "a" }), spentUsd: () => 0, users: async () => [] };
    if (nth === 0) await checkCanary(sim.project, canary, model);
  }
  await store.close();
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(join(root, "stillpass.config.yaml"), JSON.stringify({ routines: specs, canaries: [canary.model] }));
}
