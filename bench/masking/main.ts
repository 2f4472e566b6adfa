// The share of a run's time that masking takes, on the 200 tau-airline conversations with a model that answers at once.
// npm run bench masking <gpt-4o-airline.jsonl>
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Artifact } from "../../src/artifact/format.js";
import { maskedJson } from "../../src/artifact/masking.js";
import { stringifyJson } from "../../src/base/json.js";
import { Masker } from "../../src/base/mask.js";
import { startScriptedModel } from "../../src/testing/server.js";

interface Message {
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

const ROUNDS = 3;
const SUITE = `
import { readFileSync } from "node:fs";
const conversations = readFileSync(process.env.TAU_FILE, "utf8").trim().split("\\n").map((line) => JSON.parse(line).traj);
async function agent(input) {
  for (const [turn, { role }] of conversations[input].entries()) {
    if (role !== "assistant") continue;
    const body = JSON.stringify({ model: "gpt-4o", messages: conversations[input].slice(0, turn), user: String(input) });
    const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" };
    await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body })).text();
  }
  return "done";
}
export default { repeats: 1, agent, cases: conversations.map((_, input) => ({ input, expect: { contains: "done" } })) };`;

const file = resolve(process.argv[2] ?? "gpt-4o-airline.jsonl");
const lines = readFileSync(file, "utf8").trim().split("\n");
const conversations: Message[][] = lines.map((line) => JSON.parse(line).traj);
const provider = await startScriptedModel(
  ({ body, messages }) => {
    const { content, tool_calls = [] } = conversations[Number(body.user)]?.[messages.length] ?? {};
    const toolCalls = tool_calls.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments }));
    return { text: content ?? "", toolCalls };
  },
  { keepRequests: false },
);

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const cwd = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
try {
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "airline.eval.ts"), SUITE);
  const env = { PATH: process.env.PATH, HOME: cwd, TAU_FILE: file, ...provider.env };
  // `times` prints the CPU time of the shell, then that of its children.
  const command = [
    "-c",
    '"$@" >/dev/null && times',
    "bash",
    process.execPath,
    resolve("dist/cli.js"),
    "run",
    "--report",
    "run.json",
  ];
  const masker = new Masker({ literals: Array.from({ length: 10 }, (_, n) => `made-up-secret-${n}`), patterns: [] });
  const rows = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const { stdout } = await promisify(execFile)("bash", command, { cwd, env });
    const runMs = performance.now() - start;
    const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)];
    const runCpuMs = times.reduce(
      (sum, [, minutes, seconds]) => sum + Number(minutes) * 60_000 + Number(seconds) * 1000,
      0,
    );
    const { cases, summary }: Artifact = JSON.parse(readFileSync(join(cwd, "run.json"), "utf8"));
    if (summary.passed !== lines.length) throw new Error(`Only ${summary.passed} attempts passed.`);
    const attempts = cases.flatMap((result) => result.attempts);
    const masked = cpuMs(() => attempts.map((attempt) => maskedJson(attempt, masker)));
    const maskingMs = masked - cpuMs(() => attempts.map((attempt) => stringifyJson(attempt)));
    rows.push({
      "run, ms": Math.round(runMs),
      "its CPU, ms": Math.round(runCpuMs),
      "masking's CPU, ms": Math.round(maskingMs),
      "% of the run's CPU": Number(((100 * maskingMs) / runCpuMs).toFixed(1)),
    });
  }
  console.table(rows);
} finally {
  rmSync(cwd, { recursive: true, force: true });
  await provider.close();
}
