// A help desk's project: an agent of two model calls with kilobytes of prompt, a judge, and cases in a table.
import { hash } from "node:crypto";

const WORDS = "order parcel invoice late broken colour size warranty address coupon Größe 返品 thanks please".split(
  " ",
);

/** The same text for the same key. */
function prose(key, words) {
  const bytes = hash("sha512", key, "buffer");
  return Array.from({ length: words }, (_, at) => WORDS[(bytes[at % 64] + (at >> 6)) % WORDS.length]).join(" ");
}

const AGENT = `import { readFileSync } from "node:fs";
const tools = ["find_ticket", "close_ticket"].map((name) => ({ type: "function", function: { name, parameters: { type: "object" } } }));
export async function answer(question) {
  const messages = [{ role: "system", content: readFileSync("prompt.md", "utf8") }, { role: "user", content: question }];
  for (;;) {
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-5-mini", messages, tools }),
    });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: question.repeat(4) });
  }
}
`;

const SUITE = `agent: desk
cases: tickets.csv
checks:
  - judge: { name: tone, model: anthropic/claude-haiku-4-5, criteria: { polite: It is polite } }
`;

const CONFIG = `compare: {}
agents:
  desk: { module: agent.js, export: answer, readOnly: [find_ticket] }
routines:
  - { name: nightly, budget: 100, dailyBudget: 1000 }
canaries: [openai/gpt-5-mini]
retention: 3650d
`;

/** One case in nine always fails. */
export function script({ messages, lastUser, toolResults, tools }) {
  if (messages[0].text.startsWith("You grade")) return '{ "polite": { "reason": "It is.", "met": true } }';
  if (tools.length > 0 && toolResults.length === 0) return { toolCalls: [{ name: "find_ticket", args: { id: 7 } }] };
  return `${Number.parseInt(lastUser, 10) % 9 === 0 ? "Sorry" : "Solved"}: ${prose(lastUser, 80)}`;
}

export function filesOf({ cases, jobs }) {
  const lines = (count, line) => `${Array.from({ length: count }, (_, at) => line(at + 1)).join("\n")}\n`;
  const transcript = (id) => ({
    id: `chat-${id}`,
    user_id: `user-${id % 1000}`,
    created_at: new Date(Date.now() - id * 60_000).toISOString(),
    messages: [
      { role: "user", content: `${id * 9} ${prose(`asked ${id}`, 40)}` },
      { role: "assistant", content: prose(`said ${id}`, 80) },
    ],
  });
  return {
    "package.json": '{ "type": "module" }',
    ".gitignore": "node_modules\nout\ncassettes\nchats.jsonl\n",
    "agent.js": AGENT,
    "prompt.md": prose("prompt", 500),
    "desk.eval.yaml": SUITE,
    "kept.eval.yaml": "agent: desk\ncases: [{ input: 1 hello, expect: { contains: Solved } }]\n",
    "stillpass.config.yaml": CONFIG,
    "expect.yaml": "contains: Solved\n",
    "tickets.csv": `name,input,expect.contains\n${lines(cases, (id) => `ticket ${id},${id} ${prose(`case ${id}`, 40)},Solved`)}`,
    "chats.jsonl": lines(jobs, (id) => JSON.stringify(transcript(id))),
  };
}
