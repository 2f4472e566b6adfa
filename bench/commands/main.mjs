// Times every command and library entry from start to exit, on a usual project and on one ten times its size.
import { execSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startScriptedModel } from "stillpass/testing";
import { measure } from "../harness/measure.mjs";
import { filesOf, script } from "./project.mjs";

const SIZES = [
  { cases: 100, jobs: 5_000 },
  { cases: 1_000, jobs: 50_000 },
];
/** A command that can be repeated is timed this often, unless it takes seconds. */
const ROUNDS = 3;

const library = (name, code) => ({
  name,
  args: ["--input-type=module", "-e", `import * as s from "stillpass"; ${code}`],
});
const once = (command, before) => ({ command, before, once: true });

function label(cwd) {
  const { cases } = JSON.parse(readFileSync(join(cwd, "out/base.json"), "utf8"));
  const judged = cases.filter(({ passed }) => passed > 0).map(({ attempts }) => attempts[0].id);
  const lines = judged.map((id, at) => JSON.stringify({ id, judge: "tone", labeler: "model", passed: at % 10 > 0 }));
  mkdirSync(join(cwd, "evals/labels"), { recursive: true });
  writeFileSync(join(cwd, "evals/labels/desk.jsonl"), lines.join("\n"));
}

const STEPS = [
  "--help",
  "check",
  "run desk --report out/base.json",
  "run desk --baseline out/base.json",
  once("run desk --record"),
  "run desk --replay",
  "run desk --shadow",
  "score out/base.json",
  "show out/base.json",
  "show out/base.json --html out/report.html",
  "diff out/base.json last",
  "plan out/base.json",
  { command: "calibrate out/base.json", before: label },
  once("anchors desk --budget 10"),
  once("compare start desk --variant draft --budget 100", (cwd) => appendFileSync(join(cwd, "prompt.md"), " Smile.")),
  "compare show last",
  "compare show last --html out/comparison.html",
  once("jobs import chats.jsonl --agent desk"),
  "jobs list",
  "jobs show last",
  once("jobs score --suite desk --confirm-subject"),
  once("keep last --suite kept --expect expect.yaml --confirm-subject"),
  once("erase user-1"),
  "retention",
  once("routine run nightly"),
  once("canary run"),
  "routine list",
  "runs",
  "findings",
  "doctor",
  "audit",
  once("evidence out/evidence"),
  library("`import`", ""),
  library("`run()`", 'await s.run({ suites: ["desk"] })'),
  library("`readRun()`, every case", 'for (const one of (await s.readRun("out/base.json")).cases());'),
  library("`compare()`", 'await s.compare({ target: "desk", variant: "draft", budgetUsd: 100 })'),
].map((step) => (typeof step === "string" ? { command: step } : step));

async function timeAll(size, provider) {
  const cwd = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(filesOf(size))) writeFileSync(join(cwd, name), text);
  for (const folder of ["node_modules", "out"]) mkdirSync(join(cwd, folder));
  symlinkSync(resolve("."), join(cwd, "node_modules/stillpass"));
  const env = { PATH: process.env.PATH, HOME: join(cwd, "out"), ...provider.env };
  execSync("git init -q && git add -A && git -c user.name=bench -c user.email= commit -qm start", { cwd, env });

  const cells = [];
  for (const { command, args = [resolve("dist/cli.js"), ...command.split(" ")], before, once } of STEPS) {
    before?.(cwd);
    const [log, times] = [join(cwd, "out/log"), []];
    do {
      const { exit, seconds } = await measure(process.execPath, args, { cwd, env, log, limitSeconds: 600 });
      if (exit !== 0)
        throw new Error(`${args.join(" ")} exited with ${exit}: ${readFileSync(log, "utf8").slice(-2000)}`);
      times.push(seconds);
    } while (!once && times.length < ROUNDS && times[0] < 2);
    cells.push(`${times.sort((a, b) => a - b)[times.length >> 1].toFixed(2)} s`);
  }
  return cells;
}

const provider = await startScriptedModel(script, { keepRequests: false });
const columns = [];
for (const size of SIZES) columns.push(await timeAll(size, provider));
await provider.close();

console.log(
  `| Command | ${SIZES.map(({ cases, jobs }) => `${cases} cases, ${jobs} jobs`).join(" | ")} |\n|---|---|---|`,
);
for (const [at, { command, name = `\`${command}\`` }] of STEPS.entries()) {
  console.log(`| ${name} | ${columns.map((cells) => cells[at]).join(" | ")} |`);
}
