/** The 200 airline conversations of Sierra's tau-bench, played through the gateway as 50 cases x 4 repeats. */
import { readFileSync } from "node:fs";
import { corpusPath } from "./corpus.js";
import { model, project } from "./project.js";

export interface TauConversation {
  task_id: number;
  trial: number;
  reward: number;
  traj: {
    role: string;
    name?: string;
    content: string | null;
    tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  }[];
}

// The customer and the tools say what they said then. The model's part comes over the wire.
const SUITE = `
import { readFileSync } from "node:fs";
import { check, defineSuite, traced } from "stillpass";

const recorded = readFileSync(process.env.TAU_FILE, "utf8").trim().split("\\n").map((line) => JSON.parse(line));
const find = (task, repeat) => recorded.find((run) => run.task_id === task && run.trial === (repeat - 1) % 4);

async function agent(_brief, { context, repeat }) {
  const { traj, task_id, trial } = find(context.task, repeat);
  const messages = [];
  for (const message of traj) {
    if (message.role === "assistant") {
      const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
        method: "POST",
        headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
        body: JSON.stringify({ model: "gpt-4o", messages, user: task_id + "/" + trial }),
      });
      messages.push((await response.json()).choices[0].message);
      continue;
    }
    // No request follows a conversation's last tool call, so only traced() can show its result.
    if (message.role === "tool" && message === traj.at(-1)) {
      traced(message.name, () => message.content)(JSON.parse(messages.at(-1).tool_calls[0].function.arguments));
    }
    messages.push(message);
  }
  return messages.findLast(({ role, content }) => role === "assistant" && content)?.content ?? "";
}

export default defineSuite({
  name: "airline",
  description: "gpt-4o as an airline's support agent, from the conversations that tau-bench recorded",
  repeats: 4,
  setup: () => ({}),
  agent: (brief, call) => {
    call.state.run = find(call.context.task, call.repeat);
    return agent(brief, call);
  },
  checks: [
    check("recorded reward", ({ state: { run } }) => {
      const details = run.info.reward_info?.info;
      const reason = !details
        ? "the conversation reached its step limit"
        : details.r_outputs === 0
          ? "the customer was not told " + run.info.task.outputs.join(", ")
          : "the bookings did not end up as the task demands";
      return run.reward === 1 || { passed: false, reason };
    }),
  ],
  cases: recorded
    .filter(({ trial }) => trial === 0)
    .map(({ task_id, info: { task } }) => {
      const writes = [...new Set(task.actions.map(({ name }) => name))].filter((name) => !/^(get|search|calculate)/.test(name));
      const topic = (writes[0] ?? "no change allowed").replaceAll("_", " ");
      return { name: "task " + task_id + ": " + topic, input: task.instruction, context: { task: task_id }, tags: writes };
    }),
});
`;

/** Call it inside a test that is skipped without the corpus. `run()` then plays all 200. */
export async function tauProject() {
  const file = corpusPath("tau-airline", "gpt-4o-airline.jsonl");
  const conversations: TauConversation[] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const byUser = new Map(conversations.map((run) => [`${run.task_id}/${run.trial}`, run]));
  const provider = await model(
    ({ body, messages }) => {
      const { content, tool_calls = [] } = byUser.get(body.user as string).traj[messages.length];
      const toolCalls = tool_calls.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments }));
      return { text: content ?? "", toolCalls };
    },
    { keepRequests: false },
  );
  return { ...project({ "airline.eval.ts": SUITE }, { ...provider.env, TAU_FILE: file }), provider, conversations };
}
