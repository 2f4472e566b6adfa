import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import type { Job } from "../../src/jobs/job.js";
import { withProject } from "../../src/store/project.js";
import { storeJobs } from "../jobs/support.js";
import { model, project, repository, withRepliesUnpacked } from "../support/project.js";

type Where = ReturnType<typeof project>;

/** It looks an order up, refunds it, and throws on an answer that is not JSON. */
export const AGENT = `import { appendFileSync } from "node:fs";
import { traced } from "stillpass";

const tools = {
  get_order: traced("get_order", async ({ order }) => ({ order, owner: process.env.OWNER ?? "someone" })),
  refund: traced("refund", async ({ order }) => appendFileSync(process.env.HOME + "/refunds", order + "\\n") ?? "done"),
};

export async function answer(input, { history = [] } = {}) {
  const messages = history.flatMap((turn) => [{ role: "user", content: JSON.stringify(turn.input) }, { role: "assistant", content: turn.output }]);
  messages.push({ role: "user", content: JSON.stringify(input) });
  for (;;) {
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o-mini", messages, tools: Object.keys(tools).map((name) => ({ type: "function", function: { name } })) }),
    });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return JSON.parse(message.content).reply;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls)
      messages.push({ role: "tool", tool_call_id: id, content: JSON.stringify(await tools[call.name](JSON.parse(call.arguments))) });
  }
}
`;

export const FIXED_AGENT = AGENT.replace(
  "JSON.parse(message.content)",
  'JSON.parse(message.content.replaceAll("`", ""))',
);

export const SUITE = `name: refunds
agent: { module: ./agent.js, export: answer }
readOnly: [get_order]
repeats: 2
cases:
  # The usual one.
  - name: hello
    input: Hello
    expect: { contains: Hello }
`;

/** An order that arrived broken gets an answer in backticks. */
export function script({ lastUser, toolResults }) {
  const order = /order (\d+)/.exec(lastUser)?.[1];
  const next = order && ["get_order", "refund"][toolResults.length];
  if (next) return { toolCalls: [{ name: next, args: { order } }] };
  const reply = JSON.stringify({ reply: `You wrote ${lastUser}` });
  return lastUser.includes("broken") ? `\`${reply}\`` : reply;
}

export async function shop(files = {}, play: Parameters<typeof model>[0] = script) {
  const provider = await model(play);
  const where = project({ "agent.js": AGENT, "refunds.eval.yaml": SUITE, ...files }, provider.env);
  mkdirSync(join(where.dir, "../node_modules"));
  symlinkSync(repository, join(where.dir, "../node_modules/stillpass"));

  /** Runs the agent as production would, in `record()`. Each call is an input and the job's facts. */
  const production = async (calls: [input: unknown, facts?: object][], name = "answer") => {
    const source = `import { record } from "stillpass";
      import { ${name} as agent } from "./agent.js";
      const recorded = record("refunds", agent, { about: (_input, facts) => facts, trustContext: ${name === "flow"} });
      for (const [input, facts = {}] of ${JSON.stringify(calls)}) {
        await recorded(input, facts).catch(() => {});
        await new Promise((resolve) => setTimeout(resolve, 5));
      }`;
    const env = { HOME: where.home, ...provider.env };
    await promisify(execFile)(process.execPath, ["--input-type=module", "-e", source], { cwd: where.dir, env });
  };
  return { ...where, provider, production, store: (jobs: Job[]) => store(where, jobs) };
}

export const store = ({ dir }: Pick<Where, "dir">, jobs: Job[]) =>
  withProject(dir, (opened) => storeJobs(opened, jobs));

/** The files whose name or bytes hold one of these, in any letter case. */
export function holding({ dir }: Pick<Where, "dir">, ...values: string[]) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .filter((file) => {
      const bytes = (file + withRepliesUnpacked(readFileSync(join(dir, file), "latin1"))).toLowerCase();
      return values.some((value) => bytes.includes(value.toLowerCase()));
    })
    .sort();
}

export const codes = (faults: { code: string }[]) => faults.map(({ code }) => code);
