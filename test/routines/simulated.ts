import { onTestFinished } from "vitest";
import { SimulatedSuite, Simulation } from "../../bench/routines/simulation.js";
import { listRoutines } from "../../src/routines/status.js";
import { seeded } from "../../src/stats/math/random.js";

/** The first `failing` of `size` cases always fail, and the others always pass. */
export const cases = (size: number, failing = 0) =>
  Array.from({ length: size }, (_, index) => Number(index >= failing));

export async function simulated(chances = cases(20), routine = {}, store?) {
  const suite = new SimulatedSuite(chances);
  const sim = await Simulation.open([suite], seeded("test"), routine, store);
  if (!store) onTestFinished(() => sim.project.close());
  const { project } = sim;
  let told = 0;
  return {
    sim,
    suite,
    project,
    state: async () => (await listRoutines(project))[0],
    /** The runs since the last call, such as "check regressed". */
    async story() {
      const runs = (await sim.runs()).slice(told);
      told += runs.length;
      return runs.map(({ purpose, verdict, status }) =>
        [purpose, status === "complete" ? verdict : status].join(" ").trim(),
      );
    },
    open: async () => (await sim.findings({ state: "open" })).map(({ kind, cause }) => `${kind} ${cause}`).sort(),
    actions: async () =>
      (await project.db.selectFrom("audit").select("action").orderBy("seq").execute()).map((row) => row.action),
    notices: async () =>
      (await project.db.selectFrom("notices").select("notice").orderBy("seq").execute()).map((row) =>
        JSON.parse(row.notice),
      ),
  };
}
