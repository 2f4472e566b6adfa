// How `jobs import` and `keep --preview` grow with a log: `npm run bench jobs/logs [conversations...]`.
// A conversation is a table's row, or two logged calls. One in twenty has negative feedback.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 20_000];
const cli = resolve("dist/cli.js");
const feedback = (order) => (order % 20 === 0 ? "down" : "up");
const row = (order) => `chat-${order},user-${order},Where is order ${order}?,It is on its way.,${feedback(order)}`;

function calls(order) {
  const call = {
    id: `call_${order}`,
    type: "function",
    function: { name: `get_${order % 7}`, arguments: `{"order":${order}}` },
  };
  const messages = [
    { role: "user", content: `Where is order ${order}?` },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: call.id, content: "In transit" },
    { role: "assistant", content: "It is on its way." },
  ];
  return [1, 3].map((sent) =>
    JSON.stringify({
      session_id: `chat-${order}`,
      user_id: `user-${order}`,
      feedback: feedback(order),
      request: { model: "gpt-4o-mini", messages: messages.slice(0, sent) },
      response: { choices: [{ message: messages[sent] }], usage: { prompt_tokens: 200, completion_tokens: 20 } },
    }),
  );
}

function seconds(cwd, ...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd, env: { HOME: cwd }, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return ((performance.now() - start) / 1000).toFixed(1);
}

for (const size of sizes) {
  const orders = Array.from({ length: size }, (_, order) => order);
  const logs = {
    "log.csv": ["session_id,user_id,input,output,feedback", ...orders.map(row)],
    "log.jsonl": orders.flatMap(calls),
  };
  for (const [name, lines] of Object.entries(logs)) {
    const dir = mkdtempSync(join(tmpdir(), "stillpass-logs-"));
    try {
      writeFileSync(join(dir, "package.json"), '{ "type": "module" }');
      writeFileSync(join(dir, "desk.eval.js"), 'export default { agent: () => "Hi", cases: [{ input: "Hi" }] };');
      writeFileSync(join(dir, name), lines.join("\n"));
      const [imported, previewed] = [
        seconds(dir, "jobs", "import", name),
        seconds(dir, "keep", "--limit", "20", "--preview"),
      ];
      console.log(`${size} conversations in ${name}: import ${imported} s, keep --preview ${previewed} s`);
    } finally {
      rmSync(dir, { recursive: true });
    }
  }
}
