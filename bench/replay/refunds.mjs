// A project whose agent calls get_order and refund in a loop, and a way to time its runs.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const cli = resolve("dist/cli.js");

/** A script for attempts of this many model calls. */
export const scriptOf =
  (calls) =>
  ({ toolResults: { length }, tools }) =>
    length < calls - 1 ? { toolCalls: [{ name: tools[length % 2].name, args: { orderId: "7" } }] } : "Refunded.";

export function refunds({ cases, repeats, calls, result = "done" }) {
  const suite = `
const tools = ["get_order", "refund"].map((name) => ({ type: "function", function: { name, parameters: { type: "object" } } }));
async function agent(input) {
  const messages = [{ role: "system", content: "You handle refunds. ".repeat(50) }, { role: "user", content: input }];
  for (;;) {
    const body = JSON.stringify({ model: "gpt-4o-mini", messages, tools });
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: ${JSON.stringify(result)} });
  }
}
const cases = Array.from({ length: ${cases} }, (_, order) => ({ input: "Refund order " + order, expect: { equals: "Refunded." } }));
export default { agent, cases, readOnly: ["get_order"], repeats: ${repeats} };`;

  const cwd = mkdtempSync(join(tmpdir(), "replay-"));
  const timesFile = join(cwd, "times");
  // Each Node process, hosts included, notes its CPU time as it goes: they are killed, and so never waited for.
  const meter = `const { isMainThread } = require("node:worker_threads");
const note = () => require("node:fs").appendFileSync(${JSON.stringify(timesFile)}, JSON.stringify([process.pid, process.cpuUsage()]) + "\\n");
if (isMainThread) { setInterval(note, 50).unref(); process.on("exit", note); }`;
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "refunds.eval.ts"), suite);
  writeFileSync(join(cwd, "meter.cjs"), meter);

  const read = (report) => JSON.parse(readFileSync(join(cwd, report), "utf8"));

  async function run(mode, variables, report = "run.json") {
    writeFileSync(timesFile, "");
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      NODE_OPTIONS: `--require "${join(cwd, "meter.cjs")}"`,
      ...variables,
    };
    const start = performance.now();
    await promisify(execFile)(process.execPath, [cli, "run", ...(mode?.split(" ") ?? []), "--report", report], {
      cwd,
      env,
    });
    const wall = (performance.now() - start) / 1000;
    const { passed, modelCalls } = read(report).summary;
    if (passed !== cases * repeats || modelCalls !== calls * passed)
      throw new Error(`${passed} passed, with ${modelCalls} calls`);
    const lines = readFileSync(timesFile, "utf8").trim().split("\n");
    const byProcess = [...new Map(lines.map((line) => JSON.parse(line)))].sort(([a], [b]) => a - b);
    const [runner, ...hosts] = byProcess.map(([, { user, system }]) => (user + system) / 1e6);
    const seconds = {
      wall,
      "runner's CPU": runner,
      "hosts' CPU": hosts.reduce((a, b) => a + b, 0),
      load: loadavg()[0],
    };
    return {
      mode,
      ...Object.fromEntries(Object.entries(seconds).map(([name, value]) => [name, Number(value.toFixed(2))])),
    };
  }

  return { run, read, remove: () => rmSync(cwd, { recursive: true, force: true }) };
}
