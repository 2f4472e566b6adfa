// Runs the timed works. main.mjs starts it, in a network namespace where it can, with the options as JSON.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import semver from "semver";
import { measure } from "./measure.mjs";
import { report } from "./report.mjs";
import { MODULES, manifestOf, TOOLS } from "./tools.mjs";
import { WORKS } from "./works.mjs";

const options = JSON.parse(process.argv[2]);
const nodeVersion = execFileSync(options.node, ["--version"], { encoding: "utf8" }).trim();
const model = fork(join(import.meta.dirname, "model.mjs"), { env: {} });
const [port] = await once(model, "message");

async function collectCalls() {
  model.send("collect");
  return (await once(model, "message"))[0];
}

function reasonToSkip(tool) {
  const needed = manifestOf(tool).engines?.node ?? "*";
  if (!semver.satisfies(nodeVersion, needed)) return `needs Node ${needed}`;
  if (tool.callsHome && !options.loopbackOnly) return "needs a network namespace";
}

/** A tool keeps its project, HOME and TMPDIR from run to run, as it would on a user's machine. */
function makePlace(tool) {
  const [project, home, temp, log] = ["project", "home", "tmp", "log"].map((name) =>
    join(options.scratch, tool.name, name),
  );
  cpSync(join(import.meta.dirname, "suites"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  symlinkSync(MODULES, join(project, "node_modules"));
  for (const folder of [home, temp]) mkdirSync(folder);
  return { project, home, temp, log };
}

/** Throws unless every case passed and the model got exactly its calls. */
async function runOnce({ work, tool }, sampled) {
  const { project, home, temp, log } = tool.place;
  const env = {
    PATH: `${dirname(options.node)}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: temp,
    NO_COLOR: "1",
    OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
    OPENAI_API_KEY: "dummy-key-for-the-benchmark",
    BENCH_CASES: work.cases,
    BENCH_CALLS: work.calls,
    BENCH_CONCURRENCY: work.concurrency,
    BENCH_SDK: work.sdk ? "1" : "",
    ...tool.env,
  };
  const run = await measure(options.node, tool.args, { cwd: project, env, log, limitSeconds: options.limit, sampled });
  const calls = await collectCalls();
  if (run.over) return run;

  const printed = readFileSync(log, "utf8");
  const fault = (what) => new Error(`${what}. Its output ends:\n${printed.slice(-2000)}`);
  if (run.exit !== 0) throw fault(`It ended with ${run.exit}`);
  const passed = tool.passed(printed, project);
  if (passed !== work.cases) throw fault(`${passed} of ${work.cases} cases passed`);
  if (calls !== work.cases * work.calls) throw fault(`The model got ${calls} calls, not ${work.cases * work.calls}`);
  return run;
}

/** Round 0 measures memory and warms the caches; the later ones are timed. Returns a line of progress. */
async function playRound(cell, round) {
  try {
    const { over, seconds, mib } = await runOnce(cell, round === 0);
    if (over) cell.missing = `over ${options.limit} s`;
    else if (round === 0) cell.mib = mib;
    else cell.times.push(seconds);
    return cell.missing ?? (round === 0 ? `${mib.toFixed(0)} MiB` : `${seconds.toFixed(2)} s`);
  } catch (error) {
    cell.missing = "FAILED";
    process.exitCode = 1;
    return `FAILED. ${error.message}`;
  }
}

const tools = TOOLS.filter(({ name }) => options.tools.includes(name)).map((tool) => ({
  ...tool,
  place: makePlace(tool),
  skipped: reasonToSkip(tool),
}));
const works = WORKS.filter(({ name }) => options.works.includes(name)).map((work) => ({
  ...work,
  cases: Math.max(1, Math.round(work.cases * options.scale)),
}));
const cells = works.flatMap((work) =>
  tools
    .filter(({ needsCalls }) => !needsCalls || work.calls > 0)
    .map((tool) => ({ work, tool, times: [], missing: tool.skipped && `skipped: ${tool.skipped}` })),
);

for (const work of works) {
  for (let round = 0; round <= options.runs; round++) {
    for (const cell of cells.filter((cell) => cell.work === work && !cell.missing)) {
      console.error(`${work.name} ${round}/${options.runs} ${cell.tool.name}: ${await playRound(cell, round)}`);
    }
  }
}
model.disconnect();
console.log(report(cells, { ...options, nodeVersion }));
