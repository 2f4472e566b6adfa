// Imports jobs from OTLP and lists them. npm run bench jobs -- [jobs] [--shape NAME] [--database URL]
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs, promisify } from "node:util";
import { build } from "esbuild";
import { SHAPES } from "./traces.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { database: { type: "string" }, shape: { type: "string", default: "genai" } },
});
const JOBS = Number(positionals[0] ?? 100_000);
/** The SDKs' batches hold 512 spans. */
const JOBS_A_LINE = 128;
const HEAP_MB = 256;
const FILTERS = [{}, { status: "failed" }, { subject: "user-7" }, { agent: "desk-1", tenant: "nobody" }];
const ROUNDS = Number(process.env.ROUNDS ?? 7);

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "jobs-"));
const env = { PATH: process.env.PATH, HOME: cwd };
const METER = `process.on("exit", () => require("node:fs").writeFileSync("used", JSON.stringify(process.resourceUsage())));`;
writeFileSync(join(cwd, "package.json"), "{}");
writeFileSync(join(cwd, "meter.cjs"), METER);
if (values.database) writeFileSync(join(cwd, "stillpass.config.yaml"), JSON.stringify({ database: values.database }));

async function measured(...args) {
  const began = performance.now();
  const flags = [`--max-old-space-size=${HEAP_MB}`, "-r", "./meter.cjs"];
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, cli, ...args], { cwd, env });
  const ms = performance.now() - began;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "used"), "utf8"));
  return { stdout, ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, mib: maxRSS / 1024 };
}

async function medians(measure) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await measure());
  const of = (key) => rounds.map((times) => times[key]).sort((a, b) => a - b)[ROUNDS >> 1];
  return `${of("ms").toFixed(1)} ms${of("cpuMs") === undefined ? "" : `, and ${of("cpuMs").toFixed(1)} ms of CPU time`}`;
}

async function timeImport(label) {
  const { stdout, ms, cpuMs, mib } = await measured("jobs", "import", "traces.jsonl", "--json");
  const rate = (took) => Math.round((JOBS / took) * 1000);
  const { added } = JSON.parse(stdout).result;
  console.log(`${label}: ${added} added, ${rate(ms)} jobs/s (${rate(cpuMs)} a CPU second), peak ${mib.toFixed(0)} MiB`);
}

async function timeCommand(args, note = "") {
  console.log(`${args.join(" ")}${note}, start-up included: ${await medians(() => measured(...args))}`);
}

/** What `jobs list` asks of the history. These functions are not public, so they are bundled here. */
async function timeQueries() {
  const contents = 'export * from "./jobs/queries.js"; export * from "./store/store.js";';
  const [stdin, outfile] = [{ contents, resolveDir: join(cli, "../../src") }, join(cli, "../bench-queries.js")];
  await build({ stdin, outfile, bundle: true, format: "esm", packages: "external", platform: "node" });
  const { openStore, listJobs, previewsOf, countJobs } = await import(pathToFileURL(outfile)).finally(() =>
    rmSync(outfile),
  );
  const { db, close } = await openStore(values.database ?? join(cwd, ".stillpass/history.db"));
  for (const filter of FILTERS) {
    const took = await medians(async () => {
      const [began, used] = [performance.now(), process.cpuUsage()];
      await previewsOf(db, await listJobs(db, filter, { limit: 51 }));
      await countJobs(db, filter);
      const { user, system } = process.cpuUsage(used);
      return { ms: performance.now() - began, cpuMs: (user + system) / 1000 };
    });
    console.log(`query ${JSON.stringify(filter)}: ${took}`);
  }
  await close();
}

async function timePages() {
  const server = spawn(process.execPath, [cli, "ui", "--port", "0"], { cwd, env });
  try {
    const { origin, search } = new URL(/http\S+/.exec(await once(server.stdout, "data"))[0]);
    for (const filter of FILTERS.map((one) => new URLSearchParams(one))) {
      const took = await medians(async () => {
        const began = performance.now();
        const response = await fetch(`${origin}/jobs${search}&${filter}`);
        if (!response.ok) throw new Error(await response.text());
        await response.text();
        return { ms: performance.now() - began };
      });
      console.log(`page /jobs?${filter}: ${took}`);
    }
  } finally {
    server.kill();
  }
}

try {
  for (let first = 0; first < JOBS; first += JOBS_A_LINE) {
    const jobs = Array.from({ length: Math.min(JOBS_A_LINE, JOBS - first) }, (_, at) => first + at);
    appendFileSync(join(cwd, "traces.jsonl"), `${SHAPES[values.shape](jobs, JOBS)}\n`);
  }
  const megabytes = (statSync(join(cwd, "traces.jsonl")).size / 1e6).toFixed(0);
  console.log(
    `${JOBS} jobs of the shape ${values.shape}, ${megabytes} MB of JSON Lines, heap limit ${HEAP_MB} MB, load ${loadavg()[0].toFixed(1)}`,
  );
  await measured("jobs", "list");
  await timeCommand(["jobs", "list"], ", with no jobs");
  await timeImport("import");
  await timeImport("import again");
  await timeCommand(["jobs", "list"]);
  await timeQueries();
  await timePages();
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
