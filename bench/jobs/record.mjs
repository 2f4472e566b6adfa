// What record() adds to a model call. npm run bench jobs/record
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const [JOBS, WARM_UP, CALLS_A_JOB, ROUNDS] = [300, 200, 3, Number(process.env.ROUNDS ?? 5)];
const WORKS = {
  "2 KB prompts": { kilobytes: 2, stream: false },
  "2 KB prompts, streamed": { kilobytes: 2, stream: true },
  "40 KB prompts": { kilobytes: 40, stream: false },
  "2 KB prompts, 50 jobs at once": { kilobytes: 2, stream: false, atOnce: 50 },
};

/** Runs in a process of its own, so that the model's time is not in its CPU time. Prints the times of one call. */
async function runAgent({ url, recorded, kilobytes, stream, atOnce = 1 }) {
  const { record, traced } = await import("stillpass");
  const refund = traced("refund", async ({ order }) => ({ order, refunded: true }));
  const system = { role: "system", content: "Handle each refund. ".repeat(kilobytes * 50) };
  const headers = { authorization: "Bearer a-key-for-the-benchmark" };
  const plain = async (input) => {
    const messages = [system, { role: "user", content: input }];
    for (let call = 1; call <= CALLS_A_JOB; call++) {
      const body = JSON.stringify({ model: "gpt-4o-mini", messages, stream });
      const id = /call_\w+/.exec(
        await (await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body })).text(),
      )?.[0];
      if (!id) break;
      messages.push(
        {
          role: "assistant",
          tool_calls: [{ id, function: { name: "refund", arguments: JSON.stringify({ order: input }) } }],
        },
        { role: "tool", tool_call_id: id, content: JSON.stringify(await refund({ order: input })) },
      );
    }
    return "Refunded.";
  };
  const agent = recorded ? record("desk", plain) : plain;
  const serve = async (jobs) => {
    for (let first = 0; first < jobs; first += atOnce)
      await Promise.all(Array.from({ length: atOnce }, (_, at) => agent(`Refund order ${first + at}`)));
  };
  await serve(WARM_UP);
  const [began, used] = [performance.now(), process.cpuUsage()];
  await serve(JOBS);
  await record.flush();
  const { user, system: kernel } = process.cpuUsage(used);
  const calls = JOBS * CALLS_A_JOB;
  console.log(JSON.stringify({ ms: (performance.now() - began) / calls, cpuMs: (user + kernel) / 1000 / calls }));
}

async function compare() {
  const { startScriptedModel } = await import("stillpass/testing");
  const answer = ({ toolResults, index, lastUser }) =>
    toolResults.length < CALLS_A_JOB - 1
      ? { toolCalls: [{ id: `call_${index}`, name: "refund", args: { order: lastUser } }] }
      : "The order is refunded, and the money is on its way. ".repeat(8);
  const model = await startScriptedModel(answer, { keepRequests: false });
  const once = async (work) => {
    const cwd = mkdtempSync(join(tmpdir(), "record-"));
    try {
      const args = [fileURLToPath(import.meta.url), JSON.stringify({ ...work, url: model.url })];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env: {} });
      if (work.recorded && readdirSync(join(cwd, ".stillpass/spool")).length !== JOBS + WARM_UP)
        throw new Error("Jobs were lost");
      return JSON.parse(stdout);
    } finally {
      rmSync(cwd, { recursive: true });
    }
  };
  console.log(
    `${JOBS} jobs of ${CALLS_A_JOB} model calls and 2 traced tools, delivery included, load ${loadavg()[0].toFixed(1)}`,
  );
  for (const [name, work] of Object.entries(WORKS)) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++)
      rounds.push([await once(work), await once({ ...work, recorded: true })]);
    const added = (key) =>
      rounds.map(([plain, recorded]) => recorded[key] - plain[key]).sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(
      `${name}: adds ${added("ms").toFixed(2)} ms a model call, and ${added("cpuMs").toFixed(2)} ms of CPU time`,
    );
  }
  await model.close();
}

await (process.argv[2] ? runAgent(JSON.parse(process.argv[2])) : compare());
