// Times erase and retention on a project of many jobs and runs.
// The arguments are the numbers of jobs and of runs.
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [JOBS = 100_000, RUNS = 1000] = process.argv.slice(2).map(Number);
const JOBS_A_SUBJECT = 20;
const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "erase-bench-"));
const runs = join(root, ".stillpass/runs");
const write = (name, text) => writeFileSync(join(root, name), text);

write("package.json", '{ "type": "module" }');
write(
  "desk.eval.ts",
  `import { traced } from "stillpass";
const lookUp = traced("look_up", () => "Some words of a document. ".repeat(20), { kind: "retrieval" });
export default { agent: (input) => [lookUp(1), lookUp(2), input][2], cases: "cases.jsonl" };`,
);
write(
  "cases.jsonl",
  Array.from({ length: 50 }, (_, n) => `{"input":"case ${n}","expect":{"contains":"case"}}\n`).join(""),
);
write(
  "usage.mjs",
  `process.on("exit", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  console.error("\\n" + ((userCPUTime + systemCPUTime) / 1e6).toFixed(2) + " s | " + Math.round(maxRSS / 1024) + " MiB");
});`,
);

function stillpass(...args) {
  const start = performance.now();
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: root }, encoding: "utf8", maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", "./usage.mjs", cli, ...args, "--json"],
    options,
  );
  if (status !== 0) throw new Error(stderr);
  const figures = `${((performance.now() - start) / 1000).toFixed(2)} s | ${stderr.trim().split("\n").at(-1)}`;
  return { result: JSON.parse(stdout).result, figures };
}

const megabytes = (paths) => Math.round(paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6);

try {
  for (let n = 0; n < JOBS; n++) {
    const messages = ["user", "assistant"].map((role) => ({
      role,
      content: `Message ${n}. ${"Some words. ".repeat(40)}`,
    }));
    const timestamp = new Date(Date.now() - ((n % 100) + 0.5) * 86_400_000).toISOString();
    appendFileSync(
      join(root, "jobs.jsonl"),
      `${JSON.stringify({ user: `user-${n % (JOBS / JOBS_A_SUBJECT)}`, timestamp, messages })}\n`,
    );
  }
  stillpass("jobs", "import", "jobs.jsonl", "--agent", "desk");
  const [job] = stillpass("jobs", "list", "--subject", "user-7").result;
  stillpass("keep", job.id, "--confirm-subject", "--no-reproduce");
  const [open, hidden] = stillpass("run").result.runs.map(({ id }) => join(runs, id));
  for (let n = 2; n < RUNS; n++)
    cpSync(n % 10 === 0 ? hidden : open, join(runs, `20000101-000000-${n}`), { recursive: true });

  const files = readdirSync(runs, { recursive: true }).map((name) => join(runs, name));
  console.log(
    `${JOBS} jobs in ${megabytes([join(root, ".stillpass/history.db")])} MB, ${RUNS} runs in ${megabytes(files)} MB\n`,
  );
  console.log("| Command | Jobs | Runs | Time | Processor | Memory |\n| --- | --- | --- | --- | --- | --- |");
  const time = (...args) => {
    const { result, figures } = stillpass(...args);
    console.log(`| ${args.join(" ")} | ${result.jobs} | ${result.runs.length} | ${figures} |`);
  };
  time("erase", "user-7", "--dry-run");
  time("erase", "user-7");
  write("stillpass.config.yaml", "retention: 50d");
  time("retention");
} finally {
  rmSync(root, { recursive: true, force: true });
}
