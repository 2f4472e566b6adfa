import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { labelled } from "../../bench/detectors/simulated.js";
import { SimulatedSuite, Simulation } from "../../bench/routines/simulation.js";
import { checkAnchors } from "../../src/routines/anchors/check.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { checkCanary } from "../../src/routines/canary/check.js";
import { seeded } from "../../src/stats/math/random.js";
import { openStore } from "../../src/store/store.js";

export const CONFIG = `canaries: [{ model: acme/smart-1, prompts: [a, b, c], samples: 2 }]
routines: [{ name: nightly, schedule: { every: 1d }, budget: 1000, dailyBudget: 2000 }]`;

/** Plays nights of a routine into a project's history. `worsen` changes the model behind its name. */
export async function watched(dir: string, agent = "helper") {
  mkdirSync(join(dir, ".stillpass"), { recursive: true });
  const suite = new SimulatedSuite(Array.from({ length: 40 }, (_, nth) => (nth % 5 === 0 ? 0.5 : 0.99)));
  const sim = await Simulation.open(
    [suite],
    seeded("console"),
    { reviewRate: 0.1 },
    await openStore(join(dir, ".stillpass/history.db")),
  );
  const canary = canaryOf({ model: "acme/smart-1", prompts: ["a", "b", "c"], samples: 2 });
  let text = "before";
  const model = {
    ask: async () => ({ text, model: "smart-1" }),
    spentUsd: () => 0,
    users: async () => [{ agent, how: "its model", routines: [] }],
  };
  const panel = { anchors: labelled(12), judge: async ({ id, passed }) => passed !== (id === "0"), spentUsd: () => 0 };
  Object.assign(suite, { agent, spread: 0.2 });
  suite.detectors = async (reason, { budget }) => {
    await checkCanary(sim.project, canary, model);
    await checkAnchors(sim.project, { suite: suite.name, agent, reason, budget }, panel);
  };
  const worsen = () => {
    text += "!";
    suite.chances = suite.chances.map((chance, nth) => (nth % 4 === 1 ? 0 : chance));
  };
  return { sim, suite, worsen };
}
