// Answers every call with the same Chat Completions reply. Any message from the parent collects the count of calls.
import { createServer } from "node:http";

const DELAY_MS = 50;
const reply = JSON.stringify({
  id: "chatcmpl-bench",
  object: "chat.completion",
  created: 1_750_000_000,
  model: "gpt-4o-mini-2024-07-18",
  choices: [{ index: 0, message: { role: "assistant", content: "Noted" }, finish_reason: "stop" }],
  usage: { prompt_tokens: 20, completion_tokens: 2, total_tokens: 22 },
});
const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(reply) };
const answer = (response) => response.writeHead(200, headers).end(reply);
let calls = 0;

const server = createServer({ keepAliveTimeout: 60_000 }, (_request, response) => {
  calls++;
  setTimeout(answer, DELAY_MS, response);
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));

process.on("message", () => {
  process.send(calls);
  calls = 0;
});
process.on("disconnect", () => process.exit());
