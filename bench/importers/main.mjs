// Runs promptfoo configs with promptfoo and, imported, with Stillpass, against one scripted model. See README.md.
import { execFile, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { startScriptedModel } from "../../dist/testing.js";
import { askedIn, script, startOllama } from "./model.mjs";

const { values: options, positionals: configs } = parseArgs({
  allowPositionals: true,
  options: {
    promptfoo: { type: "string", default: join(import.meta.dirname, "../harness/node_modules/promptfoo") },
    alone: { type: "boolean" },
    isolated: { type: "boolean" },
  },
});
if (!options.isolated) {
  // promptfoo tries to send an event even with telemetry off, so all runs in a network that has only loopback.
  const inside = [process.execPath, ...process.argv.slice(1), "--isolated"];
  const args = ["-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...inside];
  process.exit(spawnSync("unshare", args, { stdio: "inherit" }).status ?? 1);
}

const model = await startScriptedModel(script, { port: 4010 });
const scratch = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
const v1 = `${model.url}/v1`;
const env = {
  ...{ PATH: process.env.PATH, HOME: scratch, LLM_MODEL: "gpt-4o-mini" },
  ...Object.fromEntries(
    ["OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE", "GROQ", "MISTRAL"].map((name) => [`${name}_API_KEY`, "dummy"]),
  ),
  ...{ OPENAI_BASE_URL: v1, GROQ_BASE_URL: v1, MISTRAL_BASE_URL: v1, MISTRAL_API_BASE_URL: v1 },
  ...{ ANTHROPIC_BASE_URL: model.url, GOOGLE_GEMINI_BASE_URL: model.url, GOOGLE_API_BASE_URL: model.url },
  ...Object.fromEntries(
    ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG"].map((name) => [
      `PROMPTFOO_DISABLE_${name}`,
      "1",
    ]),
  ),
};
const ollama = await startOllama(v1);

const node = (cwd, args, more) =>
  new Promise((done) =>
    execFile(
      process.execPath,
      args,
      { cwd, env: { ...env, ...more }, maxBuffer: 1e9, timeout: 300_000 },
      (_, stdout, stderr) => done({ stdout, stderr }),
    ),
  );
const stillpass = async (cwd, ...args) => {
  const cli = join(import.meta.dirname, "../../dist/cli.js");
  return JSON.parse((await node(cwd, [cli, ...args, "--json"], { OLLAMA_BASE_URL: v1 })).stdout);
};
const takeRequests = () => model.requests.splice(0).flatMap(askedIn).sort();

async function compare(config, folder) {
  cpSync(dirname(config), folder, { recursive: true });
  const imported = await stillpass(folder, "import", basename(config));
  if (!imported.result) return `not imported: ${imported.error.message}`;
  const { prompts, providers, cases, notCarried, config: added } = imported.result;
  for (const message of new Set(notCarried.map(({ message }) => message))) console.log(`  listed: ${message}`);
  if (prompts.length * providers.length * cases === 0) return "does not run";

  takeRequests();
  const ours = [];
  for (const profile of Object.keys(added.profiles ?? { "": 0 })) {
    const args = ["run", imported.created[0], "--repeats", "1", "--concurrency", "2"];
    const { result, error } = await stillpass(folder, ...args, ...(profile ? ["--profile", profile] : []));
    if (!result?.runs[0]) return `does not run: ${error.message}`;
    ours.push(...result.runs[0].cases.map(({ name, attempts: [attempt] }) => ({ name, ...attempt })));
  }
  const ourRequests = takeRequests();
  if (options.alone) return `runs: ${ours.map(({ status }) => status).join(", ")}`;
  const flags = ["--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar", "--delay", "0"];
  const program = join(resolve(options.promptfoo), "dist/src/entrypoint.js");
  const out = join(folder, "promptfoo-results.json");
  const printed = await node(folder, [program, "eval", "-c", basename(config), "-o", out, ...flags], {
    OLLAMA_BASE_URL: ollama.url,
  });
  const theirRequests = takeRequests();
  let rows;
  try {
    rows = JSON.parse(readFileSync(out, "utf8")).results.results;
  } catch {
    return `runs, and promptfoo does not: ${(printed.stdout + printed.stderr).slice(-400)}`;
  }
  rows.sort((a, b) => a.promptIdx - b.promptIdx || a.testIdx - b.testIdx);
  const theirs = rows.map(({ success, failureReason }) =>
    success ? "passed" : failureReason === 2 ? "error" : "failed",
  );
  const differing = [...theirs.keys()].filter((at) => theirs[at] !== ours[at]?.status);
  for (const at of differing.slice(0, 3))
    console.log(
      `  ${ours[at]?.name}: ${ours[at]?.status} (${ours[at]?.reason}); promptfoo: ${theirs[at]} (${rows[at].error?.slice(0, 200)})`,
    );
  // Most cases fail some assertion on scripted answers, so each assertion is compared too. Limits are in `expect`.
  const pairs = rows.flatMap(({ gradingResult }, at) => {
    const own = ours[at]?.checks.filter(({ name }) => name !== "expect") ?? [];
    const components = gradingResult?.componentResults ?? [];
    const checked = components.filter(({ assertion }) => !["cost", "latency"].includes(assertion?.type));
    return checked.map(({ pass }, index) => [pass ? "passed" : "failed", own[index]]);
  });
  const unlike = pairs.filter(([status, check]) => status !== check?.status);
  const passing = pairs.filter(([status]) => status === "passed").length;
  console.log(
    `  ${pairs.length - unlike.length} of ${pairs.length} assertions agree, and ${passing} pass in promptfoo`,
  );
  for (const [status, check] of unlike.slice(0, 3))
    console.log(`  ${check?.name}: ${check?.reason}; promptfoo: ${status}`);
  const other = theirRequests.findIndex((request, at) => request !== ourRequests[at]);
  const isSame = other < 0 && ourRequests.length === theirRequests.length;
  if (!isSame)
    console.log(
      `  ours:      ${ourRequests[other]?.slice(0, 300)}\n  promptfoo: ${theirRequests[other]?.slice(0, 300)}`,
    );
  const counts = ["passed", "failed", "error"].map(
    (status) => `${ours.filter((one) => one.status === status).length} ${status}`,
  );
  const agreement = `${theirs.length - differing.length} of ${Math.max(theirs.length, ours.length)} cases agree`;
  return `runs: ${agreement} (${counts.join(", ")}), with ${isSame ? "the same" : "other"} ${ourRequests.length} requests`;
}

for (const [index, config] of configs.entries()) {
  console.log(config);
  console.log(`  => ${await compare(resolve(config), join(scratch, String(index)))}`);
}
await Promise.all([model.close(), ollama.close()]);
rmSync(scratch, { recursive: true });
