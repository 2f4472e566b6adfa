// The gateway's CPU time for one call, with the provider in another process. npm run bench gateway [name]
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const sse = (delta, finish_reason) => `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const usage = { prompt_tokens: 100, completion_tokens: 10 };
const END = `${sse({}, "stop")}data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`;
const callsOf = (id, names) =>
  names.map((name, at) => ({ id: `${id}_${at}`, type: "function", function: { name, arguments: `{"n":"${id}"}` } }));

/** The request's `x-reply` header says what to answer. */
function provide() {
  let calls = 0;
  const server = createServer(async (request, response) => {
    await once(request.resume(), "end");
    const { events, bytes = 20, tools } = JSON.parse(request.headers["x-reply"]);
    const content = "x".repeat(bytes);
    response.setHeader("content-type", events ? "text/event-stream" : "application/json");
    if (events) return response.end(sse({ content }).repeat(events) + END);
    const message = { role: "assistant", content, tool_calls: tools && callsOf(`c${++calls}`, tools) };
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }], usage }));
  });
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
}

const MB = 2 ** 20;
/** `turns` is the length of each conversation. */
const LOADS = {
  small: { calls: 2000 },
  "stream of 100 events": { calls: 300, reply: { events: 100 } },
  "stream of 100,000 events": { calls: 2, reply: { events: 100_000 } },
  "one event of 20 MB": { calls: 2, reply: { events: 1, bytes: 20 * MB } },
  "reply of 20 MB": { calls: 2, reply: { bytes: 20 * MB } },
  "request of 20 MB": { calls: 2, question: 20 * MB },
  "100 turns": { calls: 300, turns: 100, reply: { tools: ["look"] } },
  "1,000 turns": { calls: 1000, turns: 1000, reply: { tools: ["look"] } },
  "100 turns, shadowed": { calls: 300, turns: 100, reply: { tools: ["look", "pay"] }, shadow: true },
  "400 turns, shadowed": { calls: 400, turns: 400, reply: { tools: ["look", "pay"] }, shadow: true },
  "1,000 parallel calls": { calls: 4, turns: 2, reply: { tools: Array(1000).fill("look") } },
  "2,000 conversations in one attempt": { calls: 2000, together: true },
};

async function loadGateway(folder) {
  const files = ["gateway/gateway", "gateway/budget", "base/mask", "suite/models/providers"];
  const resolveDir = fileURLToPath(new URL("../../src", import.meta.url));
  const stdin = { contents: files.map((file) => `export * from "./${file}.ts";`).join("\n"), resolveDir };
  const outfile = join(folder, "gateway.cjs");
  buildSync({ stdin, outfile, bundle: true, platform: "node", logLevel: "error" });
  return (await import(pathToFileURL(outfile))).default;
}

async function measure({ Gateway, Budget, Masker, resolveUpstreams }, port, load) {
  const { calls, turns = 1, question = 200, reply = {}, shadow, together } = load;
  const upstream = resolveUpstreams({ local: { baseUrl: `http://127.0.0.1:${port}` } }, {}).at(-1);
  const gateway = new Gateway({
    upstreams: [upstream],
    env: {},
    masker: new Masker(),
    budget: new Budget(undefined),
    listener: { onCharge() {}, onRateLimit() {} },
    prices: { m: { input: 1, output: 1 } },
    models: {},
    maxModelCalls: Infinity,
    shadow: shadow && { access: { readOnly: ["look"] }, shadowing: true },
  });
  const tools = ["look", "pay"].map((name) => ({ type: "function", function: { name, description: name } }));
  const target = { upstream, method: "POST", path: "/chat/completions", headers: { "x-reply": JSON.stringify(reply) } };
  let [session, messages, cpuMs, bytes] = [undefined, [], 0, 0];
  for (let call = 0; call < calls; call++) {
    if (call % turns === 0) {
      if (!together || !session) session = gateway.openSession({ case: "a", repeat: 1 }, "a", shadow && {});
      session.beginTurn(1);
      messages = [{ role: "user", content: `${call}`.padEnd(question, "q") }];
    }
    const body = Buffer.from(JSON.stringify({ model: "m", messages, tools, stream: "events" in reply }));
    const pieces = [];
    const sink = { head() {}, data: (piece) => void pieces.push(piece), end() {}, break() {} };
    const before = process.cpuUsage();
    await gateway.serve({ ...target, session, body }, sink, new AbortController());
    const { user, system } = process.cpuUsage(before);
    cpuMs += (user + system) / 1000;
    bytes += pieces.reduce((sum, piece) => sum + piece.length, body.length);
    if (!reply.tools) continue;
    const [{ message }] = JSON.parse(Buffer.concat(pieces)).choices;
    const content = "An order's line. ".repeat(60);
    messages.push(message, ...message.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content })));
  }
  await gateway.close();
  return { "KB a call": Math.round(bytes / calls / 1024), "CPU ms a call": Number((cpuMs / calls).toFixed(2)) };
}

if (process.send) provide();
else {
  const folder = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
  const provider = fork(fileURLToPath(import.meta.url));
  try {
    const [[port], library] = await Promise.all([once(provider, "message"), loadGateway(folder)]);
    const rows = {};
    for (const [name, load] of Object.entries(LOADS))
      if (name.includes(process.argv[2] ?? "")) rows[name] = await measure(library, port, load);
    console.table(rows);
  } finally {
    provider.kill();
    rmSync(folder, { recursive: true });
  }
}
