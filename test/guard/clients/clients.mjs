// Makes one request with each way that Node has to send one, and prints how each ended.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { Worker } from "node:worker_threads";

const { PLAIN, SECURE } = process.env;
const ollama = JSON.stringify({ messages: [{ role: "user", content: "Hi" }], model: "llama" });

async function byNode(url, body = "{}", options = {}) {
  const request = (url.startsWith("https") ? https : http).request(url, { method: "POST", ...options });
  request.flushHeaders();
  const [response] = await once(request.end(body), "response");
  await response.toArray();
}
const byFetch = async (url, body = "{}", headers = {}) => (await fetch(url, { method: "POST", body, headers })).text();
async function byHttp2(path, body = "{}") {
  const session = http2.connect(SECURE);
  const stream = session.request({ ":method": "POST", ":path": path }).end(body);
  await once(stream, "response");
}

const clients = {
  "own api": () => byFetch(`${PLAIN}/tickets/7/messages`, '{"contents":"Hi"}'),
  "own chat": () => byNode(`${PLAIN}/api/chat`, '{"messages":[]}'),
  "own http2": () => byHttp2("/api/chat", '{"messages":[]}'),
  "http, kept alive": () => byNode(`${PLAIN}/v1/chat/completions?key=own`),
  https: () => byNode(`${SECURE}/v1/messages`, "{}", { headers: { "anthropic-version": "1" } }),
  fetch: () => byFetch(`${PLAIN}/api/chat`, ollama),
  // From Node 26 on, this is HTTP/2.
  "fetch with tls": () => byFetch(`${SECURE}/v1/responses`, "{}", { authorization: "Bearer sk-stillpass-KEY" }),
  http2: () => byHttp2("/model/claude/converse"),
  "http2, by its body": () => byHttp2("/api/generate", ollama),
  websocket: () => byNode(`${PLAIN}/v1/realtime?model=m`, "", { method: "GET", headers: { upgrade: "websocket" } }),
  thread: () =>
    once(new Worker(`fetch("${PLAIN}/v1beta/interactions", { method: "POST", body: "{}" })`, { eval: true }), "exit"),
};
const endings = {};
for (const [name, call] of Object.entries(clients)) {
  endings[name] = await call().then(
    () => "sent",
    (error) => error.cause?.message ?? error.message,
  );
}
console.log(JSON.stringify(endings));
process.exit();
