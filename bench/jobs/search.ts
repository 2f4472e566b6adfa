// Searches jobs by words, on SQLite and on a PostgreSQL server of its own. npm run bench jobs/search -- [jobs]
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startPostgres } from "../../test/support/postgres.js";
import { SHAPES } from "./traces.mjs";

const JOBS = Number(process.argv[2] ?? 100_000);
const JOBS_PER_LINE = 128;
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const SEARCHES = {
  "a word of every job": "order",
  "a word of no job": "zebra",
  // The database cannot rule out any job for these two, so each job's JSON is read.
  "a field's name, which every job's JSON has": "inputTokens",
  "a Cyrillic word of no job": "кружка",
};

const folder = mkdtempSync(join(tmpdir(), "search-"));
const traces = join(folder, "traces.jsonl");
const postgres = await startPostgres();

function stillpass(cwd: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, HOME: cwd };
  return execFileSync(process.execPath, [resolve("dist/cli.js"), ...args, "--json"], {
    cwd,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

try {
  for (let first = 0; first < JOBS; first += JOBS_PER_LINE) {
    const jobs = Array.from({ length: Math.min(JOBS_PER_LINE, JOBS - first) }, (_, at) => first + at);
    appendFileSync(traces, `${SHAPES.genai(jobs, JOBS)}\n`);
  }
  console.log(`${JOBS} jobs from ${Math.round(statSync(traces).size / 1e6)} MB of spans; medians of ${ROUNDS}`);
  for (const [engine, config] of Object.entries({ SQLite: {}, PostgreSQL: { database: `${postgres.url}/postgres` } })) {
    const cwd = join(folder, engine);
    mkdirSync(cwd);
    writeFileSync(join(cwd, "stillpass.config.yaml"), JSON.stringify(config));
    stillpass(cwd, "jobs", "import", traces);
    for (const [kind, words] of Object.entries(SEARCHES)) {
      const rounds = Array.from({ length: ROUNDS }, () => {
        const began = performance.now();
        const found = JSON.parse(stillpass(cwd, "jobs", "list", "--search", words)).result.length;
        return { found, seconds: (performance.now() - began) / 1000 };
      }).sort((a, b) => a.seconds - b.seconds);
      const { found, seconds } = rounds[ROUNDS >> 1];
      console.log(`${engine}, ${kind}: ${seconds.toFixed(2)} s, ${found} shown, load ${loadavg()[0].toFixed(1)}`);
    }
  }
} finally {
  postgres.close();
  rmSync(folder, { recursive: true, force: true });
}
