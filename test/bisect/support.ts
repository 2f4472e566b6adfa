import { repository } from "../compare/repository.js";
import { model } from "../support/project.js";

/** Its instructions and its way with the reply lie in files of their own, for commits to change. */
const AGENT = `import { appendFileSync } from "node:fs";
import prompt from "./prompt.js";
import tidy from "./tidy.js";

export default async function (input) {
  const messages = [{ role: "system", content: prompt }, { role: "user", content: input }];
  for (;;) {
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o-mini", messages, tools: [{ type: "function", function: { name: "refund" } }] }),
    });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return tidy(message.content);
    appendFileSync(process.env.HOME + "/refunds", "paid\\n");
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: "done" });
  }
}
`;

export const prompt = (text: string) => ({ "prompt.js": `export default ${JSON.stringify(text)};\n` });
export const tidy = (code: string) => ({ "tidy.js": `export default ${code};\n` });

const cases = Array.from({ length: 8 }, (_, index) => ({
  name: `c${index}`,
  input: index < 4 ? `broken ${index}` : `hello ${index}`,
  expect: { contains: "good" },
}));

/** A repository whose first commit is good. Instructions that say "Be curt" spoil the four cases about broken goods. */
export async function shop(suite = {}, refunds = false) {
  const provider = await model(({ messages, lastUser, toolResults }) => {
    if (refunds && toolResults.length === 0) return { toolCalls: [{ name: "refund" }] };
    return messages[0].text.includes("Be curt") && lastUser.includes("broken") ? "no" : "a good answer";
  });
  const files = {
    "agent.js": AGENT,
    "shop.eval.yaml": JSON.stringify({ agent: { module: "./agent.js" }, cases, ...suite }),
    ...prompt("Help."),
    ...tidy("(text) => text"),
  };
  const made = repository(files, provider.env);
  const commit = (subject: string, changes: Record<string, string> = { "notes.md": subject }) => {
    made.write(changes);
    made.git("add", "-A");
    made.git("commit", "-qm", subject);
    return made.git("rev-parse", "HEAD");
  };
  const good = made.git("rev-parse", "HEAD");
  return { ...made, provider, commit, good };
}
