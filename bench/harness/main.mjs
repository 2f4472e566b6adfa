// Stillpass beside its peers. Prints Markdown on stdout and progress on stderr; README.md has the method.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { sizeReport } from "./size.mjs";
import { MODULES, REPOSITORY, TOOLS } from "./tools.mjs";
import { WORKS } from "./works.mjs";

const IN_NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const run = ([command, ...args], stdio) => spawnSync(command, args, { stdio }).status ?? 1;
const namesOf = (list) => list.map(({ name }) => name);

function readOptions() {
  const flags = ["only", "tools", "runs", "scale", "limit", "node"];
  const { values } = parseArgs({ options: Object.fromEntries(flags.map((flag) => [flag, { type: "string" }])) });
  const choice = (flag, known) => {
    const chosen = values[flag]?.split(",") ?? known;
    if (chosen.every((name) => known.includes(name))) return chosen;
    throw new Error(`--${flag} takes any of ${known.join(", ")}; got "${values[flag]}".`);
  };
  const positive = (flag, fallback) => {
    const number = Number(values[flag] ?? fallback);
    if (number > 0 && Number.isFinite(number)) return number;
    throw new Error(`--${flag} takes a number above 0; got "${values[flag]}".`);
  };
  return {
    works: choice("only", [...namesOf(WORKS), "size"]),
    tools: choice("tools", namesOf(TOOLS)),
    runs: Math.ceil(positive("runs", 5)),
    scale: positive("scale", 1),
    limit: positive("limit", 60),
    node: resolve(values.node ?? join(MODULES, ".bin/node")),
  };
}

function runTimedWorks(options) {
  if (!existsSync(MODULES)) throw new Error("Install the peers: npm ci --ignore-scripts --prefix bench/harness");
  if (!existsSync(join(REPOSITORY, "dist/cli.js"))) throw new Error("Build Stillpass: npm run build");
  if (!existsSync(options.node)) throw new Error(`There is no Node at ${options.node}. Give its path with --node.`);
  const loopbackOnly = run([...IN_NAMESPACE, "true"], "ignore") === 0;
  if (!loopbackOnly)
    console.error("No network namespace could be made with unshare and ip, so promptfoo will not run.");
  const rounds = [join(import.meta.dirname, "rounds.mjs"), JSON.stringify({ ...options, loopbackOnly })];
  return run([...(loopbackOnly ? IN_NAMESPACE : []), process.execPath, ...rounds], "inherit");
}

const scratch = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
// Ctrl-C reaches the children too. This process stays to remove the scratch folder.
process.on("SIGINT", () => {});
try {
  const options = readOptions();
  if (options.works.some((name) => name !== "size")) process.exitCode = runTimedWorks({ ...options, scratch });
  if (options.works.includes("size") && !process.exitCode) console.log(sizeReport(scratch));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
