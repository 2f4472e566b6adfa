// The processor time of the commands and pages that read the history, on a usual one and on a large one. Linux only.
//   npm run bench operation/commands
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { head, row } from "../tables.js";
import { type Size, writeHistory } from "./history.js";

const SIZES: Size[] = [
  { routines: 2, cases: 100, nights: 365 },
  { routines: 10, cases: 1000, nights: 3 * 365 },
];
const COMMANDS = [
  ...["--version", "routine list", "routine show nightly0", "routine run --due", "runs", "runs --routine nightly0"],
  ...["runs --since 7d", "findings", "findings --state all", "canary list", "doctor", "audit", "token list"],
  ...["agent stop agent0", "agent start agent0", "evidence $new --since 90d", "evidence $new"],
];
const PAGES = ["/agents", "/agents/agent0", "/findings", "/metrics"];
const TRIES = 3;

const cli = resolve("dist/cli.js");
const env = { PATH: process.env.PATH };
const least = (values: number[]): string => `${Math.round(Math.min(...values))} ms`;

/** User and system time: fields 13 and 14 are the process's own, 15 and 16 those of its ended children. */
function cpuMs(pid: number | "self", field: 13 | 15): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(field);
  return 10 * (Number(user) + Number(system));
}

function commandMs(cwd: string, command: string): number {
  const before = cpuMs("self", 15);
  const args = command.replace("$new", () => mkdtempSync(join(cwd, "out-"))).split(" ");
  const { status, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd, env, maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${command}: ${stderr}`);
  return cpuMs("self", 15) - before;
}

async function pageTimes(cwd: string): Promise<string[]> {
  const server = spawn(process.execPath, [cli, "serve", "--port", "0"], { cwd, env });
  const url = new URL(/http\S+/.exec(String(await once(server.stdout, "data")))[0]);
  const times = [];
  for (const page of PAGES) {
    url.pathname = page;
    await (await fetch(url)).text();
    const before = cpuMs(server.pid, 13);
    for (let nth = 0; nth < 10; nth++) await (await fetch(url)).text();
    times.push(least([(cpuMs(server.pid, 13) - before) / 10]));
  }
  server.kill();
  await once(server, "exit");
  return times;
}

const columns = [];
for (const size of SIZES) {
  const root = mkdtempSync(join(tmpdir(), "history-"));
  try {
    await writeHistory(root, size);
    columns.push([
      `${Math.round(statSync(join(root, ".stillpass/history.db")).size / 2 ** 20)} MB`,
      ...COMMANDS.map((command) => least(Array.from({ length: TRIES }, () => commandMs(root, command)))),
      ...(await pageTimes(root)),
    ]);
  } finally {
    rmSync(root, { recursive: true });
  }
}
head("", ...SIZES.map(({ routines, cases, nights }) => `${routines} routines, ${cases} cases, ${nights} nights`));
for (const [index, what] of ["The history", ...COMMANDS, ...PAGES].entries())
  row(what.replace("$new", "out"), ...columns.map((column) => column[index]));
