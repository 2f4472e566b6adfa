// A model whose answer follows from its request alone, so that two tools agree only if they ask and check alike.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const GOOD = "zz-good";
const GRADER = "gpt-6-sol";
const textOf = ({ messages }) => messages.map(({ role, text }) => `${role}: ${text}`).join("\n");

/** It echoes, or answers in JSON or briefly. As a grader, it passes the answers that bear a mark. */
export function script(request) {
  const text = textOf(request);
  if (request.model === GRADER) {
    const met = text.includes(GOOD);
    if (text.includes("You grade the work of an AI agent"))
      return JSON.stringify({
        rubric: { reason: "scripted", ...(text.includes('"level"') ? { level: met ? 5 : 1 } : { met }) },
      });
    const score = met ? (/evaluation steps/i.test(text) ? 10 : 1) : 0;
    return JSON.stringify({ pass: met, score, reason: "scripted", category: met ? "C" : "D", steps: ["Read it."] });
  }
  const [kind, quality] = createHash("sha256").update(`${request.model}\n${text}`).digest();
  const mark = quality % 4 > 0 ? GOOD : "zz-poor";
  if (request.tools.length > 0 && kind % 2) return { toolCalls: [{ name: request.tools[0].name, args: {} }] };
  return [`${request.lastUser} ${mark}`, JSON.stringify({ overall: 3, text: request.lastUser, mark }), `Sure. ${mark}`][
    kind % 3
  ];
}

/** What a request for an answer says, in a form that both tools' clients share. Graders' requests differ by design. */
export function askedIn(request) {
  if (request.model === GRADER || request.messages.length === 0) return [];
  const { model, messages, contents, system, stream, generationConfig, ...parameters } = request.body;
  const sorted = Object.entries({ ...parameters, ...generationConfig }).sort();
  return JSON.stringify([request.model, sorted, textOf(request)]);
}

/** promptfoo speaks Ollama's own API, which this passes on to the scripted model. */
export async function startOllama(baseUrl) {
  const server = createServer(async (request, response) => {
    const { model, messages, options } = await json(request);
    const body = JSON.stringify({ model, messages, ...options });
    const headers = { "content-type": "application/json" };
    const { choices } = await (await fetch(`${baseUrl}/chat/completions`, { method: "POST", headers, body })).json();
    response.end(JSON.stringify({ model, message: choices[0].message, done: true }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
