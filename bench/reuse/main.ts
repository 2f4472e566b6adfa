// What --changed and --reuse cost and catch. npm run bench reuse [alarms power tau time]
import type { Artifact } from "../../src/artifact/index.js";
import { seeded } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import { startScriptedModel } from "../../src/testing/index.js";
import { DEFAULTS, measure } from "../gate/measure.js";
import { madeUpSuites, realSuites, type Suite } from "../gate/suites.js";
import { refunds, scriptOf } from "../replay/refunds.mjs";
import { head, percent, printTables, row } from "../tables.js";
import { simulateChanged, type World } from "./simulate.js";
import { tauProject } from "./tau.js";

const SIMULATIONS = Number(process.env.SIMULATIONS ?? 500);
const average = (values: number[]): number => mean(values) ?? 0;

function simulate(suite: Suite, worldOf: (chances: number[]) => World, simulations: number, seed = "") {
  const random = seeded(`${DEFAULTS.seed} ${suite.name}${seed}`);
  const sums = { regressed: 0, improved: 0, covered: 0, attempts: 0 };
  for (let done = 0; done < simulations; done++) {
    const chances = suite.draw(random);
    const { decision, truth } = simulateChanged(chances, worldOf(chances), DEFAULTS, random);
    const { verdict, change, attempts } = decision;
    if (verdict === "regressed" || verdict === "improved") sums[verdict] += 1 / simulations;
    if (change && change.low <= truth + 1e-9 && truth <= change.high + 1e-9) sums.covered += 1 / simulations;
    sums.attempts += attempts.spent / chances.length / simulations;
  }
  return sums;
}

const HARMLESS: Record<string, World> = {
  "A fifth of the attempts": { touches: () => 0.2 },
  "Half, and being touched goes with passing": { touches: () => 0.5, bias: 0.8 },
  "Half, and being touched goes with failing": { touches: () => 0.5, bias: -0.8 },
  "A fifth, and a tool fails one time in ten": { touches: () => 0.2, flaky: 0.1 },
  "A fifth, and half of the passes have a masked reply": { touches: () => 0.2, masked: { passed: 0.5, failed: 0 } },
};

function alarms(): void {
  const suites = [...realSuites(), ...madeUpSuites.filter((suite) => suite.draw(seeded("size")).length <= 100)];
  head(
    "A harmless change",
    "False alarms",
    "On the worst suite",
    "False rises",
    "Interval holds",
    "Live attempts a case",
  );
  for (const [name, world] of Object.entries(HARMLESS)) {
    const all = suites.map((suite) => ({ suite, ...simulate(suite, () => world, SIMULATIONS) }));
    // The highest of many rates is high by chance, so the three highest are measured again, on other seeds.
    const [worst] = all
      .toSorted((a, b) => b.regressed - a.regressed)
      .slice(0, 3)
      .map(({ suite }) => ({ suite, ...simulate(suite, () => world, 5 * SIMULATIONS, "again") }))
      .sort((a, b) => b.regressed - a.regressed);
    const [regressed, improved, covered, attempts] = (["regressed", "improved", "covered", "attempts"] as const).map(
      (key) => average(all.map((one) => one[key])),
    );
    const worstText = `${percent(worst.regressed)} (${worst.suite.name})`;
    row(name, percent(regressed), worstText, percent(improved), percent(covered), attempts.toFixed(2));
  }
}

/** Sixty of a real suite's cases, of which the first eight pass at least 80% of the time. */
function withReliableEight({ name, draw }: Suite): Suite {
  return {
    name,
    draw(random) {
      const pool = [...draw(random), ...draw(random)].map((chance) => [random(), chance]).sort(([a], [b]) => a - b);
      const chances = pool.map(([, chance]) => chance);
      return [...chances.filter((chance) => chance >= 0.8).slice(0, 8), ...chances.slice(-52)];
    },
  };
}

function power(): void {
  const suites = realSuites().map(withReliableEight);
  const halved = (chances: number[]): number[] => chances.map((chance, index) => (index < 8 ? chance / 2 : chance));
  const runs = {
    "`--changed`": (suite: Suite) =>
      simulate(suite, () => ({ touches: (index) => Number(index < 8), factor: 0.5 }), SIMULATIONS),
    Live: (suite: Suite) => measure(suite, (chances) => [chances, halved(chances)], SIMULATIONS),
  };
  head("Eight reliable cases of 60 fall to half", "Caught", "On the worst suite", "Live attempts a case");
  for (const [name, run] of Object.entries(runs)) {
    const all = suites.map(run);
    const caught = all.map(({ regressed }) => regressed);
    row(
      name,
      percent(average(caught)),
      percent(Math.min(...caught)),
      average(all.map(({ attempts }) => attempts)).toFixed(2),
    );
  }
}

const DRAWS = Number(process.env.DRAWS ?? 3);

async function tau(): Promise<void> {
  const { run, tools, close } = await tauProject(String(DEFAULTS.seed));
  const baseline = await run(undefined, "--report", "baseline.json");
  /** In attempts' worth of calls a case. */
  const worth = (calls: number): number => (4 * calls) / baseline.calls;
  const gate = async (changed: string | undefined, draws: number, ...more: string[]) => {
    const gates = [];
    for (let draw = 0; draw < draws; draw++) gates.push(await run(changed, "--baseline", "baseline.json", ...more));
    const red = gates.filter(({ artifact }) => artifact.baseline?.verdict === "regressed").length;
    return { cost: worth(average(gates.map(({ calls }) => calls))), red, draws };
  };
  const measured = async (name: string, changed: string | undefined, draws: number) => {
    const { cost, red } = await gate(changed, draws, "--changed");
    const live = (await run(changed, "--reuse", "baseline.json")).calls / baseline.calls;
    row(name, cost.toFixed(2), `${red} of ${draws}`, percent(live));
    return { cost, live };
  };
  head("Changed", "A gate, in attempts' worth of calls a case", "Red", "Live calls of a renewal");
  const nothing = await measured("Nothing", undefined, 1);
  const byTool = [];
  for (const name of tools) byTool.push(await measured(name, name, DRAWS));
  const tool = { cost: average(byTool.map(({ cost }) => cost)), live: average(byTool.map(({ live }) => live)) };
  row("A tool, on average", tool.cost.toFixed(2), "", percent(tool.live));
  const prompt = await measured("The prompt", "system", 4 * DRAWS);
  const today = await gate("system", 4 * DRAWS);
  row("The prompt, without --changed", today.cost.toFixed(2), `${today.red} of ${today.draws}`, "100%");

  const merge = ({ cost, live }: typeof tool): number => cost + 3 * live;
  const [before, now] = [10 * (today.cost + 3) + 3, 5 * merge(nothing) + 2.5 * merge(tool) + 2.5 * merge(prompt) + 3];
  console.log(
    `\nA week of ten merges: ${now.toFixed(1)} attempts a case against ${before.toFixed(1)}, or ${percent(now / before)}.`,
  );
  console.log(`The baseline is ${growth(baseline.artifact)} times as large as without replies and requests.`);
  await close();
}

function growth(artifact: Artifact): string {
  const without = JSON.stringify(artifact, (key, value) =>
    key === "replies" || key === "requests" ? undefined : value,
  );
  return (JSON.stringify(artifact).length / without.length).toFixed(2);
}

async function time(): Promise<void> {
  const { run, read, remove } = refunds({ cases: Number(process.env.CASES ?? 1000), repeats: 3, calls: 3 });
  const provider = await startScriptedModel(scriptOf(3), { keepRequests: false });
  try {
    await run("--record", provider.env, "baseline.json");
    console.log(`\nThe baseline is ${growth(read("baseline.json"))} times as large as without replies and requests.`);
    const rows = [];
    for (let round = 0; round < 3; round++)
      rows.push(await run("--replay"), await run("--baseline baseline.json --changed", provider.env));
    console.table(rows);
  } finally {
    await provider.close();
    remove();
  }
}

await printTables({ alarms, power, tau, time });
