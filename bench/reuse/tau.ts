// Plays the 200 airline conversations of tau-bench through the built command and its gateway.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Artifact } from "../../src/artifact/index.js";
import { posteriorOf } from "../../src/stats/math/posterior.js";
import { seeded } from "../../src/stats/math/random.js";
import { startScriptedModel } from "../../src/testing/index.js";
import { corpusPath } from "../../test/support/corpus.js";
import type { TauConversation } from "../../test/support/tau.js";

// The customer and the tools say what they said then. An attempt that has sent a changed text draws its outcome again.
const SUITE = `
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
const recorded = readFileSync(process.env.TAU_FILE, "utf8").trim().split("\\n").map((line) => JSON.parse(line));
const { changed, chances, seed } = JSON.parse(readFileSync("change.json", "utf8"));
const draws = {};
async function agent(task, { repeat }) {
  const { traj, trial, reward } = recorded.find((run) => run.task_id === task && run.trial === (repeat - 1) % 4);
  const messages = [];
  let [isChanged, wasSent] = [false, false];
  for (const message of traj) {
    if (message.role !== "assistant") {
      const changes = changed === (message.role === "tool" ? message.name : message.role);
      isChanged ||= changes;
      messages.push(changes ? { ...message, content: message.content + " " } : message);
      continue;
    }
    wasSent = isChanged;
    const body = JSON.stringify({ model: "gpt-4o", messages, user: task + "/" + trial });
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
    messages.push((await response.json()).choices[0].message);
  }
  if (!wasSent) return reward === 1 ? "passed" : "failed";
  const draw = hash("sha256", [seed, task, (draws[task] = (draws[task] ?? 0) + 1)].join(), "buffer").readUInt32BE() / 2 ** 32;
  return draw < chances[task] ? "passed" : "failed";
}
export default {
  agent, repeats: 4, isolation: "shared", regression: { maxLatencyRise: 10 },
  cases: Array.from({ length: 50 }, (_, task) => ({ name: "task " + task, input: task, expect: { equals: "passed" } })),
};`;

export async function tauProject(seed: string) {
  const file = corpusPath("tau-airline", "gpt-4o-airline.jsonl");
  const conversations: TauConversation[] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const byUser = new Map(conversations.map((run) => [`${run.task_id}/${run.trial}`, run]));
  let calls = 0;
  const provider = await startScriptedModel(
    ({ body, messages }) => {
      calls++;
      const { content, tool_calls = [] } = byUser.get(body.user as string).traj[messages.length];
      const toolCalls = tool_calls.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments }));
      return { text: content ?? "", toolCalls };
    },
    { keepRequests: false },
  );
  const cwd = mkdtempSync(join(tmpdir(), "reuse-"));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "airline.eval.js"), SUITE);
  const random = seeded(seed);
  /** From the touched conversations alone, since calling a tool may go with passing. */
  const drawChances = (changed: string | undefined): number[] => {
    const touched = conversations.filter(({ traj }) =>
      traj.slice(0, -1).some(({ role, name }) => changed === (role === "tool" ? name : role)),
    );
    const tasks = [...new Set(touched.map(({ task_id }) => task_id))];
    const tallies = tasks
      .map((task) => touched.filter(({ task_id }) => task_id === task))
      .map((some) => ({ passed: some.filter(({ reward }) => reward === 1).length, scored: some.length }));
    const drawn = posteriorOf(tallies)(random);
    return Array.from({ length: 50 }, (_, task) => drawn[tasks.indexOf(task)] ?? 0);
  };

  /** `changed` is a tool's name, "system" for the prompt, or nothing. Returns the calls that reached the model. */
  async function run(changed: string | undefined, ...args: string[]) {
    writeFileSync(join(cwd, "change.json"), JSON.stringify({ changed, chances: drawChances(changed), seed: random() }));
    const env = { PATH: process.env.PATH, HOME: cwd, TAU_FILE: file, ...provider.env };
    const before = calls;
    const stdout = await new Promise<string>((done) =>
      execFile(
        process.execPath,
        [resolve("dist/cli.js"), "run", ...args, "--json"],
        { cwd, env, maxBuffer: 2 ** 30 },
        (_, out) => done(out),
      ),
    );
    const artifact: Artifact = JSON.parse(stdout).result.runs[0];
    rmSync(join(cwd, ".stillpass"), { recursive: true });
    return { calls: calls - before, artifact };
  }
  const names = conversations.flatMap(({ traj }) => traj.flatMap(({ tool_calls = [] }) => tool_calls));
  return {
    run,
    tools: [...new Set(names.map((call) => call.function.name))].sort(),
    close: () => provider.close().then(() => rmSync(cwd, { recursive: true })),
  };
}
